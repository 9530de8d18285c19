"""What the tests against groups and against traits share: the measures, and the amounts of data."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..support.wording import counted
from .fitted_animal import SESSIONS, TRIALS
from .inference import LEVEL, Contrast, indicators, with_holm
from .phrases import capital, corrected_p, in_words, joined
from .record import Cohort, Sentence
from .survival import drawn_times, restricted_times

STANDARD = (
    *("sessions_to_stage_2", "sessions_to_stage_3", "late_performance"),
    *("late_d_prime", "late_criterion", "late_no_response_share", "states"),
)
"""Of these, those that the task has are compared, unless `analysis.groups.measures` chooses."""
LIKE_AMOUNTS = 1.1
"""Amounts of data that differ by less than this factor need no allowance."""
MOST_INFLATION = 5
"""If allowing for them multiplies an effect's variance by more, the two cannot be told apart."""


@dataclass(frozen=True, eq=False)
class Sample:
    """The animals that have one measure, and a group or trait to set it against.

    Attributes:
        rows: Their rows of `measures`, and of the table of subjects.
        values, doubts: (animals,) their posterior means and variances; for a time, of its
            restricted mean up to the `horizon`.
        amounts: The logarithms (animals,) of those amounts of data that would change the measure.
    """

    by: str
    measure: str
    rows: pd.DataFrame
    values: NDArray[np.float64]
    doubts: NDArray[np.float64]
    horizon: float
    amounts: dict[str, NDArray[np.float64]]

    @property
    def strata(self) -> NDArray[np.float64]:
        return indicators(self.rows["stratum"])

    @property
    def finding(self) -> str | None:
        return next(iter(self.rows["finding"].dropna()), None)

    def unlike_amounts(self, design: NDArray) -> dict[str, NDArray[np.float64]]:
        """Those of `amounts` that go with the groups or the trait in `design` (animals, ...)."""
        solve = np.linalg.pinv(np.column_stack([design, self.strata]))[: design.shape[1]]
        return {
            name: amount
            for name, amount in self.amounts.items()
            if np.ptp(design @ solve @ amount) > np.log(LIKE_AMOUNTS)
        }


def samples(cohort: Cohort, subjects: pd.DataFrame, by: str) -> Iterator[Sample]:
    """One for each grouping or trait (`by`) among `subjects`, and each measure that is compared."""
    measures, asked = cohort["measures"], cohort.limits.groups.measures
    told_by_d_prime = "late_performance" if "late_d_prime" in set(measures["measure"]) else None
    standard = [name for name in STANDARD if name != told_by_d_prime]
    sizes = cohort["subjects"].set_index("subject")
    amounts = {SESSIONS: sizes["sessions"], TRIALS: sizes["trials"] / sizes["sessions"]}
    for name, animals in subjects.groupby(by, sort=False):
        for measure in dict.fromkeys(asked or standard):
            rows = measures[measures["measure"] == measure].merge(animals, on="subject")
            if rows.empty:
                continue
            values, doubts, horizon = rows["value"].to_numpy(), rows["_doubt"].to_numpy(), np.nan
            if "_draws" in rows and rows["_draws"].count():
                groups = indicators(rows.get("group", rows[by]))
                draws, horizon = restricted_times(*drawn_times(rows), groups)
                values, doubts = draws.mean(0), draws.var(0)
            own = {
                a: np.log(amounts[a][rows["subject"]].to_numpy(float)) for a in rows["_amounts"][0]
            }
            yield Sample(str(name), measure, rows, values, doubts, horizon, own)


def confounded(plain: Contrast, allowing: Contrast) -> bool:
    """Whether an effect cannot be told from that of the amounts which `allowing` also has."""
    inflation = (allowing.shares**2).sum() / (plain.shares**2).sum()
    return not allowing.testable or inflation > MOST_INFLATION


def unlike_reason(what: str, amounts: Sequence[str]) -> str:
    """Why there is no p, if `confounded`."""
    return (
        f"{what} cannot be told from the number of {joined(amounts)}, which alone changes this "
        "measure. That needs animals with like amounts of data: cut the longer ones to match."
    )


def corrected(tests: pd.DataFrame, by: str, cohort: Cohort) -> pd.DataFrame:
    """`tests` with `p_holm` within each value of `by`, and no p where no result could be found.

    The column `_least_p` has the smallest p that each test's animals allow.
    """
    tested = tests["p"].notna().groupby(tests[by]).transform("sum")
    floor = tests["_least_p"].clip(1 / (cohort.limits.groups.permutations + 1))
    least = floor.where(tests["p"].notna()).groupby(tests[by]).transform("min") * tested
    futile = tests["p"].notna() & (least > LEVEL)
    reasons = [
        f"With {counted(n, 'animal')} and {counted(m, 'measure')}, the corrected p cannot fall "
        f"below {min(p, 1):.2g}. That needs more "
        + ("shuffles (analysis.groups.permutations)" if own * m <= LEVEL else "animals")
        + ", or fewer measures (analysis.groups.measures)" * (m > 1)
        + "."
        for n, m, p, own in zip(tests["animals"], tested, least, tests["_least_p"], strict=True)
    ]
    reason = np.where(futile, reasons, tests["reason"])
    return with_holm(tests.assign(p=tests["p"].mask(futile), reason=reason), by)


def told(
    cohort: Cohort, table: str, by: str, link: str, result: Callable[[pd.Series], str]
) -> Iterator[Sentence]:
    """What each test of a `table` found, and why the others have no p. `link` leads to its `by`."""
    known, tests = set(cohort["measures"]["measure"]), cohort.tables.get(table)
    absent = [name for name in cohort.limits.groups.measures if name not in known]
    if absent and (by == "grouping") == (cohort.members is not None):
        yield Sentence(f"No animal has a value of {joined(absent, 'or')} to compare.")
    for name, own in () if tests is None else tests.groupby(by, sort=False):
        for _, test in own.dropna(subset="p").iterrows():
            about = in_words(test["measure"])
            text = f"{capital(about)} {result(test)} ({corrected_p(test['p_holm'])})."
            yield Sentence(text, test["finding"], f"{about} {link} {name}")
        for reason, untested in own.groupby("reason", sort=False):
            about = capital(in_words(*untested["measure"]))
            yield Sentence(f"{about} cannot be tested {link} {name}. {reason}")
