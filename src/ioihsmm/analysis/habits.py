"""What each state does on its own trials, and what it would do there if one thing were different.

A weight alone says little: a large one on the stimulus does nothing in a state that always goes
left. So each habit is a mean probability over real trials, or the change in one.
"""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..data.animal import ANOTHER, CORRECT, CUE
from ..data.regressors import by_option, hidden_from_history
from ..model.response import Responses, no_response
from ..posterior.expected import repeated_side
from ..posterior.partitions import spread
from ..posterior.posterior import Posterior
from ..posterior.psychometrics import Psychometrics
from ..posterior.stages import LUCK_ERRORS
from ..support.streams import stream
from .luck import lucky_performance

DRAWS = 200
TRIALS = 1500
"""Of a longer state, so many are taken at random."""
END = 0.2
"""The share of a state's trials that are its beginning, and its end."""

Draws = NDArray[np.float64]


def filled(draws: NDArray[np.floating]) -> NDArray[np.floating]:
    """(draws, cells, ...) in which a draw that lacks a cell borrows it. The means stay.

    Otherwise each draw would average a state over other sessions.
    """
    whole = draws.copy()
    for cell, own in zip(whole.swapaxes(0, 1), draws.swapaxes(0, 1), strict=True):
        known = np.isfinite(own.reshape(len(own), -1)[:, 0])
        if known.any():
            cell[~known] = own[known][np.linspace(0, known.sum() - 1, (~known).sum()).astype(int)]
            cell += own[known].mean(0) - cell.mean(0)
    return whole


def weights_by_session(posterior: Posterior, state: int, draws: int) -> NDArray[np.floating]:
    """(draws, sessions, regressors) of one state, `filled`. NaN where no draw has it."""
    weights = filled(posterior.weights[:, state - 1])
    return weights[spread(range(len(weights)), draws)]


