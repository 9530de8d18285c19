"""The fitted probability of each trial's responses, averaged over chosen sets of trials."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ..data.animal import Animal
from ..model.draw import Draw
from ..model.response import Responses, no_response

OUTCOMES = {"win": 1, "loss": 0}


def expected_choices(animal: Animal, draws: Sequence[Draw]) -> Iterable[NDArray[np.floating]]:
    """For each draw, (options, trials) the probability of each, given a response."""
    responses = Responses.of(animal)
    return (responses.probabilities(draw.trial_weights(animal.session_starts)) for draw in draws)


def expected_responses(animal: Animal, draws: Sequence[Draw]) -> dict[str, NDArray[np.float64]]:
    """Each (trials,): the posterior means of `Task.columns`, and with omissions `p_no_response`."""
    responses, task = Responses.of(animal), animal.task
    choices, omissions = np.zeros(responses.observed.shape), np.zeros(len(animal.x))
    for draw in draws:
        weights = draw.trial_weights(animal.session_starts)
        choices += responses.probabilities(weights)
        omissions += no_response(weights) if task.omissions else 0
    means = {name: choices[position] / len(draws) for name, position in task.columns.items()}
    return means | ({"p_no_response": omissions / len(draws)} if task.omissions else {})


def repeated_side(animal: Animal, outcome: str | None = None) -> NDArray[np.int8]:
    """(trials,) the previous choice, on responses that follow this of `OUTCOMES` or any; else 0."""
    choice, reward = animal.choice, animal.trials["reward"].to_numpy()
    side = np.roll(choice * (outcome is None or reward == OUTCOMES[outcome]), 1) * (choice != 0)
    side[animal.session_starts[:-1]] = 0
    return side


class TrialSets:
    """Sets of trials, on each of which one response is of interest: the right, or the correct one.

    Attributes:
        sizes: (sets,) the number of trials.
    """

    def __init__(self, animal: Animal, side: NDArray, number: NDArray, n_sets: int) -> None:
        """`side` (trials,) is a code, or else omits the trial. `number` (trials,) is its set."""
        option = animal.positions(side)
        (trials,) = np.nonzero(option >= 0)
        self.sizes = np.bincount(number[trials], minlength=n_sets)
        places = number[trials], option[trials] * len(side) + trials
        shape = n_sets, len(animal.task.codes) * len(side)
        self._sums = csr_array((np.ones(len(trials)), places), shape)

    def chance(self, probabilities: NDArray) -> NDArray[np.float64]:
        """(sets,) the mean probability of that response, NaN for an empty set.

        Given `Responses.observed` in place of `expected_choices`, it is the observed share.
        """
        with np.errstate(invalid="ignore"):
            return self._sums @ probabilities.ravel() / self.sizes
