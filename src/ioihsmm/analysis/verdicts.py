"""Which finding each table of the population shows, and whether that finding has converged."""

import pandas as pd

from .measures import describe

FINDINGS = {
    "learning_curve": "the learning curve",
    "stages": "the stages",
    "states_in_use": "the number of states in use",
    "states": "the states",
}
_SHOWN = {
    **dict.fromkeys(["curves", "asymmetry", "asymmetry_prediction"], "learning_curve"),
    **dict.fromkeys(["stage_lengths", "stage_correlations"], "stages"),
    **dict.fromkeys(["time_to_stage", "group_time_to_stage"], "stages"),
    **dict.fromkeys(["timeline", "timeline_shares"], "states_in_use"),
}
"""The others show the states, unless their rows name measures or quantities."""
_OF_QUANTITY = {
    **dict.fromkeys(["states_in_use", "states_in_use_converged"], "states_in_use"),
    **dict.fromkeys(["accuracy", "no_response_share", "rightward_share"]),
}


def verdict_column(finding: str) -> str:
    """Its name in `subjects.csv`."""
    return "converged" if finding == "states" else f"converged_{finding}"


def unconverged(subjects: pd.DataFrame, finding: str | None) -> pd.Series:
    """The names among `subjects` whose finding is defined, and has not converged."""
    if finding is None:
        return subjects["subject"].iloc[:0]
    return subjects.loc[subjects[verdict_column(finding)].isin([False]), "subject"]


def with_verdict(name: str, table: pd.DataFrame, subjects: pd.DataFrame) -> pd.DataFrame:
    """`table` with each row's `finding`, empty if it rests on no fit, and `finding_converged`.

    A row about many animals has converged if all that are included have, and counts the
    `unconverged_animals`. The table of sessions shows several findings, and gets every verdict.
    """
    if name == "sessions":
        verdicts = subjects[["subject", *(f"converged_{f}" for f in list(FINDINGS)[:-1])]]
        return table.merge(verdicts, on="subject")
    finding = pd.Series(_SHOWN.get(name, "states"), table.index, dtype="str")
    if "measure" in table:
        finding = table["measure"].map(lambda measure: describe(measure).finding).astype("str")
    elif "quantity" in table:
        finding = table["quantity"].map(lambda q: _OF_QUANTITY.get(q, "states")).astype("str")
    if "subject" in table:
        doubtful = [
            (finding == f) & table["subject"].isin(unconverged(subjects, f)) for f in FINDINGS
        ]
        return table.assign(
            finding=finding, finding_converged=~pd.concat(doubtful, axis=1).any(axis=1)
        )
    included = subjects[subjects["included"]]
    count = finding.map({f: len(unconverged(included, f)) for f in FINDINGS}).fillna(0).astype(int)
    return table.assign(finding=finding, finding_converged=count == 0, unconverged_animals=count)
