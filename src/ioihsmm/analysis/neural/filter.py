"""State probabilities from the earlier choices of a session: the semi-Markov forward filter."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from ...model.durations import duration_grid
from ...posterior.partitions import spread
from ...posterior.posterior import Posterior
from .transitions import Transitions


def forward_filter(
    likelihood: NDArray, first: NDArray, following: NDArray, hazard: NDArray
) -> NDArray[np.float64]:
    """(trials, states) the probability of each state, given the choices before that trial.

    Args:
        likelihood: (trials, states) of each trial's choice.
        first: (states,) probabilities of the first state.
        following: (states, states) probabilities of the next state, by row.
        hazard: (states, trials) `P(duration = d | duration ≥ d)`, by d from 1.
    """
    trials, states = likelihood.shape
    filtered = np.empty((trials, states))
    # Newest segments come first, so that column j of `running` has lasted j + 1 trials.
    mass = np.zeros((states, trials))
    survival, entering = 1 - hazard, first
    for t in range(trials):
        running = mass[:, trials - 1 - t :]
        running[:, 0] = entering
        filtered[t] = running.sum(axis=1)
        running *= (likelihood[t] / (likelihood[t] @ filtered[t]))[:, None]
        entering = np.vecdot(running, hazard[:, : t + 1]) @ following
        running *= survival[:, : t + 1]
    return filtered


def filtered_probabilities(posterior: Posterior, n_draws: int) -> NDArray[np.float64]:
    """(trials, K + 1) as `posterior.probabilities`, but filtered under each of some draws.

    A draw's parameters in a session are those of the labels that have weights in it.
    """
    animal, model = posterior.animal, posterior.settings.model
    starts, choice = animal.session_starts, animal.choice
    log_survival = duration_grid(model.durations).log_survival(int(np.diff(starts).max()) + 1)
    draws = posterior.samples.pooled
    chosen = spread(range(len(draws)), n_draws)

    total = np.zeros(posterior.probabilities.shape)
    for index in chosen:
        draw = draws[index]
        transitions = Transitions.count(
            draw.labels,
            np.isin(draw.bounds[:-1], starts),
            model.first_state_concentration / model.labels,
            draw.alpha * np.exp(draw.log_popularity),
        )
        steps = np.diff(log_survival[1:, draw.dwell].astype(float), axis=0)
        hazard = -np.expm1(steps.T.clip(max=0))
        columns = np.eye(total.shape[1])[posterior.matches[index] - 1]  # 0, `other`, is the last
        sessions = draw.segment_sessions(starts)
        for session, rows in enumerate(map(slice, starts[:-1], starts[1:])):
            labels = np.unique(draw.labels[sessions == session])
            if len(labels) == 1:
                total[rows] += columns[labels]
                continue
            # No response is coded 0, which is equally likely in every state.
            logits = choice[rows, None] * (animal.x[rows] @ draw.weights[labels, session].T)
            likelihood = expit(logits.clip(min=-100))
            filtered = forward_filter(likelihood, *transitions.among(labels), hazard[labels])
            total[rows] += filtered @ columns[labels]
    return total / len(chosen)
