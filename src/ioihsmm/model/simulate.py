"""Choices from known states and weights, with each choice fed back into the history."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ..data.animal import Animal
from ..data.regressors import RunningHistory, build_animal, outside_design
from ..settings.regressors import OF_THE_PAPER, RegressorSettings
from .draw import cell_means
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

    `weights` is (trials, replicates, regressors). A trial without a response stays so, unless
    `animal` is only a design for the task of `like`: then every trial gets one.
    """
    rows = slice(*animal.session_starts[session : session + 2])
    x = outside_design(animal.trials.iloc[rows], animal.regressors, settings)
    responds = abs(animal.choice[rows]) | (like is not None)
    noise = rng.logistic(size=weights.shape[:2])
    chances = reward_chances(animal, like or animal)[rows]
    luck = rng.random(noise.shape) if (chances % 1 > 0).any() else np.zeros(noise.shape)
    choice, reward = np.empty(noise.shape, np.int8), np.empty(noise.shape)
    history = RunningHistory(animal.regressors, settings, noise.shape[1:])
    for t in range(len(x)):
        rightward = np.vecdot(weights[t], history.fill(x[t])) > noise[t]
        choice[t] = (2 * rightward - 1) * responds[t]
        reward[t] = np.heaviside(chances[t, choice[t] + 1] - luck[t], 0)
        history.record(choice[t], reward[t])
    return choice, reward


def reward_chances(animal: Animal, like: Animal) -> NDArray[np.float64]:
    """(trials, 3) of a reward for choosing left, nothing and right; NaN if unknown.

    The animal's own choice earns what it did. Where a stimulus says which side is correct, the
    other earns the opposite. Any other choice is rewarded as often as those of `like` were that
    were on the better side, on the worse, or on neither.
    """
    earned = like.trials["reward"].to_numpy()
    known, agreement = (like.choice != 0) & ~np.isnan(earned), like.choice * like.correct_side
    rates = np.array([0, np.nan, 1])
    for kind in np.unique(agreement[known]):
        rates[kind + 1] = earned[known & (agreement == kind)].mean()
    chances = rates[np.outer(animal.correct_side, [-1, 0, 1]) + 1]

    earned, choice = animal.trials["reward"].to_numpy(), animal.choice
    trials = np.arange(len(choice))
    if like.has_stimulus and not like.names_correct_side:
        chances[trials, 1 - choice] = 1 - earned
    chances[trials, 1 + choice] = earned
    return chances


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
