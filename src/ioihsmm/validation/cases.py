"""Animals with known states, for the recovery analysis."""

import numpy as np
from numpy.typing import NDArray

from ..data.animal import Animal
from ..data.regressors import build_animal
from ..model.simulate import STANDARD, Simulated, random_design, replay, usual_wander
from ..settings import Settings
from ..settings.task import Task
from ..support.streams import stream

WELL_SEPARATED = {"one_drifting": 1, "five_states": 5, "six_states": 6, "nine_states": 9}
"""The cases that a fit should get right, and their numbers of states."""

_CONTRASTS = np.array([0.0625, 0.125, 0.25, 0.5, 1.0])
_STIMULI = np.concatenate([-_CONTRASTS, [0], _CONTRASTS])
_DRIFT_SD = 0.2  # that of the published model, whatever the model to be fitted assumes
_NEARLY_EQUAL = 0.4  # the two states' difference in bias
_SHAPE = 40  # of the negative-binomial durations
_BRIEF = (15, 40)  # trials
_RESPONDING = 2.5  # log-odds, in a model with omissions: one trial in thirteen has no response

# Each state's log-odds of choosing right at the strongest left and right stimulus, and the weight
# of its history. Any two differ by 3 or more in at least two of these, or by 6 in one.
_GOOD, _LEFTWARD, _RIGHTWARD = (-3, 3, 0.5), (-3, -3, 0.5), (3, 3, 0.5)
_STRATEGIES = (
    _GOOD, _LEFTWARD, _RIGHTWARD, (0, 0, 0.5), (3, -3, 0.5),
    (-3, 0, -2.5), (0, 3, -2.5), (3, 0, -2.5), (0, -3, -2.5),
)  # fmt: skip


def case_of(name: str) -> str:
    """The case in one of `validation.recovery.names`."""
    return name.rpartition("_")[0]


def simulate_case(name: str, settings: Settings) -> Simulated:
    """The animal of one of `validation.recovery.names`."""
    size, rng = settings.validation.recovery, stream(settings.seed, name, "recovery")
    match case := case_of(name):
        case "one_drifting":
            state = np.zeros((size.sessions, size.trials), int)
            weights = _drifting([(-0.5, 0.5, 0.5)], state, rng)
            weights[0, :, :2] += np.outer(np.arange(size.sessions), [0.1, -0.1])
        case "brief_states":
            state = _bursts(size.sessions, size.trials, rng)
            weights = _drifting([_GOOD, _LEFTWARD, _RIGHTWARD], state, rng)
        case "nearly_equal":
            state = _succession(2, size.sessions, size.trials, rng)
            weights = _drifting([(-2, 2, 0.5)], np.zeros_like(state), rng).repeat(2, axis=0)
            weights[1, :, -1] += _NEARLY_EQUAL
        case _:
            state = _succession(WELL_SEPARATED[case], size.sessions, size.trials, rng)
            weights = _drifting(rng.permutation(_STRATEGIES[: WELL_SEPARATED[case]]), state, rng)
    design = random_design(name, [size.trials] * size.sessions, _STIMULI, rng)
    return invent(design, state.ravel() + 1, weights, settings, rng)


def invent(
    design: Animal, state: NDArray, weights: NDArray, settings: Settings, rng: np.random.Generator
) -> Simulated:
    """`replay` of `STANDARD` weights between two sides, with the model's wander and omissions."""
    added = usual_wander(np.diff(design.session_starts), settings.model.wander, rng)
    regressors = STANDARD.for_task(Task(omissions=settings.model.omissions))
    if settings.model.omissions:
        design = build_animal(design.subject, design.trials, regressors, True)
        weights = np.insert(weights, weights.shape[2], _RESPONDING, axis=2)
        added = np.pad(added, [(0, 0), (0, 1)])
    return replay(design, state, weights, regressors, rng, added)


def _succession(states: int, sessions: int, trials: int, rng: np.random.Generator) -> NDArray:
    """(sessions, trials) from 0: states arrive during the first half, and all keep taking turns.

    They must recur to be well separated: one state that ends and another that begins can also be
    one that drifts. As in the model, each has one distribution of durations.
    """
    means = trials * rng.uniform(0.3, 0.5, states)
    sequence, state = np.empty((sessions, trials), int), -1
    for session, row in enumerate(sequence):
        known, start = min(states, 2 + 2 * session * (states - 1) // sessions), 0
        while start < trials:
            state = (state + 1) % known
            row[start:] = state
            start += 1 + rng.negative_binomial(_SHAPE, _SHAPE / (_SHAPE + means[state]))
    return sequence


def _bursts(sessions: int, trials: int, rng: np.random.Generator) -> NDArray:
    """(sessions, trials) state 0, briefly broken by state 1 or 2 in each half of a session."""
    state = np.zeros((sessions, trials), int)
    for session in state:
        for half in np.array_split(session, 2):
            length = rng.integers(*_BRIEF, endpoint=True)
            start = rng.integers(len(half) - length)
            half[start : start + length] = rng.integers(1, 3)
    return state


def _drifting(strategies: NDArray | list, state: NDArray, rng: np.random.Generator) -> NDArray:
    """(states, sessions, regressors) weights that take a step in each session that uses them."""
    left, right, history = np.transpose(strategies)
    bias = (left + right) / 2
    first = np.column_stack([right - bias, left - bias, history, bias])
    active = (state == np.arange(len(first))[:, None, None]).any(axis=2, keepdims=True)
    steps = rng.normal(0, _DRIFT_SD, (len(first), len(state), len(STANDARD.use)))
    return first[:, None] + np.cumsum(steps * active, axis=1)
