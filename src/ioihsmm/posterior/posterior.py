"""An animal's states, with their uncertainty."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data.animal import Animal
from ..sampler.samples import Samples
from ..settings import Settings


@dataclass(frozen=True, eq=False)
class Posterior:
    """The draws of one animal, matched to a point estimate of its states.

    Attributes:
        state: (trials,) the point estimate, 1…K by first appearance.
        probabilities: (trials, K + 1) of states 1…K, then of `other`.
        expected: `expected_responses`, such as `p_right`.
        matches: (draws, labels) the state that each label of `samples.pooled` stands for; 0 for
            `other` or unused.
        weights: (draws, K, sessions, regressors) means over the state's trials, wander included.
            NaN where a draw lacks the state in the session, or has it on only a sliver of the
            estimate's trials.
        diagnostics: The content of `diagnostics.json`.
    """

    animal: Animal
    settings: Settings
    samples: Samples
    state: NDArray[np.int64]
    probabilities: NDArray[np.float64]
    expected: dict[str, NDArray[np.float64]]
    matches: NDArray[np.int64]
    weights: NDArray[np.float32]
    diagnostics: dict[str, Any]

    @property
    def n_states(self) -> int:
        """K, the number of states in the point estimate."""
        return self.probabilities.shape[1] - 1
