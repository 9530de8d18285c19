"""Animals that are GLM-HMMs, for the tests and the benchmarks."""

import numpy as np

from ioihsmm.model.simulate import STANDARD, random_design, replay
from ioihsmm.validation.rivals.glm_hmm import Parameters

STIMULI = (-1, -0.25, -0.125, -0.0625, 0, 0.0625, 0.125, 0.25, 1)
# An engaged state and two biased ones, like those of Ashwood et al.: right, left, history, bias.
WEIGHTS = np.array([[4, -4, 0.3, 0], [1, -1, 0.6, -2], [1, -1, 0.6, 2]], float)
TRANSITIONS = np.array([[0.985, 0.0075, 0.0075], [0.02, 0.975, 0.005], [0.02, 0.005, 0.975]])
FIRST = np.array([0.8, 0.1, 0.1])


def simulate(sessions, trials, seed, step=0.0):
    """The `Simulated` animal and its true `Parameters`. `step` is the drift between sessions."""
    rng = np.random.default_rng(seed)
    state = np.empty((sessions, trials), int)
    chances = np.tile(FIRST, (sessions, 1))
    for t in range(trials):
        state[:, t] = (rng.random((sessions, 1)) > chances.cumsum(axis=1)[:, :-1]).sum(axis=1)
        chances = TRANSITIONS[state[:, t]]
    walk = rng.normal(0, step, (sessions, *WEIGHTS.shape)).cumsum(axis=0)
    weights = WEIGHTS + walk - walk.mean(axis=0)
    design = random_design(f"glm_hmm_{seed}", [trials] * sessions, STIMULI, rng)
    mouse = replay(design, state.ravel() + 1, weights.swapaxes(0, 1), STANDARD, rng)
    return mouse, Parameters(FIRST, TRANSITIONS[None], weights if step else weights[:1])
