"""What wander and the course add to the weights in a session that is still going on.

A forecast must not know when the session will end. So the course is that of a session as long as
the last fitted ones, and stays at its last value beyond. The wander is its Ornstein-Uhlenbeck
process, which starts as widely as in the model but is not centred.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..model.wander import UNIT_TRIALS, Knots, Wander

RECENT_SESSIONS = 5
STEP_TRIALS = 8
"""Trials for which what is added stays as it is, which spares most of the random numbers."""


class FutureWander:
    """One for each of some futures, whose `origin` (futures,) is their position in `wanders`.

    Attributes:
        added: (futures, regressors) on the trial that was last given to `move_to`.
    """

    def __init__(
        self, wanders: Sequence[Wander], session_starts: NDArray[np.int64], rng: np.random.Generator
    ) -> None:
        length = int(np.median(np.diff(session_starts)[-RECENT_SESSIONS:]))
        self._knots, self._rng = Knots([length], [1]), rng
        self._course = np.array([wander.course for wander in wanders])
        sd, trials = (np.array([getattr(w, name) for w in wanders]) for name in ("sd", "trials"))
        self._first_sd = sd * np.sqrt(self._knots.variances(trials).sum(axis=1, keepdims=True))
        self._kept = np.exp(-STEP_TRIALS / trials)[:, None]
        self._step_sd = sd * np.sqrt(
            (self._kept**2 - 1) / 2 / np.expm1(-UNIT_TRIALS / trials)[:, None]
        )
        shapes = np.eye(self._course.shape[1])
        self._shapes = self._knots.at_trials(np.zeros((len(self._knots.span), len(shapes))), shapes)

    def move_to(self, trial: int, origin: NDArray[np.int64]) -> None:
        """Go to this trial of the session. Each must be given in turn, from 0."""
        if trial % STEP_TRIALS:
            return
        if trial == 0:
            self._wander = self._rng.normal(0, self._first_sd[origin])
        else:
            self._wander = self._rng.normal(
                self._kept[origin] * self._wander, self._step_sd[origin]
            )
        shapes = self._shapes[min(trial + STEP_TRIALS // 2, len(self._shapes) - 1)]
        self.added = self._wander + (shapes @ self._course)[origin]

    def keep(self, chosen: NDArray[np.int64]) -> None:
        """Go on with these futures, which may repeat."""
        self._wander, self.added = self._wander[chosen], self.added[chosen]
