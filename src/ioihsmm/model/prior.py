"""Forward simulation from the prior."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..settings.model import ModelSettings
from .draw import Draw
from .durations import duration_grid
from .wander import N_SHAPES, Wander, knots_of
from .weights import TIME_CONSTANT, TIME_SPREAD, WeightPrior, weight_prior


def draw_prior(
    session_starts: NDArray[np.int64],
    regressors: Sequence[str],
    model: ModelSettings,
    rng: np.random.Generator,
) -> Draw:
    """States, weights and hyperparameters for sessions that start at these trials."""
    n = model.labels
    alpha, gamma = rng.gamma(model.concentration_shape, 1 / model.concentration_rate, 2)
    log_popularity = np.log(rng.gamma(gamma / n + 1, size=n)) - rng.exponential(n / gamma, n)
    log_popularity -= np.logaddexp.reduce(log_popularity)
    grid = duration_grid(model.durations)
    dwell = grid.draw_points(n, rng)

    # Transition rows and π0 are integrated out: each is a Pólya urn, kept in logs.
    openings = np.full(n, np.log(model.first_state_concentration / n))
    rows = np.tile(np.log(alpha) + log_popularity, (n, 1))
    np.fill_diagonal(rows, -np.inf)
    bounds, labels = [0], []
    for end in session_starts[1:]:
        urn = openings
        while bounds[-1] < end:
            label = int(np.argmax(urn + rng.gumbel(size=n)))
            urn[label] = np.logaddexp(urn[label], 0)
            duration = int(grid.draw_durations(dwell[label], rng)) if n > 1 else end
            bounds.append(min(bounds[-1] + duration, end))
            labels.append(label)
            urn = rows[label]

    prior = weight_prior(model, regressors)
    drift = prior.drift_variance * rng.lognormal(0, prior.drift_spread)
    active = np.zeros((n, len(session_starts) - 1), bool)
    active[labels, np.searchsorted(session_starts, bounds[:-1], side="right") - 1] = True
    weights, wander = _draw_weights(active, prior.first_variance, drift, model, rng), None
    if model.wander:
        wander = _draw_wander(weights, session_starts, prior, model, rng)
        weights = rng.normal(wander.trend, np.sqrt(wander.day_variance))
    return Draw(
        np.array(bounds, np.int32),
        np.array(labels, np.int32),
        weights,
        dwell,
        log_popularity,
        float(alpha),
        float(gamma),
        drift,
        wander,
    )


def _draw_wander(
    trend: NDArray[np.float64],
    session_starts: NDArray[np.int64],
    prior: WeightPrior,
    model: ModelSettings,
    rng: np.random.Generator,
) -> Wander:
    sd, trials = abs(rng.normal(0, prior.wander_sd)), TIME_CONSTANT * rng.lognormal(0, TIME_SPREAD)
    modes = knots_of(session_starts).draw_modes(sd, trials, rng)
    course = rng.normal(0, prior.course_sd, (N_SHAPES, len(sd)))
    day_variance = prior.day_variance * rng.lognormal(0, model.day_spread, len(sd))
    centre = rng.normal(0, np.sqrt(model.initial_variance), len(sd))
    return Wander(centre + trend, centre, modes, course, sd, trials, day_variance)


def _draw_weights(
    active: NDArray[np.bool_],
    initial: NDArray[np.float64],
    drift: NDArray[np.float64],
    model: ModelSettings,
    rng: np.random.Generator,
) -> NDArray[np.float64]:
    """(labels, sessions, regressors): a random walk over each label's `active` sessions."""
    weights = np.full((*active.shape, len(drift)), np.nan)
    for label in np.flatnonzero(active.any(axis=1)):
        sessions = np.flatnonzero(active[label])
        gaps = np.minimum(np.diff(sessions), model.max_gap)
        variance = np.vstack([initial, np.outer(gaps, drift)])
        weights[label, sessions] = np.cumsum(rng.normal(0, np.sqrt(variance)), axis=0)
    return weights
