"""Psychometric functions (PMFs) of weights, and the numbers that summarise them."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit

from ..data.animal import Animal
from ..data.regressors import stimulus_design
from ..settings import Settings
from .rates import Rates

MAX_STRENGTHS = 12
"""A task with more stimulus strengths than this is taken for a continuum."""
_OF_PMF = ("performance", "performance_left", "performance_right", "lapse_left", "lapse_right")


def stimulus_levels(stimuli: ArrayLike) -> NDArray[np.float64]:
    """The strengths among `stimuli`, mirrored and sorted; for a continuum, their quantiles."""
    strengths = np.abs(np.asarray(stimuli, float))
    if is_continuum(strengths):
        strengths = np.quantile(strengths, np.linspace(0, 1, MAX_STRENGTHS), method="nearest")
    return np.unique(np.concatenate([-strengths, strengths])) + 0.0  # never −0


def nearest_level(stimuli: ArrayLike, levels: NDArray[np.float64]) -> NDArray[np.int64]:
    """The position among sorted `levels` of each stimulus."""
    return np.searchsorted((levels[1:] + levels[:-1]) / 2, np.asarray(stimuli, float))


def is_continuum(stimuli: ArrayLike) -> bool:
    """Whether there are too many strengths to name each."""
    return len(np.unique(np.abs(np.asarray(stimuli, float)))) > MAX_STRENGTHS


class Psychometrics:
    """Reads weights (..., regressors) as behaviour on one animal's task. NaN gives NaN.

    Attributes:
        levels: (levels,) the stimuli on which the measures are taken.
        scored_side: (trials,) `Animal.correct_side` on easy trials with a response; else 0. In a
            task without a stimulus every trial is easy, and so is any that calls for a no-go.
        chance: The performance of guessing among the available options.
        by_trial: Whether performance needs the trials, since no PMF tells it.
        rates: The measures that do.
        no_performance: Why performance, and so types and stages, are undefined; or None.
    """

    def __init__(self, animal: Animal, settings: Settings) -> None:
        stimulus, correct = animal.trials["stimulus"].to_numpy(), animal.correct_side
        self.levels = stimulus_levels(stimulus)
        self._regressors, self._settings = animal.regressors, settings.regressors
        self._has_sides = animal.task.has_sides
        task, strength = animal.task, np.abs(stimulus)
        if task.go_nogo:
            strength = np.where(correct < 0, strength.max(initial=0, where=correct > 0), strength)
        easy = min(settings.analysis.easy_strength, strength.max())
        self._easy = self.levels >= easy
        self.scored_side = correct * ((strength >= easy) & (animal.choice != 0))
        contrary = bool((correct * stimulus < 0).any())
        self.by_trial = not (task.has_sides and animal.has_stimulus) or contrary
        options = animal.available[self.scored_side != 0].sum(axis=1)
        self.chance = float(np.mean(1 / options)) if len(options) else 1 / len(task.codes)
        self.no_performance: str | None = None
        if self.by_trial and not correct.any():
            self.no_performance = (
                "the task has no stimulus, and data.columns.correct names no better "
                + ("side" if task.has_sides else "response")
            )
        needs_trials = self.by_trial and not self.no_performance
        self.rates = Rates(animal, self.scored_side if needs_trials else None, self.chance)

    def pmf(self, weights: ArrayLike, stimuli: ArrayLike | None = None) -> NDArray[np.float64]:
        """(..., stimuli) P(right) or P(go) with history at 0; by default at `levels`."""
        stimuli = self.levels if stimuli is None else np.asarray(stimuli, float)
        design = stimulus_design(stimuli, self._regressors, self._settings)
        return expit(np.asarray(weights) @ design.T)

    def measures(
        self, weights: ArrayLike, given: Mapping[str, NDArray] | None = None
    ) -> dict[str, NDArray[np.float64]]:
        """Each (...,). `given` has values (...,) for the user's factors, which are otherwise 0.

        `performance` is the mean P(correct) on the easy stimuli, and `performance_left` and
        `performance_right` that of one side. `bias` is the mean P(right) over mirrored stimuli.
        `lapse_left` and `lapse_right` are the error rates at the strongest. If `by_trial`, all
        but the bias are NaN: see `rates`. Without sides there is only that NaN `performance`.
        """
        if not self._has_sides:
            return {"performance": np.full(np.shape(weights)[:-1], np.nan)}
        if given:
            levels = np.broadcast_to(self.levels, (*np.shape(weights)[:-1], len(self.levels)))
            values = {factor: value[..., None] for factor, value in given.items()}
            design = stimulus_design(levels, self._regressors, self._settings, values)
            pmf = expit(np.matvec(design, weights))
        else:
            pmf = self.pmf(weights)
        if self.by_trial:
            undefined = {name: np.full(pmf.shape[:-1], np.nan) for name in _OF_PMF}
            return undefined | {"bias": pmf.mean(-1)}
        left, right = 1 - pmf[..., self._easy[::-1]].mean(-1), pmf[..., self._easy].mean(-1)
        return {
            "performance": (left + right) / 2,
            "performance_left": left,
            "performance_right": right,
            "bias": pmf.mean(-1),
            "lapse_left": pmf[..., 0],
            "lapse_right": 1 - pmf[..., -1],
        }