class Habits:
    """Of all the states of one fit. Each is (draws, K), and NaN where the trials cannot show it.

    Attributes:
        chance: The accuracy of guessing.
        cued: (trials,) the response that the stimulus calls for, or 0.
    """

    def __init__(self, posterior: Posterior) -> None:
        self._posterior, self._animal = posterior, posterior.animal
        animal, states = posterior.animal, range(1, posterior.n_states + 1)
        psychometrics = Psychometrics(animal, posterior.settings)
        self.chance, self._scored = psychometrics.chance, psychometrics.scored_side
        self._uncued = replace(animal, trials=animal.trials.drop(columns=CORRECT, errors="ignore"))
        self.cued = self._uncued.correct_side
        self._told = not lucky_performance(animal, psychometrics)
        weights = np.stack([weights_by_session(posterior, k, DRAWS) for k in states], axis=1)
        cell = (posterior.state - 1) * len(animal.sessions) + animal.session_index
        self._weights = weights.reshape(len(weights), -1, weights.shape[-1])
        # Not evenly spaced, since a task may go through its stimuli in turn.
        lots = pd.Series(stream(0, "habits").random(len(cell))).groupby(posterior.state).rank()
        self._rows = np.flatnonzero((lots <= TRIALS) & np.isfinite(self._weights[0, cell, 0]))
        self._cell, self._state = cell[self._rows], posterior.state[self._rows] - 1
        responses = np.bincount(posterior.state, animal.choice != 0)[posterior.state]
        self._judged = (animal.choice != 0) & (
            responses >= posterior.settings.analysis.min_responses
        )
        self._actual = self._probabilities(animal.x)

    def accuracy(self, part: str = "all") -> Draws:
        """On its easy trials, where cued responses count alike: as it was, `first` or `last`.

        Its first and its last weights meet the same trials, so only learning tells them apart.
        """
        start, span = {"all": (0, 1), "first": (0, END), "last": (1 - END, END)}[part]
        if not (self._animal.task.options and ANOTHER in self._scored):
            cells = pd.Series(self._cell).groupby(self._state)
            then = cells.transform(
                lambda own: own.to_numpy()[
                    (start * len(own) + span * np.r_[: len(own)]).astype(int)
                ]
            )
            chances = (
                self._actual if span == 1 else self._probabilities(self._animal.x, then.values)
            )
            return self._mean(self._of(chances, self._scored), self._scored != 0, self._told)
        states = pd.Series(self._posterior.state)
        age = states.groupby(states).rank(method="first", pct=True).to_numpy()
        scored = self._scored * ((start < age) & (age <= start + span))
        # No probability is known of a correct option that the table does not name.
        counted, state = (scored != 0) & self._judged, self._posterior.state - 1
        hits, trials = (
            np.bincount(state, own) for own in (counted & (scored == self._animal.choice), counted)
        )
        size = len(self._weights), len(hits)
        drawn = stream(0, "habits", part).beta(hits + 0.5, trials - hits + 0.5, size)
        return np.where(trials, drawn, np.nan)

    @cached_property
    def beyond_luck(self) -> NDArray[np.bool_]:
        """(K,) whether its accuracy is its own doing.

        Where no stimulus tells the correct response, an animal that keeps to one side is right or
        wrong for a whole block, so the unit is that.
        """
        if self._told:
            return np.ones(self._posterior.n_states, bool)
        (rows,) = np.nonzero(self._scored)
        side, state = self._scored[rows], self._posterior.state[rows]
        first = np.flatnonzero(np.diff(side, prepend=0) | np.diff(state, prepend=0))
        lead = np.add.reduceat((side == self._animal.choice[rows]) - self.chance, first)
        sums, squares = (
            np.bincount(state[first] - 1, lead**n, self._posterior.n_states) for n in (1, 2)
        )
        return abs(sums) > LUCK_ERRORS * np.sqrt(squares)

    @cached_property
    def stimulus_effect(self) -> Draws:
        """On easy trials: the chance of the cued response, less that after another's stimulus."""
        trials = self._animal.trials
        others = stream(0, "stimuli").permutation(len(trials))
        shuffled = {name: trials[name].to_numpy()[others] for name in {"stimulus", CUE} & {*trials}}
        easy = Psychometrics(self._uncued, self._posterior.settings).scored_side
        return self._effect(self._actual, self._if(**shuffled), easy, balanced=True)

    @cached_property
    def repeat_effect(self) -> Draws:
        """What earlier trials add to the chance of repeating the last choice.

        Where that cannot be repeated, to the chance of going back to the one before it.
        """
        return self._effect(self._actual, self._forgetful, self._again)

    @cached_property
    def reward_effect(self) -> Draws:
        """The same chance if all earlier trials had been rewarded, less that if none had."""
        outcomes = self._animal.trials.groupby("choice")["reward"].nunique()
        again = self._again * np.isin(self._again, outcomes.index[outcomes > 1])
        return self._effect(self._if(reward=1.0), self._if(reward=0.0), again)

    @cached_property
    def shares(self) -> Draws:
        """(responses, draws, K) the chance of each. Cued responses count alike."""
        return self._shares(self._actual)

    @cached_property
    def leanings(self) -> Draws:
        """(responses, draws, K) its share above an even one, with or without history: the less.

        So neither a run of repeats nor a block in which one side pays is taken for a liking.
        """
        available = self._animal.available[self._rows].T
        even = self._shares((available / available.sum(0))[None])
        forgetful = self._actual if self._forgetful is None else self._forgetful
        return np.minimum(self.shares, self._shares(forgetful)) - even

    @cached_property
    def omissions(self) -> Draws:
        """The chance of not responding, if the model has that."""
        chance = no_response(self._weights)[:, self._cell]
        return self._by_state(chance, np.full(len(self._rows), self._animal.task.omissions))

    @cached_property
    def _again(self) -> NDArray:
        animal = self._animal
        if animal.task.repeats:
            return repeated_side(animal)
        return pd.Series(animal.choice).groupby(animal.session_index).shift(2, fill_value=0).values

    @cached_property
    def _forgetful(self) -> NDArray | None:
        return self._if(choice=0)

    def _if(self, **columns: Any) -> NDArray | None:
        """The `_probabilities` if the trials had these columns. None if no regressor would tell."""
        changed = replace(self._animal, trials=self._animal.trials.assign(**columns))
        none = np.zeros(len(changed.x), bool)
        x = hidden_from_history(changed, none, self._posterior.settings.regressors).x
        return None if np.allclose(x, changed.x) else self._probabilities(x)

    def _probabilities(self, x: NDArray, cells: Any = None) -> NDArray:
        """(draws, responses, rows) under the weights of `cells` (rows,), by default their own."""
        cells = self._cell if cells is None else cells
        own = replace(Responses.of(self._animal), x=by_option(x, self._animal.task))[self._rows]
        return np.array([own.probabilities(weights[cells]) for weights in self._weights])

    def _of(self, probabilities: NDArray, side: NDArray) -> NDArray:
        """(draws, rows) those of the response `side` (trials,)."""
        place = self._animal.positions(side[self._rows])
        return probabilities[:, place, np.arange(len(place))]

    def _effect(
        self, one: NDArray | None, other: NDArray | None, side: NDArray, balanced: bool = False
    ) -> Draws:
        if one is None or other is None:
            return np.full((len(self._weights), self._posterior.n_states), np.nan)
        return self._mean(self._of(one, side) - self._of(other, side), side != 0, balanced)

    def _shares(self, probabilities: NDArray) -> Draws:
        counted, cued = (self.cued != 0) | (not self.cued.any()), bool(self.cued.any())
        return np.array([self._mean(own, counted, cued) for own in probabilities.swapaxes(0, 1)])

    def _mean(self, values: NDArray, counted: NDArray[np.bool_], balanced: bool) -> Draws:
        """Of `values` (draws, rows), over the responses among the `counted` (trials,)."""
        own = (counted & self._judged)[self._rows]
        kinds = np.unique(self.cued[counted]) if balanced else ()
        if not len(kinds):
            return self._by_state(values, own)
        cued = self.cued[self._rows]
        return np.mean([self._by_state(values, own & (cued == kind)) for kind in kinds], axis=0)

    def _by_state(self, values: NDArray, counted: NDArray[np.bool_]) -> Draws:
        member = counted[:, None] & (self._state[:, None] == np.arange(self._posterior.n_states))
        with np.errstate(invalid="ignore"):
            return values @ member.astype(np.float32) / member.sum(0)
