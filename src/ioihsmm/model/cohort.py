"""Simulated mice that learn IBL's task: flat states first, then one-sided, then good ones."""

from itertools import compress

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..data.animal import Animal
from ..data.regressors import RunningHistory, build_animal, stimulus_design
from ..settings import Settings
from ..settings.simulation import DrugSettings
from ..support.streams import stream
from .protocol import TrainingProtocol
from .simulate import STANDARD, Simulated, trial_table, usual_wander

DRIFT_SD = 0.1
NO_RESPONSE = 0.005
DRUGGED = (0, 0, 1.2, 0)
"""The weights of the state that the drug brings on."""


def simulate_cohort(settings: Settings) -> list[Animal]:
    """Every mouse of `data.simulation`."""
    return [simulate_mouse(name, settings).animal for name in settings.data.simulation.names]


def simulate_mouse(name: str, settings: Settings) -> Simulated:
    """One mouse, fixed by the seed, its name and the cohort's means.

    Its true weights are those of the `STANDARD` regressors, whichever ones are to be fitted.
    """
    size, rng = settings.data.simulation, stream(settings.seed, name, "cohort")
    learns = rng.random() >= size.non_learners
    n_sessions = max(1, round(size.sessions * rng.gamma(10, 1 / 10)))
    stamina = 1 + np.linspace(-0.3, 0.3, n_sessions + 2)[1:-1]
    lengths = np.ceil(size.trials * stamina * rng.gamma(16, 1 / 16, n_sessions)).astype(int)

    steps, onsets, disengaged = _learning_steps(learns, rng)
    sessions = _state_sequences(lengths, onsets, learns, rng)
    drift = rng.normal(0, DRIFT_SD, (len(steps) + 1, n_sessions, len(STANDARD.use)))
    weights = np.vstack([steps, disengaged])[:, None] + drift.cumsum(axis=1)

    columns = {}
    if size.drug.every:
        drugged, weights = _give_drug(
            sessions, weights, size.drug, stream(settings.seed, name, "drug")
        )
        columns["drug"] = np.repeat(np.where(drugged, "drug", "saline"), lengths)
    wanders = settings.model.wander if size.wander is None else size.wander
    added = usual_wander(lengths, wanders, stream(settings.seed, name, "wander"))
    trials = trial_table(lengths, *_train(sessions, weights, added, rng).T).assign(**columns)
    if size.reaction_times:
        slow = np.concatenate(sessions) >= len(steps)
        trials["reaction_time"] = reaction_times(trials, slow, stream(settings.seed, name, "times"))
    animal = build_animal(name, trials, settings.regressors, simulated=True)
    used, state = np.unique(np.concatenate(sessions), return_inverse=True)
    return Simulated.of(animal, state + 1, weights[used], added)


def reaction_times(trials: pd.DataFrame, slow: NDArray, rng: np.random.Generator) -> NDArray:
    """(trials,) seconds: longer late in a session, in errors, and on the `slow` (trials,)."""
    position = trials["trial"] / trials.groupby("session")["trial"].transform("max")
    typical = 0.5 * position**2 + 0.3 * (trials["reward"] == 0) + 0.5 * slow - 1
    return np.where(trials["choice"] == 0, np.nan, rng.lognormal(typical, 0.6).round(3))


def _give_drug(
    sessions: list[NDArray], weights: NDArray, drug: DrugSettings, rng: np.random.Generator
) -> tuple[NDArray[np.bool_], NDArray]:
    """Which sessions (sessions,) have the drug, and `weights` with its effect and one more state.

    That state takes its stretch of each drug day in `sessions`.
    """
    drugged = np.arange(len(sessions)) % drug.every == rng.integers(drug.every)
    for states in compress(sessions, drugged):
        length = round(drug.lapses * len(states))
        start = rng.integers(len(states) - length + 1)
        states[start : start + length] = len(weights)
    weights = np.vstack([weights, np.broadcast_to(DRUGGED, weights[:1].shape)])
    weights[:, drugged, STANDARD.use.index("bias")] += drug.bias
    return drugged, weights


def _learning_steps(learns: bool, rng: np.random.Generator) -> tuple[NDArray, NDArray, NDArray]:
    """The strategies that a mouse takes up in turn.

    Returns their weights (steps, regressors), their onsets (steps,) as shares of the training,
    and the weights of its disengaged state.
    """
    early, side = rng.choice([-1, 1], 2)
    flat = [(0, 0, 0.8, 0.3 * early), (0, 0, 0.6, -1.4 * early), (0, 0, 1.0, 1.6 * early)]
    stages = [
        flat[: rng.integers(2, 4)],
        [(0.9 + 0.3 * side, -0.9 + 0.3 * side, 0.5, 0.9 * side)],
        [(1.8, -1.8, 0.5, -0.3 * side), (3.4, -3.4, 0.3, 0)],
    ]
    shares = rng.dirichlet([5, 3, 7])
    if not learns:
        stages = stages[: rng.integers(1, 3)]
        shares = shares[: len(stages)] / shares[: len(stages)].sum()
    spans = np.concatenate(
        [share * rng.dirichlet([4] * len(s)) for share, s in zip(shares, stages, strict=True)]
    )
    steps = np.concatenate(stages) + rng.normal(0, 0.12, (len(spans), len(STANDARD.use)))
    return steps, spans.cumsum() - spans, np.array([1.1, -1.1, 1.2, rng.choice([-0.9, 0.9])])


def _state_sequences(
    lengths: NDArray, onsets: NDArray, learns: bool, rng: np.random.Generator
) -> list[NDArray[np.int64]]:
    """For each session, the step in force on each trial; disengagement follows the last step."""
    progress = np.linspace(0, 1, len(lengths))
    sessions = []
    for length, done in zip(lengths, progress, strict=True):
        step = np.searchsorted(onsets, done, side="right") - 1
        position = np.arange(length) / length
        state = np.full(length, step)
        # A strategy that is still new is often found only after a start in the one before it.
        if step > 0 and rng.random() < 0.8 - 3 * (done - onsets[step]):
            state[position < rng.uniform(0.15, 0.45)] = step - 1
        if learns and step >= len(onsets) - 2 and rng.random() < 0.7 * done:
            state[position > rng.uniform(0.7, 0.88)] = len(onsets)
        sessions.append(state)
    return sessions


def _train(
    sessions: list[NDArray], weights: NDArray, added: NDArray, rng: np.random.Generator
) -> NDArray:
    """(trials, 3) the stimulus, choice and reward of each trial under the protocol."""
    protocol, rows, by_trial = TrainingProtocol(rng), [], iter(added)
    for session, states in enumerate(sessions):
        protocol.start_session()
        history = RunningHistory(STANDARD.use, STANDARD)
        for state in states:
            side, contrast = protocol.present()
            stimulus = side * contrast + 0.0  # never −0
            x = history.fill(stimulus_design(stimulus, STANDARD.use, STANDARD))
            choice = 1 if (weights[state, session] + next(by_trial)) @ x > rng.logistic() else -1
            if rng.random() < NO_RESPONSE:
                choice = 0
            protocol.record(choice)
            history.record(choice, choice == side)
            rows.append((stimulus, choice, choice == side))
    return np.array(rows)
