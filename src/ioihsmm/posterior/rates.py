"""Measures that are means of the fitted probabilities over a state's own trials.

Unlike those of a psychometric function, they take each trial's history as it was.
"""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from ..data.animal import ANOTHER, Animal
from ..model.response import Responses, no_response
from ..support.streams import stream

OF_DETECTION = ("hit_rate", "false_alarm_rate", "d_prime", "criterion")
_RAREST = 1e-4
"""Rates stay this far from 0 and 1, so that d′ is finite."""


def are_cued_options(animal: Animal, side: NDArray) -> bool:
    """Whether a cue calls for the options by turns, and `side` (trials,) always names one."""
    return bool(animal.task.options) and animal.has_stimulus and ANOTHER not in side


def scored_weights(animal: Animal, side: NDArray) -> NDArray[np.float64]:
    """(trials,) a session's cued options count alike, so a liking for the commonest is no skill."""
    if not are_cued_options(animal, side):
        return 1.0 * (side != 0)
    counts = np.zeros((len(animal.sessions), side.max() + 1))
    np.add.at(counts, (animal.session_index, side), side != 0)
    even = counts.sum(1) / np.count_nonzero(counts, axis=1).clip(1)
    return (side != 0) * even[animal.session_index] / counts[animal.session_index, side].clip(1)


class Rates:
    """Sum `terms` and `counted` over any set of trials, and `measures` names the results.

    Attributes:
        names: Those of the measures; none if a psychometric function gives all that there is.
        counted: (rates, trials) how much each trial counts.
    """

    def __init__(self, animal: Animal, scored_side: NDArray | None, chance: float) -> None:
        """`scored_side` (trials,) is the correct response where performance is scored, else 0."""
        task, responded, correct = animal.task, animal.choice != 0, animal.correct_side
        self._animal, self._chance = animal, chance
        sides: dict[str, NDArray] = {}
        if scored_side is not None and task.go_nogo:
            sides = {
                "hit_rate": responded * (correct > 0),
                "false_alarm_rate": responded * (correct < 0),
                "easy_hits": 1 * (scored_side > 0),
            }
        elif scored_side is not None:
            sides = {"performance": scored_side}
        if not task.has_sides:
            sides |= {name: responded * task.codes[k] for name, k in task.columns.items()}
        self._rates = [*sides, *["p_no_response"] * task.omissions]
        codes = np.array([*sides.values()], np.int64).reshape(len(sides), len(responded))
        self._places = animal.positions(codes) * len(responded) + np.arange(len(responded))
        self.counted = np.vstack([codes != 0, np.ones((task.omissions * 1, len(responded)))])
        self._by_rewards = "performance" in sides and bool(task.options) and ANOTHER in codes[0]
        if "performance" in sides:
            self.counted[0] = scored_weights(animal, sides["performance"])
        self.names = tuple(self.measures(*np.ones((2, len(self._rates), 0))))

    @cached_property
    def _responses(self) -> Responses:
        return Responses.of(self._animal)

    def terms(self, weights: NDArray[np.floating]) -> NDArray[np.float64]:
        """(rates, trials) under `weights` (trials, regressors)."""
        terms = np.empty(self.counted.shape)
        if rates := len(self._places):
            terms[:rates] = self._responses.probabilities(weights).take(self._places)
        if self._by_rewards:
            terms[0] = self._animal.choice == self._animal.correct_side
        if self._responses.omissions:
            terms[-1] = no_response(weights)
        return terms * self.counted

    def measures(self, terms: NDArray, counted: NDArray) -> dict[str, NDArray[np.float64]]:
        """Each (...,), from sums (rates, ...). It is NaN where no trial counts."""
        with np.errstate(invalid="ignore"):
            found = dict(zip(self._rates, terms / counted, strict=True))
        if self._by_rewards:  # no probability is known of an option that is not named
            hits, chance = np.nan_to_num(terms[0]), self._chance
            drawn = stream(0, "rates").beta(hits + chance, counted[0] - hits + 1 - chance)
            found["performance"] = np.where(np.isnan(found["performance"]), np.nan, drawn)
        if "easy_hits" in found:
            hit, alarm = (
                ndtri(found[name].clip(_RAREST, 1 - _RAREST)) for name in OF_DETECTION[:2]
            )
            performance = (found.pop("easy_hits") + 1 - found["false_alarm_rate"]) / 2
            detection = {name: found[name] for name in OF_DETECTION[:2]}
            detection |= {"d_prime": hit - alarm, "criterion": -(hit + alarm) / 2}
            found = {"performance": performance} | detection | found
        return found
