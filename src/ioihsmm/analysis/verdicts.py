"""Whether the finding that a row of a table shows has converged."""

import pandas as pd

from ..posterior.verdict import FINDING_NAMES

FINDINGS = {finding: f"the {name}" for finding, name in FINDING_NAMES.items()}


def verdict_column(finding: str) -> str:
    """Its name in `subjects.csv`."""
    return "converged" if finding == "states" else f"converged_{finding}"


def unconverged(subjects: pd.DataFrame, finding: str | None) -> pd.Series:
    """The names among `subjects` whose finding is defined, and has not converged."""
    if finding not in FINDINGS:
        return subjects["subject"].iloc[:0]
    return subjects.loc[subjects[verdict_column(finding)].isin([False]), "subject"]


def with_verdict(table: pd.DataFrame, finding: str | None, subjects: pd.DataFrame) -> pd.DataFrame:
    """`table` with each row's `finding`, empty if it rests on no fit, and `finding_converged`.

    A row about many animals has converged if all have, and counts the `unconverged_animals`.
    """
    findings = table.get("finding", pd.Series(finding, table.index)).astype("str")
    table = table.drop(columns="finding", errors="ignore").assign(finding=findings)
    doubtful = {name: set(unconverged(subjects, name)) for name in FINDINGS}
    if "subject" in table:
        pairs = zip(table["subject"], findings, strict=True)
        return table.assign(finding_converged=[s not in doubtful.get(f, ()) for s, f in pairs])
    count = findings.map(lambda name: len(doubtful.get(name, ()))).astype(int)
    return table.assign(finding_converged=count == 0, unconverged_animals=count)
