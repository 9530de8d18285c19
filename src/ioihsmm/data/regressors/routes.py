"""Features of an option that depend on the route by which the animal came, as in a maze.

`sequel_1` is how often the option has followed the last choice lately in this session, and
`sequel_2` the last two. `near` and `onward` take the options to lie in a row, in their order: next
to the last choice, and further in the direction of the last move.
"""

import math

import numpy as np
from numpy.typing import NDArray

from ...settings.regressors import RegressorSettings

ROUTES = ("sequel_1", "sequel_2", "near", "onward")


class Route:
    """One of `ROUTES`, for several sessions or replicates that have just begun."""

    def __init__(self, name: str, settings: RegressorSettings, replicates: int) -> None:
        self._name, self._codes = name, np.array(settings.task.codes)
        self._retention = math.exp(-settings.history_decay)
        self._last, self._before = np.zeros((2, replicates, 1), np.int64)
        size = len(self._codes)
        self._sequels = np.zeros((replicates, size + 1, size + 1, size))

    @property
    def value(self) -> NDArray[np.float64]:
        """(replicates, options) on the next trial. After no response, the route is unknown."""
        step = (self._codes - self._last) * (self._last > 0)
        if self._name == "near":
            return 1.0 * (abs(step) == 1)
        if self._name == "onward":
            return 1.0 * (step * (self._last - self._before) * self._before > 0)
        return self._sequels[self._context]

    def record(self, choice: NDArray) -> None:
        """Note a trial's codes (replicates,)."""
        choice, known = choice[:, None].astype(np.int64), self._sequels[self._context]
        rate = (1 - self._retention) * (choice > 0)
        self._sequels[self._context] = known + rate * ((choice == self._codes) - known)
        self._last, self._before = choice, self._last

    @property
    def _context(self) -> tuple[NDArray, ...]:
        before = self._before[:, 0] * (self._name == "sequel_2")
        return np.arange(len(before)), before, self._last[:, 0]


def is_route(name: str, settings: RegressorSettings) -> bool:
    return name in ROUTES and bool(settings.task.options)


def over_sessions(
    name: str, choice: NDArray, starts: NDArray[np.int64], settings: RegressorSettings
) -> NDArray[np.float64]:
    """(trials, options) from the codes (trials,) of sessions that begin at `starts`."""
    lengths = np.diff(starts)
    route = Route(name, settings, len(lengths))
    values = np.empty((len(choice), len(settings.task.codes)))
    for trial in range(lengths.max()):
        rows, running = starts[:-1] + trial, trial < lengths
        values[rows[running]] = route.value[running]
        route.record(choice.take(rows, mode="clip"))
    return values
