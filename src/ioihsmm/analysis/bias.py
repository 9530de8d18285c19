"""Bias across stages: does an early bias persist, and does it predict which side is learned?"""

from math import comb

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..settings.analysis import AnalysisSettings
from .estimates import Estimates, average, one_row, posterior_mean
from .inference import Shuffles, correlation, pooled_correlation
from .stages import STAGES
from .state_use import StateUse


def _side(lean: NDArray[np.float64], margin: float) -> NDArray[np.str_]:
    return np.select([lean > margin, lean < -margin, np.isnan(lean)], ["right", "left", ""], "none")


def stage_bias(use: StateUse) -> Estimates:
    """One row: the mean bias in each stage, and the side that is learned first.

    `right_advantage` is the accuracy on easy right stimuli less that on left ones, of the
    one-sided states in the first session of stage 2. It is empty without that stage, and
    `censored` if the animal never left stage 1.
    """
    stage, measures = use.stage[:, None], use.measures
    values = {f"bias_stage_{k}": use.mean(measures["bias"], stage == k) for k in STAGES}
    onset = (stage == 2) & (np.diff(stage, prepend=1) > 0)
    advantage = measures["performance_right"] - measures["performance_left"]
    values["right_advantage"] = use.mean(advantage, onset & (use.types == 2))
    values["censored"] = use.stage[:, -1] == 1
    early, learned = _sides(values, use.thresholds)
    return one_row(values, early_side=early[0], first_side=learned[0])


def _sides(values: dict[str, NDArray], thresholds: AnalysisSettings) -> tuple[NDArray, NDArray]:
    """The early bias's side, and the side learned first. An advantage is twice a bias."""
    margin = thresholds.bias_margin
    return _side(values["bias_stage_1"] - 0.5, margin), _side(values["right_advantage"] / 2, margin)


def bias_persistence(
    bias: Estimates, thresholds: AnalysisSettings, shuffles: Shuffles
) -> pd.DataFrame:
    """One row: the correlation of early bias and right advantage, and how often sides agree.

    A bias that persists is enough to make a side's accuracy higher, so this predicts nothing of
    learning: `asymmetry_prediction` does. `p_fisher` is Fisher's exact test on the animals that
    have both sides, which does not mistake a side that all animals prefer for agreement.
    """
    early, learned = _sides(bias.values, thresholds)
    sides = ("left", "right")
    counts = np.array([[((early == a) & (learned == b)).sum(1) for b in sides] for a in sides])
    p = _fisher(counts[..., 0]) if counts[..., 0].any() else np.nan
    agreement = {"same_side": np.trace(counts), "other_side": np.trace(counts[::-1])}
    censored = bias["censored"][0].sum()
    related = correlation(
        bias["bias_stage_1"], bias["right_advantage"], shuffles, censored_animals=censored
    )
    return related.table().join(one_row(agreement, p_fisher=p).table())


def _fisher(counts: NDArray[np.int64]) -> float:
    """The two-sided p of a 2 × 2 table. Importing `scipy.stats` would cost more than all tests."""
    (first, second), total = counts.sum(1).tolist(), int(counts[:, 0].sum())
    ways = [comb(first, k) * comb(second, total - k) for k in range(total + 1)]
    return sum(n for n in ways if n <= ways[counts[0, 0]]) / sum(ways)


def early_and_late(use: StateUse) -> Estimates:
    """One row: the bias in the first quarter of the sessions, and the slopes in the last.

    `late_asymmetry` is the right slope less the left one. It is empty where a bias could pass for
    it, and `reason` says why.
    """
    quarter, curves = -(-len(use.judged) // 4), use.curves
    values = {"early_bias": average(curves["bias"][:, :quarter]) - 0.5}
    values["late_asymmetry"] = np.full(len(use.trials), np.nan)
    if not (reason := _why_no_slopes(use, len(use.judged) - quarter)):
        slopes = curves["weight_right"] + curves["weight_left"]
        values["late_asymmetry"] = average(slopes[:, -quarter:])
    return one_row(values, reason=reason)


def _why_no_slopes(use: StateUse, first_session: int) -> str | None:
    animal = use.animal
    if not animal.has_stimulus:
        return "The task has no stimulus, so there are no slopes."
    if not {"right", "left", "bias"} <= set(animal.regressors):
        return "Slopes can be told from a bias only with the regressors right, left and bias."
    late = animal.x[(animal.session_index >= first_session) & (animal.choice != 0)]
    strength = late[:, [animal.regressors.index(side) for side in ("right", "left")]].sum(1)
    if not len(strength) or strength.std() < use.thresholds.min_strength_spread:
        return (
            "The last quarter of the sessions has no stimuli of clearly different strengths, so a "
            "difference between the slopes cannot be told from a bias."
        )
    return None


def asymmetry_prediction(animals: Estimates, shuffles: Shuffles) -> pd.DataFrame:
    """One row: the correlation of `early_and_late` over the draws, or the `reason` for none."""
    early, late = animals["early_bias"][1:], animals["late_asymmetry"][1:]
    found, reason = pooled_correlation(early, late, shuffles), None
    if np.isnan(found["r"]):
        reasons = animals.rows["reason"].dropna()
        reason = (
            reasons.mode()[0] if len(reasons) else "Too few animals, or too alike, to correlate."
        )
    left_out = np.isnan(posterior_mean(early + late)).sum()
    return pd.DataFrame([found | {"reason": reason, "left_out_animals": left_out}])
