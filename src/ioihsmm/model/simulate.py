"""Choices from known states and weights, with each choice fed back into the history."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ..data.animal import ANOTHER, Animal, offered
from ..data.regressors import RunningHistory, build_animal, by_option, outside_design
from ..settings.regressors import OF_THE_PAPER, RegressorSettings
from .draw import cell_means
from .response import no_response, tastes
from .wander import N_SHAPES, knots_of

STANDARD = RegressorSettings(use=OF_THE_PAPER)
"""The regressors in which the weights of invented animals are written."""
USUAL_SD, USUAL_TRIALS, USUAL_COURSE_SD, USUAL_DAY_SD = (0.2, 0.2, 0.15, 0.3), 200, 0.1, 0.12
"""The wander of invented animals, which is about that of the median IBL mouse."""


@dataclass(frozen=True, eq=False)
class Simulated:
    """An animal and the truth behind its choices.

    Attributes:
        state: (trials,) from 1.
        weights: (states, sessions, regressors); only those of active states matter. They are means
            over the state's trials of the session.
        trial_weights: (trials, regressors) those in force.
    """

    animal: Animal
    state: NDArray[np.int64]
    weights: NDArray[np.float64]
    trial_weights: NDArray[np.float64]

    @classmethod
    def of(cls, animal: Animal, state: NDArray, weights: NDArray, added: NDArray) -> "Simulated":
        """From the states' own `weights`, and what is `added` to them (trials, regressors)."""
        in_force = weights[state - 1, animal.session_index] + added
        return cls(animal, state, weights + state_means(animal, state, weights, added), in_force)


def state_means(animal: Animal, state: NDArray, like: NDArray, added: NDArray) -> NDArray:
    """The mean of `added` on each state's trials of each session, in the shape of `like`."""
    cell = state - 1, animal.session_index
    return np.nan_to_num(cell_means(like.shape[:2], cell, added, np.ones(len(state))))


def usual_wander(
    lengths: ArrayLike, wanders: bool, rng: np.random.Generator
) -> NDArray[np.float64]:
    """(trials, regressors) wander, course and day effects for the `STANDARD` regressors, or 0."""
    lengths, size = np.asarray(lengths), len(STANDARD.use)
    if not wanders:
        return np.zeros((lengths.sum(), size))
    knots = knots_of(np.append(0, lengths.cumsum()))
    course = rng.normal(0, USUAL_COURSE_SD, (N_SHAPES, size))
    days = rng.normal(0, USUAL_DAY_SD, (len(lengths), size)).repeat(lengths, axis=0)
    return days + knots.at_trials(knots.draw_modes(USUAL_SD, USUAL_TRIALS, rng), course)


def trial_table(
    lengths: ArrayLike, stimulus: ArrayLike, choice: ArrayLike, reward: ArrayLike
) -> pd.DataFrame:
    """A clean table of numbered sessions, `lengths` (sessions,) long. The rest are (trials,)."""
    lengths = np.asarray(lengths)
    session = np.repeat(np.arange(1, len(lengths) + 1), lengths)
    trial = np.concatenate([np.arange(1, length + 1) for length in lengths])
    columns = {"trial": trial, "stimulus": stimulus, "choice": choice, "reward": reward}
    return pd.DataFrame({"session": session.astype(str), **columns})


def random_design(
    subject: str, lengths: ArrayLike, stimuli: ArrayLike, rng: np.random.Generator
) -> Animal:
    """A faultless animal, for `replay`, on trials drawn independently from `stimuli`."""
    stimulus = rng.choice(np.asarray(stimuli), np.sum(lengths))
    side = np.where(stimulus == 0, rng.choice([-1, 1], len(stimulus)), np.sign(stimulus))
    return build_animal(subject, trial_table(lengths, stimulus, side, 1.0), STANDARD, True)


