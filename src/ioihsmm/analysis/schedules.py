"""The effect of a condition within animals, apart from learning and tiring.

Each session is compared with its neighbours or, if the condition changes within sessions, each
trial with those near it. That takes out a trend, but not a bend in it, and animals that share a
schedule share the bends. So what all animals do at that session or trial is taken out first.
Where they all have one schedule that would leave nothing, and only its repetition can help.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .inference import FEW_ANIMALS, Effect, paired_test

REACH = 50
"""Trials on each side with which a trial is compared."""
LEAST_ANIMALS = 3
LEAST_OWN = 1 / 3
"""Of the switches, the share that must be an animal's own for the schedules to count as unlike."""
LEAST_BACK = 0.2
"""The share of the switches that must go in the rarer direction."""
LEAST_CYCLES = 4
CYCLE_INFLATION = 1.5
"""Neighbouring cycles share sessions, so their mean varies more than their spread suggests."""
ONE_WAY = (
    "It switches almost only one way, so its effect cannot be told from that of time. That needs "
    "switches back, or half of the animals in the other order."
)
SHARED = (
    "All animals switch at the same few points, so its effect cannot be told from the course of "
    "learning or tiring. That needs a schedule of its own for each animal, or one that goes on and "
    f"off at least {LEAST_CYCLES} times."
)


class Comparison(NamedTuple):
    """Each animal's difference, by subject, and the columns of the test of their mean."""

    differences: pd.Series
    test: dict


def compare(trials: pd.DataFrame) -> Comparison:
    """How `value` differs where `on` is 1 from where it is 0.

    `trials` has those columns, `subject`, and the numbers of the `session` and its `trial`.
    """
    trials = trials[trials.groupby("subject")["on"].transform("mean") % 1 > 0]
    if (animals := trials["subject"].nunique()) < LEAST_ANIMALS:
        return _untested(animals, FEW_ANIMALS)
    series = _Series.of(trials)
    steps = np.diff(series.on)[np.diff(series.index) == 0]
    if min((steps > 0).sum(), (steps < 0).sum()) < LEAST_BACK * np.count_nonzero(steps):
        return _untested(animals, ONE_WAY)

    whole = series.on @ series.contrast(series.on)
    own = [series.beside_others(series.on, place) for place in series.alignments()]
    if min(on @ series.contrast(on) for on in own) >= LEAST_OWN * whole:
        value, weights = series.beside_others(series.value, series.place), series.contrast(own[0])
        differences = _ratio(weights * value, weights * own[0], series.subject)
        # Each animal is also a part of the mean that the others are set against.
        return Comparison(differences, paired_test(differences, animals / (animals - 1)))

    on, value = series.contrast(series.on), series.contrast(series.value)
    runs = pd.Series(np.diff(series.on.round(), prepend=0) != 0).groupby(series.index).cumsum()
    cycles = (runs - runs.groupby(series.index).transform("first")) // 2
    usual = cycles.groupby(series.index).max().median()
    if usual + 1 < LEAST_CYCLES:
        return _untested(animals, SHARED)
    differences = _ratio(on * value, on**2, series.subject)
    test = paired_test(differences)
    # Something else may have happened to all animals at one switch, so the cycles must agree too.
    by_cycle = paired_test(
        _ratio(on * value, on**2, cycles.clip(upper=usual // 1)), CYCLE_INFLATION
    )
    if test["reason"] or by_cycle["reason"]:
        return _untested(animals, FEW_ANIMALS)
    keys = "difference", "ci_low", "ci_high", "p"
    both = Effect(*(test[key] for key in keys)).widened(Effect(*(by_cycle[key] for key in keys)))
    return Comparison(differences, test | dict(zip(keys, both, strict=True)))


@dataclass(frozen=True, eq=False)
class _Series:
    """Either each animal's sessions or each session's trials, one series after the other.

    Every array has a value for each such session or trial. `index` counts the series, and `place`
    is the number of the session or trial.
    """

    subject: NDArray
    index: NDArray[np.int64]
    place: NDArray[np.int64]
    on: NDArray[np.float64]
    value: NDArray[np.float64]
    reach: int

    @classmethod
    def of(cls, trials: pd.DataFrame) -> "_Series":
        session = trials.groupby(["subject", "session"], sort=False).ngroup()
        switches = trials.groupby("subject")["on"].diff().fillna(0) != 0
        if switches[session.diff() == 0].sum() >= switches.sum() / 2:
            index, place, reach = session, trials["trial"], REACH
        else:
            trials = trials.groupby(["subject", "session"], sort=False, as_index=False).mean()
            index, place, reach = (
                trials.groupby("subject", sort=False).ngroup(),
                trials["session"],
                1,
            )
        on, value = trials[["on", "value"]].to_numpy(float).T
        return cls(
            trials["subject"].to_numpy(), index.to_numpy(), place.to_numpy(), on, value, reach
        )

    @cached_property
    def _neighbours(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        row, ends = np.arange(len(self.index)), np.append(0, np.bincount(self.index).cumsum())
        first, last = ends[self.index], ends[self.index + 1]
        return np.maximum(row - self.reach, first), np.minimum(row + self.reach + 1, last)

    def contrast(self, values: NDArray) -> NDArray[np.float64]:
        """By how much each value exceeds its neighbours in its series, summed over them."""
        (start, stop), running = self._neighbours, np.append(0, values.cumsum())
        return (stop - start) * values - (running[stop] - running[start])

    def beside_others(self, values: NDArray, place: NDArray) -> NDArray[np.float64]:
        """`values` less the mean of their series, and less the mean of all series at that place."""
        for group in (self.index, place):
            values = values - np.bincount(group, values)[group] / np.bincount(group)[group]
        return values

    def alignments(self) -> list[NDArray[np.int64]]:
        """The places as counted from the start, from the end, and by their share of the series."""
        length = pd.Series(self.place).groupby(self.index).transform("max").to_numpy() + 1
        share = (self.place + 0.5) / length * np.median(length)
        return [self.place, length - self.place, share.astype(np.int64)]


def _ratio(above: NDArray, below: NDArray, groups: NDArray | pd.Series) -> pd.Series:
    sums = pd.DataFrame({"above": above, "below": below}).groupby(groups, sort=False).sum()
    return (sums["above"] / sums["below"])[sums["below"] > 1e-6]


def _untested(animals: int, reason: str) -> Comparison:
    return Comparison(
        pd.Series(dtype=float), paired_test([]) | {"animals": animals, "reason": reason}
    )
