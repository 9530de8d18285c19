"""One value of all the model's unknowns."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Draw:
    """A state sequence with its parameters. Labels mean nothing from one draw to the next.

    Attributes:
        bounds: (segments + 1,) the first trial of each segment, counted over the whole animal,
            then the number of trials. Every session's start is among them.
        labels: (segments,) from 0.
        weights: (labels, sessions, regressors), NaN where the label is not active.
        dwell: (labels,) each label's point in the `DurationGrid`.
        log_popularity: (labels,) log of β, how often other states lead into each label.
        alpha: Concentration of the transition rows around β.
        gamma: Concentration of β.
        drift: (regressors,) variance of a weight's step between sessions.
    """

    bounds: NDArray[np.int32]
    labels: NDArray[np.int32]
    weights: NDArray[np.floating]
    dwell: NDArray[np.int32]
    log_popularity: NDArray[np.float64]
    alpha: float
    gamma: float
    drift: NDArray[np.float64]

    def trial_labels(self) -> NDArray[np.int32]:
        """(trials,) the label of each trial."""
        return np.repeat(self.labels, np.diff(self.bounds))

    def segment_sessions(self, session_starts: NDArray[np.int64]) -> NDArray[np.int64]:
        """(segments,) the position of each segment's session."""
        return np.searchsorted(session_starts, self.bounds[:-1], side="right") - 1

    def logits(self, x: NDArray[np.float64], session_starts: NDArray[np.int64]) -> NDArray:
        """(trials,) log-odds of a rightward choice, for regressors `x` (trials, regressors)."""
        weights = self.weights[self.labels, self.segment_sessions(session_starts)]
        return np.einsum("td,td->t", x, np.repeat(weights, np.diff(self.bounds), axis=0))
