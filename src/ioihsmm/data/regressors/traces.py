"""The regressors that remember earlier trials of the session."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...settings.regressors import RegressorSettings

_OUTCOMES: dict[str, Callable[[NDArray], Any]] = {
    "choice": lambda reward: 1.0,
    "feedback": lambda reward: np.nan_to_num(2.0 * reward - 1),
    "rewarded": lambda reward: 1.0 * (reward == 1),
    "unrewarded": lambda reward: 1.0 * (reward == 0),
}
_DECAYING = {"history": "choice", "rewarded_trace": "rewarded", "unrewarded_trace": "unrewarded"}


@dataclass(frozen=True)
class Trace:
    """The choice from `lag` trials back, weighted by its outcome as the `kind` says."""

    kind: str
    lag: int
    retention: float = 0.0

    def signal(self, choice: NDArray, reward: NDArray) -> NDArray[np.float64]:
        return choice * _OUTCOMES[self.kind](reward)

    def step(self, value: Any, signal: Any) -> Any:
        return (1 - self.retention) * signal + self.retention * value

    def over_session(self, choice: NDArray, reward: NDArray) -> list[float]:
        """`choice` (trials,) is ±1 for the sides, or 1 where one particular option was chosen."""
        signal = self.signal(choice, reward)[: -self.lag].tolist()
        values = list(accumulate(signal, self.step, initial=0.0)) if self.retention else signal
        return [0.0] * (len(choice) - len(values)) + values


def find_trace(name: str, settings: RegressorSettings) -> Trace | None:
    """The trace of this name, if it is one."""
    if name in _DECAYING:
        return Trace(_DECAYING[name], 1, math.exp(-settings.history_decay))
    if name == "feedback":
        return Trace(name, 1)
    lagged = re.fullmatch(r"(choice|feedback)_([1-9][0-9]{0,2})", name)
    return Trace(lagged[1], int(lagged[2])) if lagged else None
