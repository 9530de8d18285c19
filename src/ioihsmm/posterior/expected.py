"""The fitted probability of each trial's choice, averaged over chosen sets of trials."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ..data.animal import Animal
from ..model.draw import Draw
from .posterior import Posterior

OUTCOMES = {"win": 1, "loss": 0}


def expected_choices(animal: Animal, draws: Sequence[Draw]) -> Iterable[NDArray[np.floating]]:
    """For each draw, (trials,) P(right) − P(left)."""
    x: NDArray = animal.x.astype(np.float32) / 2  # as precise as the weights, and much quicker
    return (np.tanh(draw.logits(x, animal.session_starts)) for draw in draws)


def matched_expected_choices(posterior: Posterior) -> Iterable[NDArray[np.floating]]:
    """`expected_choices` of the states of the point estimate, NaN where `Posterior.weights` is."""
    animal = posterior.animal
    x = animal.x.astype(np.float32) / 2
    cell = (posterior.state - 1) * len(animal.sessions) + animal.session_index
    for weights in posterior.weights:
        yield np.tanh(np.einsum("td,td->t", x, weights.reshape(-1, x.shape[1]).take(cell, 0)))


def repeated_side(animal: Animal, outcome: str | None = None) -> NDArray[np.int8]:
    """(trials,) the previous choice, on responses that follow this of `OUTCOMES` or any; else 0."""
    choice, reward = animal.choice, animal.trials["reward"].to_numpy()
    side = np.roll(choice * (outcome is None or reward == OUTCOMES[outcome]), 1) * (choice != 0)
    side[animal.session_starts[:-1]] = 0
    return side


class TrialSets:
    """Sets of trials, on each of which one side is of interest: the right, or the correct one.

    Attributes:
        sizes: (sets,) the number of trials.
    """

    def __init__(self, side: NDArray, number: NDArray[np.int64], n_sets: int) -> None:
        """`side` (trials,) is ±1, or 0 to leave a trial out. `number` (trials,) is its set."""
        (trials,) = np.nonzero(side)
        self.sizes = np.bincount(number[trials], minlength=n_sets)
        signs = side[trials].astype(np.float64)
        self._signs = csr_array((signs, (number[trials], trials)), (n_sets, len(side)))

    def chance(self, expected_choice: NDArray) -> NDArray[np.float64]:
        """(sets,) the mean probability of that side, NaN for an empty set.

        Given the animal's choices in place of a draw's expected choices, it is the observed share.
        """
        with np.errstate(invalid="ignore"):
            return (1 + self._signs @ expected_choice / self.sizes) / 2

    def chances(self, by_draw: Iterable[NDArray]) -> NDArray[np.float64]:
        """(draws, sets) the same for each draw."""
        return np.array([self.chance(expected_choice) for expected_choice in by_draw])


def state_sets(posterior: Posterior, side: NDArray) -> TrialSets:
    """A set for each state of the point estimate and session, in the order (K, sessions)."""
    animal, n_sessions = posterior.animal, len(posterior.animal.sessions)
    cell = (posterior.state - 1) * n_sessions + animal.session_index
    return TrialSets(side, cell, posterior.n_states * n_sessions)
