"""Bias across stages: does the side that an animal prefers at first become the side it learns?"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..settings.analysis import AnalysisSettings
from .estimates import Estimates, correlation, one_row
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


def bias_prediction(bias: Estimates, thresholds: AnalysisSettings) -> pd.DataFrame:
    """One row: the correlation of early bias and right advantage, and how often sides agree.

    `p_fisher` is Fisher's exact test on the animals that have both sides. Unlike a binomial
    test, it does not take a side that all animals prefer for a prediction.
    """
    from scipy import stats

    early, learned = _sides(bias.values, thresholds)
    sides = ("left", "right")
    counts = np.array([[((early == a) & (learned == b)).sum(1) for b in sides] for a in sides])
    p = stats.fisher_exact(counts[..., 0]).pvalue if counts[..., 0].any() else np.nan
    agreement = {"same_side": np.trace(counts), "other_side": np.trace(counts[::-1])}
    censored = bias["censored"][0].sum()
    related = correlation(bias["bias_stage_1"], bias["right_advantage"], censored_animals=censored)
    return related.table().join(one_row(agreement, p_fisher=p).table())
