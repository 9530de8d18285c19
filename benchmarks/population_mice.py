"""Mice that have all the ordinary structure, and none or all of the effects that are tested for.

Each keeps a bias of its own, drifts, learns in two steps that come at any time in a session, and
is trained for a time of its own. Every other one tires late in its last sessions. Reaction times
grow over a session and in errors. Drug days grow commoner over training, and light over a session.
"""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from ioihsmm.data.regressors import build_animal
from ioihsmm.model.cohort import reaction_times
from ioihsmm.model.draw import Draw
from ioihsmm.model.simulate import STANDARD, Simulated, trial_table
from ioihsmm.posterior.change import change_summary
from ioihsmm.posterior.matching import match_labels, matched_posterior
from ioihsmm.posterior.partitions import first_appearance
from ioihsmm.posterior.posterior import Posterior
from ioihsmm.sampler.samples import OCCUPANCY, Samples
from ioihsmm.settings import Settings
from ioihsmm.settings.sampler import FINDINGS
from ioihsmm.support.streams import stream

TRIALS = 400
SLOPES = np.array([0.05, 0.9, 2.8, 0.5])
"""Of the flat, the middling, the good and the tired state."""
MIDDLING, GOOD, TIRED = 1, 2, 3


def mouse(number: int, planted: bool, settings: Settings) -> Simulated:
    """What is `planted`:

    The slope on the side of the bias is steeper, by the bias weight, against noise of SD 0.5.
    Stage 2 is longer after a long stage 1. States begin with a session. One late session falls
    back. A tired mouse is slower. A fifth of each drug day is in the tired state.
    """
    rng = stream(0, "null cohort", number, planted)
    sessions, bias = rng.integers(9, 19), rng.normal(0, 0.7)
    first, second = 1 + rng.gamma(2, 1.6, 2)
    onsets = np.cumsum([first, 0.4 * first + 0.6 * second if planted else second])
    time = np.arange(sessions * TRIALS) / TRIALS
    session, position = time.astype(int), time % 1
    state = np.searchsorted(onsets.round() if planted else onsets, time, side="right")
    if number % 2:
        state[(state == GOOD) & (session >= sessions - 3) & (position > 0.7)] = TIRED
    drug = (rng.random(sessions) < np.linspace(0.15, 0.75, sessions))[session]
    if planted:
        state[drug & (state == GOOD) & (abs(position - 0.3) < 0.1)] = TIRED
        state[(session == sessions - 4) & (time > onsets[1] + 2)] = MIDDLING

    weights = np.zeros((len(SLOPES), sessions, 4))
    gains = abs(rng.normal(0, 0.015, (len(SLOPES), sessions, 2))).cumsum(1)
    weights[..., :2] = (SLOPES[:, None, None] + gains) * [1, -1]
    weights[..., 3] = bias + rng.normal(0, 0.04, sessions).cumsum()
    if planted:
        weights[GOOD, :, :2] += (bias + rng.normal(0, 0.5)) / 2

    # Weak stimuli come once the mouse is good, as in IBL's training.
    strengths = np.array([1, 0.5, 0.25, 0.125, 0])
    side = rng.choice([-1, 1], len(time))
    stimulus = side * strengths[rng.integers(np.where(session > onsets[1], 5, 2))] + 0.0
    trials = trial_table([TRIALS] * sessions, stimulus, side, 1.0)
    x = build_animal("", trials, STANDARD).x  # `history` has no weight
    choice = np.where(np.vecdot(weights[state, session], x) > rng.logistic(size=len(x)), 1, -1)
    choice *= rng.random(len(x)) > 0.03 * position
    trials = trials.assign(choice=choice, reward=1.0 * (choice == side))
    trials = trials.assign(
        drug=np.where(drug, "drug", "saline"),
        light=1 * (rng.random(len(x)) < 0.5 * position),
        reaction_time=reaction_times(trials, planted & (state == TIRED), rng),
    )
    animal = build_animal(f"m{number}", trials, settings.regressors, simulated=True)
    columns = [animal.regressors.index(name) for name in STANDARD.use]
    weights = weights @ np.eye(len(animal.regressors))[columns]
    return Simulated(animal, state + 1, weights, weights[state, session])


def given_states(truth: Simulated, settings: Settings, draws: int = 100) -> Posterior:
    """A cheap fit: the true states, with weights from Laplace's approximation to the posterior.

    With no `draws`, the weights are the true ones too.
    """
    animal, rng = truth.animal, stream(0, truth.animal.subject, "weights")
    weights = np.full((max(draws, 1), *truth.weights.shape), np.nan, np.float32)
    for state in np.unique(truth.state):
        own = truth.state == state
        sessions = np.unique(animal.session_index[own])
        if draws:
            weights[:, state - 1, sessions] = _laplace(truth, own, settings, rng, draws)
        else:
            weights[:, state - 1, sessions] = truth.weights[state - 1, sessions]
    bounds = np.union1d(np.flatnonzero(np.diff(truth.state)) + 1, animal.session_starts)
    unused, drift = np.zeros(0), np.full(len(animal.regressors), settings.model.drift_variance)
    first = Draw(bounds, truth.state[bounds[:-1]] - 1, weights[0], unused, unused, 0, 0, drift)
    drawn = [replace(first, weights=each) for each in weights]
    diagnostics = {
        "converged": True,
        **change_summary(animal, drawn),
        "findings": {finding: {"converged": True} for finding in FINDINGS},
        "quantities": {
            name: {"rhat": 1, "ess_bulk": draws} for name in (*OCCUPANCY, "log_likelihood")
        },
    }
    state, matches = first_appearance(truth.state) + 1, match_labels(drawn, first)
    samples = Samples({}, [drawn], 0, 0, 0, {})
    return matched_posterior(animal, settings, samples, state, unused, matches, diagnostics)


def _laplace(
    truth: Simulated, own: np.ndarray, settings: Settings, rng: np.random.Generator, draws: int
) -> np.ndarray:
    """(draws, sessions, regressors) of the state on the `own` trials, under the model's prior."""
    animal, model = truth.animal, settings.model
    sessions, session = np.unique(animal.session_index[own], return_inverse=True)
    x, choice, member = animal.x[own], animal.choice[own], np.eye(len(sessions))[session].T
    steps = model.drift_variance * np.diff(sessions).clip(max=model.max_gap)
    variance = np.cumsum([model.initial_variance, *steps])
    prior = np.kron(np.linalg.inv(np.minimum.outer(variance, variance)), np.eye(x.shape[1]))
    mean, squares = np.zeros((len(sessions), x.shape[1])), np.einsum("ti,tj->tij", x, x)
    for _ in range(7):
        p = expit(np.vecdot(x, mean[session]))
        slope = (member * abs(choice) * ((choice > 0) - p)) @ x
        blocks = np.tensordot(member * abs(choice) * p * (1 - p), squares, 1)
        precision = prior + np.einsum("sij,st->sitj", blocks, np.eye(len(mean))).reshape(
            prior.shape
        )
        mean += np.linalg.solve(precision, slope.ravel() - prior @ mean.ravel()).reshape(mean.shape)
    noise = np.linalg.solve(np.linalg.cholesky(precision).T, rng.normal(size=(mean.size, draws)))
    return mean + noise.T.reshape(draws, *mean.shape)
