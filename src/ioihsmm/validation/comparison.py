"""Differences between models' held-out scores, with their uncertainty."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from ..support.wording import counted, listed

OURS = "ioihsmm"
AGAINST_OURS = {"difference": "against_ioihsmm", "low": "against_low", "high": "against_high"}
"""The columns with each model's difference from ours, by their like for the reference."""
_BASELINES = {OURS, "psytrack", "session_glm", "static_glm"}


def compare(scores: pd.DataFrame, reference: str | None = None) -> pd.DataFrame:
    """Each model's `score` and its `difference` from `reference`, in nats per trial.

    There is a row per animal and model, whose 95% interval (`low`, `high`) is over the paired
    folds. With several `animals`, a row per model without a subject gives their mean, with its
    interval over animals. The reference is by default PsyTrack, else our model, else the first.
    The columns `AGAINST_OURS` give the same for our model as the reference, if it was scored.
    """
    models = list(scores["model"].unique())
    reference = reference or next(name for name in ("psytrack", OURS, *models) if name in models)
    differences = _against(scores, reference)
    if OURS in models:
        differences[list(AGAINST_OURS.values())] = _against(scores, OURS)[list(AGAINST_OURS)]
    return differences


def as_shown(differences: pd.DataFrame) -> pd.DataFrame:
    """The table of `compare` for a reader: against our model, if it has variants or GLM-HMMs."""
    models = set(differences["model"])
    if OURS not in models or models <= _BASELINES or (differences["reference"] == OURS).all():
        return differences
    ours = {name: differences[column] for name, column in AGAINST_OURS.items()}
    return differences.assign(**ours, reference=OURS)


def _against(scores: pd.DataFrame, reference: str) -> pd.DataFrame:
    baseline = scores[scores["model"] == reference].set_index(["subject", "fold"])["log_likelihood"]
    scores = scores.assign(unconverged=scores.get("unconverged", False))  # format 1 has no verdict
    paired = scores.join(baseline.rename("baseline"), on=["subject", "fold"])
    rows = [
        {
            "subject": subject,
            "model": model,
            "animals": 1,
            "trials": folds["trials"].sum(),
            "score": folds["log_likelihood"].sum() / folds["trials"].sum(),
            **_difference(folds["log_likelihood"] - folds["baseline"], folds["trials"]),
            "unconverged_folds": folds["unconverged"].eq(True).sum(),
        }
        for (subject, model), folds in paired.groupby(["subject", "model"], sort=False)
    ]
    rows += [
        {
            "model": model,
            "animals": len(animals),
            "trials": animals["trials"].sum(),
            "score": animals["score"].mean(),
            **_difference(animals["difference"], animals["animals"]),
            "unconverged_folds": animals["unconverged_folds"].sum(),
        }
        for model, animals in pd.DataFrame(rows).groupby("model", sort=False)
        if len(animals) > 1
    ]
    return pd.DataFrame(rows).assign(reference=reference)


def describe(differences: pd.DataFrame) -> str:
    """The table of `compare`, for a terminal."""
    lines, width = [], max(11, differences["model"].str.len().max()) + 1
    for _, rows in as_shown(differences).groupby("subject", sort=False, dropna=False):
        first = rows.iloc[0]
        name = first["subject"] if first["animals"] == 1 else f"Mean of {first['animals']} animals"
        lines.append(
            f"{name}: nats per held-out trial, and difference from {first['reference']} "
            "(95% interval)"
        )
        for row in rows.itertuples():
            against = f"  {row.difference:+.4f} ({row.low:+.4f} to {row.high:+.4f})"
            lines.append(
                f"  {row.model:{width}}{row.score:8.4f}{against * (row.model != row.reference)}"
            )
    return "\n".join(filter(None, [*lines, unconverged_note(differences)]))


def unconverged_note(differences: pd.DataFrame) -> str:
    """Which models' scores rest on chains that failed their verdict; empty if none do."""
    failed = differences.dropna(subset="subject").query("unconverged_folds > 0")
    parts = [
        f"{model} in {counted(rows['unconverged_folds'].sum(), 'fold')} "
        f"({listed([*rows['subject']])})"
        for model, rows in failed.groupby("model", sort=False)
    ]
    note = "Their scores may be too low: raise validation.crossval.sweeps."
    return f"Chains NOT converged: {'; '.join(parts)}. {note}" * bool(parts)


def ratio_interval(totals: ArrayLike, counts: ArrayLike) -> tuple[float, float, float]:
    """Σ `totals` / Σ `counts` over independent units, and the ends of its 95% t interval."""
    totals, counts = np.asarray(totals, float), np.asarray(counts, float)
    n, ratio = len(totals), totals.sum() / counts.sum()
    if n < 2:
        return ratio, np.nan, np.nan
    error = np.std(totals - ratio * counts, ddof=1) * np.sqrt(n) / counts.sum()
    margin = stdtrit(n - 1, 0.975) * error
    return ratio, ratio - margin, ratio + margin


def _difference(totals: ArrayLike, counts: ArrayLike) -> dict[str, float]:
    return dict(zip(("difference", "low", "high"), ratio_interval(totals, counts), strict=True))
