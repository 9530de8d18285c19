"""Whether findings hold under another prior: an animal's own, and the tests between groups."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..posterior.findings import Verdict, findings_under
from ..posterior.partitions import adjusted_rand
from ..posterior.posterior import Posterior
from ..posterior.stages import judged_sessions
from ..posterior.usage import Usage, rethresholded
from ..settings import Settings
from ..settings.validation import SensitivitySettings

COLUMNS = {
    **dict.fromkeys(["prior", "subject", "finding", "detail"], "str"),
    **dict.fromkeys(["own", "other", "change", "limit"], "float"),
    **dict.fromkeys(["holds", "converged"], "boolean"),
}
_THIRDS = ("first third", "second third", "last third")


@dataclass(frozen=True, eq=False)
class Findings:
    """What one fit says of its animal.

    Attributes:
        curve: Mean performance, bias and shares of the responses, by what and where they are.
        onsets: By stage, the median of its first session, from 1; one past the last if never.
        in_use: The mean number of states in use, by third of training.
        state: (trials,) the point estimate.
        agreement: The mean adjusted Rand index between the fit's own chains; None for one.
    """

    subject: str
    sessions: int
    curve: pd.Series
    onsets: dict[int, float]
    in_use: pd.Series
    state: NDArray[np.int64]
    agreement: float | None
    verdicts: dict[str, Verdict]

    @classmethod
    def of(cls, posterior: Posterior, settings: Settings) -> "Findings":
        """Under the thresholds in `settings.analysis`."""
        animal = posterior.animal
        usage = Usage(animal, posterior.samples.pooled, rethresholded(posterior, settings))
        judged = judged_sessions(animal, settings.analysis)
        shares = ("performance", "bias", *animal.task.columns, "p_no_response")
        curve = {
            f"{name} in session {session}": value
            for name in shares
            if name in usage.curves
            for session, value, counts in zip(
                animal.sessions, usage.curves[name].mean(axis=0), judged, strict=True
            )
            if counts or not judged.any()
        }
        stages = () if usage.psychometrics.no_performance else (2, 3)
        thirds = zip(_THIRDS, np.array_split(usage.in_use.sum(axis=1), 3, axis=1), strict=True)
        return cls(
            animal.subject,
            len(judged),
            pd.Series(curve).dropna(),
            {k: 1.0 + np.quantile((usage.stage < k).sum(1), 0.5, method="lower") for k in stages},
            pd.Series({name: third.mean() for name, third in thirds if third.size}),
            posterior.state,
            (posterior.diagnostics["chain_agreement"] or {}).get("mean"),
            findings_under(posterior, settings),
        )


def compare_findings(own: Findings, other: Findings, options: SensitivitySettings) -> list[dict]:
    """An animal's rows of `findings.csv`, for one other prior."""
    index = adjusted_rand(own.state, other.state)
    rows = {
        "learning_curve": _largest_change(own.curve, other.curve, options.max_curve_change),
        **{f"stage_{k}_onset": _onset(own, other, k, options.max_onset_change) for k in (2, 3)},
        "states_in_use": _largest_change(own.in_use, other.in_use, options.max_states_change),
        "partition": {
            "detail": f"{own.state.max()} states become {other.state.max()}",
            "own": own.agreement,
            "other": index,
            "change": 1 - index,
            "limit": round(1 - options.min_agreement, 12),
        },
    }
    judged_as = ("learning_curve", "stages", "stages", "states_in_use", "states")
    return [
        {"subject": own.subject, "finding": finding, **row}
        | (
            {
                "holds": abs(row["change"]) <= row["limit"],
                "converged": all(fit.verdicts[name]["converged"] for fit in (own, other)),
            }
            if "change" in row
            else {}
        )
        for (finding, row), name in zip(rows.items(), judged_as, strict=True)
    ]


def compare_group_tests(
    own: Mapping[str, pd.DataFrame], other: Mapping[str, pd.DataFrame], level: float
) -> Iterator[dict]:
    """A row for each group test, from the population's tables under two priors.

    A test holds if it is significant under neither, or under both with the same direction of
    each difference whose interval excludes 0 under the study's own prior.
    """
    keys = ["grouping", "measure"]
    pairs = [*keys, "group", "reference"]
    theirs, moved = _by(other.get("group_tests"), keys), _by(other.get("group_effects"), pairs)
    turned = {
        pair[:2]
        for pair, effect in _by(own.get("group_effects"), pairs).items()
        if effect["ci_low"] * effect["ci_high"] > 0
        and effect["difference"] * moved.get(pair, effect)["difference"] < 0
    }
    for key, test in _by(own.get("group_tests"), keys).items():
        again = theirs.get(key, {})
        p, q = test["p_holm"], again.get("p_holm", np.nan)
        row = {"finding": "group_test", "detail": "{1} by {0}".format(*key), "own": p, "other": q}
        if pd.notna(p) and pd.notna(q):
            row |= {
                "change": q - p,
                "limit": level,
                "holds": (q <= level and key not in turned) if p <= level else q > level,
                "converged": test["finding_converged"] and again["finding_converged"],
            }
        yield row


def findings_table(rows: Mapping[str, list[dict]]) -> pd.DataFrame:
    """`findings.csv`, from the rows of each prior."""
    flat = [{"prior": prior, **row} for prior, own in rows.items() for row in own]
    return pd.DataFrame(flat, columns=list(COLUMNS)).astype(COLUMNS)


def _largest_change(own: pd.Series, other: pd.Series, limit: float) -> dict[str, Any]:
    if (change := (other - own).dropna()).empty:
        return {"detail": "the task has no measure of it"}
    at = change.abs().idxmax()
    return {"detail": at, "own": own[at], "other": other[at], "change": change[at], "limit": limit}


def _onset(own: Findings, other: Findings, stage: int, limit: int) -> dict[str, Any]:
    if not own.onsets:
        return {"detail": "the task has no stages"}
    both = {"own": own.onsets[stage], "other": other.onsets[stage]}
    never = [name for name, session in both.items() if session > own.sessions]
    return {
        "detail": f"never reached ({' and '.join(never)})" if never else "first session",
        **{name: session for name, session in both.items() if name not in never},
        "change": both["other"] - both["own"],
        "limit": limit,
    }


def _by(table: pd.DataFrame | None, keys: list[str]) -> dict[tuple, dict[str, Any]]:
    return {} if table is None else table.set_index(keys).to_dict("index")
