"""Differences between models' held-out scores, with their uncertainty."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from ..analysis.inference import mean_over_animals
from ..errors import InputError
from ..settings import Settings
from ..support.wording import counted, listed

OURS = "ioihsmm"


def undefined_models(settings: Settings) -> dict[str, str]:
    """The rivals that the task does not allow, each with a sentence that says why."""
    if (options := len(settings.task.codes)) == 2:
        return {}
    reason = f"PsyTrack is left out: it is defined for two responses, and this task has {options}."
    return {"psytrack": reason}


def left_out_note(settings: Settings) -> str:
    """Why some of `validation.crossval.models` have no scores; empty if all have."""
    asked = settings.validation.crossval.models
    return " ".join(why for model, why in undefined_models(settings).items() if model in asked)


def scored_models(settings: Settings) -> list[str]:
    """Every value of `model` in the scores."""
    undefined = undefined_models(settings)
    if names := [name for name in settings.validation.crossval.names if name not in undefined]:
        return names
    raise InputError(
        f"validation.crossval.models: expected a model to score. {left_out_note(settings)}"
    )


def compare(scores: pd.DataFrame) -> pd.DataFrame:
    """Each model's `score` and its `difference` from the `reference`, in nats per trial.

    That is our model or, without it, the first. There is a row per animal and model, whose 95%
    interval is over the paired folds. With several `animals`, a row per model without a subject
    gives their mean, with its interval over animals.
    """
    reference = OURS if (scores["model"] == OURS).any() else scores["model"].iloc[0]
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
            **_over_folds(folds["log_likelihood"] - folds["baseline"], folds["trials"]),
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
            **_named(*mean_over_animals(animals["difference"]).iloc[0, 1:]),
            "unconverged_folds": animals["unconverged_folds"].sum(),
        }
        for model, animals in pd.DataFrame(rows).groupby("model", sort=False)
        if len(animals) > 1
    ]
    return pd.DataFrame(rows).assign(reference=reference)


def describe(differences: pd.DataFrame) -> str:
    """The table of `compare`, for a terminal."""
    lines, width = [], max(11, differences["model"].str.len().max()) + 1
    for _, rows in differences.groupby("subject", sort=False, dropna=False):
        first = rows.iloc[0]
        name = first["subject"] if first["animals"] == 1 else f"Mean of {first['animals']} animals"
        lines.append(
            f"{name}: nats per held-out trial, and difference from {first['reference']} "
            "(95% interval)"
        )
        for row in rows.itertuples():
            against = f"  {row.difference:+.4f} ({row.ci_low:+.4f} to {row.ci_high:+.4f})"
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


def _over_folds(totals: pd.Series, counts: pd.Series) -> dict[str, float]:
    """Folds train on each other's trials, so their mean varies up to twice as much as it seems."""
    ratio, _, high = ratio_interval(totals, counts)
    margin = np.sqrt(2) * (high - ratio)
    return _named(ratio, ratio - margin, ratio + margin)


def _named(difference: float, low: float, high: float) -> dict[str, float]:
    return {"difference": difference, "ci_low": low, "ci_high": high}
