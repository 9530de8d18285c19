"""How states follow each other, given a sequence of segments."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Transitions:
    """Dirichlet posteriors, as prior plus counts.

    Attributes:
        first: (labels,) of a session's first state.
        following: (labels, labels) of the state that follows each one; the diagonal is unused.
    """

    first: NDArray[np.floating]
    following: NDArray[np.float64]

    @classmethod
    def count(
        cls, labels: NDArray, opens: NDArray[np.bool_], first_prior: float, prior: NDArray
    ) -> "Transitions":
        """From the (segments,) `labels`, and which of them open a session. `prior` is αβ."""
        following = np.tile(np.maximum(prior, np.finfo(float).tiny), (len(prior), 1))
        np.add.at(following, (labels[:-1][~opens[1:]], labels[1:][~opens[1:]]), 1)
        return cls(first_prior + np.bincount(labels[opens], minlength=len(prior)), following)

    def among(self, labels: NDArray) -> tuple[NDArray, NDArray]:
        """Mean probabilities, (k,) and (k, k), within two labels or more."""
        first, following = self.first[labels], self.following[np.ix_(labels, labels)]
        np.fill_diagonal(following, 0)
        return first / first.sum(), following / following.sum(axis=1, keepdims=True)