def play_session(
    animal: Animal,
    session: int,
    weights: NDArray[np.floating],
    settings: RegressorSettings,
    rng: np.random.Generator,
    like: Animal | None = None,
) -> tuple[NDArray[np.int8], NDArray[np.float64]]:
    """New choices and their rewards, each (trials, replicates), on one session's stimuli.

    `weights` is (trials, replicates, regressors). Without omissions in the model, a trial without
    a response stays so, unless `animal` is only a design for the task of `like`: then every trial
    gets one.
    """
    task, rows = animal.task, slice(*animal.session_starts[session : session + 2])
    trials, shape, codes = animal.trials.iloc[rows], weights.shape[:2], np.array(task.codes)
    x, available = outside_design(trials, animal.regressors, settings), offered(trials, task)
    noise = tastes(shape, len(codes), rng)
    responds = ((animal.choice[rows] != 0) | (like is not None))[:, None]
    if task.omissions:
        responds = rng.random(shape) >= no_response(weights)
    chances = reward_chances(animal, like or animal)[rows]
    luck = rng.random(shape) if (chances % 1 > 0).any() else np.zeros(shape)
    choice, reward = np.empty(shape, np.int8), np.empty(shape)
    history, last = RunningHistory(animal.regressors, settings, shape[1:]), np.zeros(shape[1])
    for t in range(len(x)):
        utility = np.matvec(by_option(history.fill(x[t]), task), weights[t]) + noise[t]
        possible = available[t] & (task.repeats | (last[:, None] != codes))
        chosen = np.where(possible, utility, -np.inf).argmax(axis=1)
        chosen = np.where(responds[t] & possible.any(axis=1), chosen, -1)
        choice[t], last = codes[chosen] * (chosen >= 0), np.where(chosen >= 0, codes[chosen], last)
        reward[t] = np.heaviside(chances[t, chosen] - luck[t], 0)
        history.record(choice[t], reward[t])
    return choice, reward


def reward_chances(animal: Animal, like: Animal) -> NDArray[np.float64]:
    """(trials, options + 1) of a reward for each option, and last for none; NaN if unknown.

    The animal's own choice earns what it did. Where a stimulus says which side is correct, the
    other earns the opposite. Any other choice is rewarded as often as those of `like` were that
    were correct, wrong or neither. Go and no-go are each counted by themselves.
    """
    task, earned = like.task, like.trials["reward"].to_numpy()
    known, kinds = (like.choice != 0) & ~np.isnan(earned), _kinds(like.choice, like)
    rates = np.array([0, np.nan, 1, 0, 0, 0])
    for kind in np.unique(kinds[known]):
        rates[kind] = earned[known & (kinds == kind)].mean()
    chances = rates[_kinds(np.c_[list(task.codes)], animal).T]
    unanswered = rates[1] if task.has_sides and not task.omissions else 0
    chances = np.column_stack([chances, np.full(len(chances), unanswered)])

    earned, chosen = animal.trials["reward"].to_numpy(), animal.chosen
    trials = np.flatnonzero(chosen >= 0)
    if task.has_sides and like.has_stimulus and not like.names_correct_side:
        chances[trials, 1 - chosen[trials]] = 1 - earned[trials]
    chances[np.arange(len(chosen)), chosen] = earned
    return chances


def _kinds(choice: NDArray, animal: Animal) -> NDArray[np.int64]:
    """0 for a wrong choice, 1 if none is correct and 2 for a correct one; 3 more for a no-go."""
    correct = animal.correct_side
    if animal.task.options and ANOTHER in correct:  # the rule is unknown, and may go by the route
        correct = 0 * correct
    kinds = np.where(correct == 0, 1, 2 * (choice == correct))
    return kinds + 3 * (animal.task.go_nogo & (choice < 0))


def replay(
    animal: Animal,
    state: NDArray[np.int64],
    weights: NDArray[np.floating],
    settings: RegressorSettings,
    rng: np.random.Generator,
    added: NDArray[np.floating] | None = None,
) -> Simulated:
    """`animal` with its choices drawn anew. The other arguments are as in `Simulated.of`."""
    added = np.zeros((len(state), weights.shape[2])) if added is None else added
    truth = Simulated.of(animal, state, weights, added)
    played = [
        play_session(animal, session, rows[:, None], settings, rng)
        for session, rows in enumerate(np.split(truth.trial_weights, animal.session_starts[1:-1]))
    ]
    choice, reward = (np.concatenate(parts).ravel() for parts in zip(*played, strict=True))
    trials = animal.trials.assign(choice=choice, reward=reward)
    return replace(truth, animal=build_animal(animal.subject, trials, settings, True))
