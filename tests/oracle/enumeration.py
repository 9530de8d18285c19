"""The posterior of a tiny problem, by listing every state sequence."""

from functools import cache
from itertools import groupby, pairwise, product

import numpy as np
from scipy import special, stats

from ioihsmm.model.durations import duration_grid


def canonical(labels):
    """The sequence with its labels numbered by first appearance."""
    seen = {}
    return tuple(seen.setdefault(label, len(seen)) for label in labels)


def runs(sequence, starts):
    """For each session, its (label, length) in order."""
    return [
        [(label, len(list(run))) for label, run in groupby(sequence[first:stop])]
        for first, stop in pairwise(starts)
    ]


def enumerate_posterior(trials, starts, model, added=0.0, centre=0.0):
    """The probability of each canonical sequence.

    Each choice may have one regressor that is not 0, so that each weight is integrated by itself.
    With wander, it is given what that adds (trials, regressors, 1), the centre and the variances.
    """
    acts = trials.x.any(axis=1)
    assert acts.sum(axis=1).max() == 1 and (acts.shape[1] == 1 or not model.infer_drift)
    label_prior = _label_prior(model)
    grid = duration_grid(model.durations)
    duration = stats.nbinom(grid.shape, grid.success, loc=1)
    w = np.linspace(-14, 14, 141)
    weight, likelihood = w + added + np.zeros((*acts.shape, 1)), np.ones((*acts.shape, len(w)))
    for t, d in np.argwhere(acts & (trials.chosen >= 0)[:, None]):
        odds = np.exp(np.outer(trials.x[t, :, d], weight[t, d])) * trials.available[t, :, None]
        likelihood[t, d] = odds[trials.chosen[t]] / odds.sum(axis=0)
    if trials.omissions:
        likelihood[:, -1] = special.expit(trials.responded[:, None] * weight[:, -1])
    session = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    drifts, drift_mass = [model.drift_variance], [1.0]
    if model.infer_drift:
        nodes, drift_mass = np.polynomial.hermite_e.hermegauss(9)
        drifts = model.drift_variance * np.exp(model.drift_spread * nodes)

    @cache
    def durations(completed, censored):
        terms = [duration.pmf(d) for d in completed] + [duration.sf(d - 1) for d in censored]
        return np.exp(grid.log_prior) @ np.prod(terms, axis=0)

    @cache
    def step(variance):
        return stats.norm.pdf(w[:, None], w, np.sqrt(variance)) * (w[1] - w[0])

    @cache
    def evidence(trials, drift):
        first = model.state_variance if model.wander else model.initial_variance
        belief, last = stats.norm.pdf(w, centre, np.sqrt(first)) * (w[1] - w[0]), None
        for day, own in groupby(trials, session.__getitem__):
            if last is not None:
                belief = belief @ step(drift * min(day - last, model.max_gap))
            today = likelihood[list(own)].prod(axis=0)  # (regressors, grid)
            if model.wander:
                today = today @ step(model.day_variance)
            belief, last = belief * today, day
        return belief.sum(axis=1).prod()

    posterior = {}
    for sequence in product(range(model.labels), repeat=len(acts)):
        if sequence != canonical(sequence):
            continue
        sessions, states = runs(sequence, starts), range(max(sequence) + 1)
        mass = special.perm(model.labels, len(states))
        mass *= label_prior(tuple(tuple(label for label, _ in s) for s in sessions))
        for k in states:
            mass *= durations(
                tuple(d for s in sessions for label, d in s[:-1] if label == k),
                tuple(s[-1][1] for s in sessions if s[-1][0] == k),
            )
        owned = [tuple(np.flatnonzero(np.equal(sequence, k))) for k in states]
        fits = [np.prod([evidence(trials, drift) for trials in owned]) for drift in drifts]
        posterior[sequence] = mass * np.dot(drift_mass, fits)
    total = sum(posterior.values())
    return {sequence: mass / total for sequence, mass in posterior.items()}


def _label_prior(model):
    """P(each session's labels), by Pólya urns, over quasi-random draws of α, γ and β."""
    n = model.labels
    u = stats.qmc.Sobol(2 + n, rng=0).random(2**13).T
    alpha, gamma = stats.gamma.ppf(u[:2], model.concentration_shape) / model.concentration_rate
    popularity = stats.gamma.ppf(u[2:], gamma / n)
    mass = alpha * popularity / popularity.sum(axis=0)

    @cache
    def probability(sessions):
        total, counts = np.ones_like(alpha), np.zeros((n, n))
        openings = np.full(n, model.first_state_concentration / n)
        for labels in sessions:
            total *= openings[labels[0]] / openings.sum()
            openings[labels[0]] += 1
            for j, k in pairwise(labels):
                total *= (mass[k] + counts[j, k]) / (np.delete(mass, j, 0).sum(0) + counts[j].sum())
                counts[j, k] += 1
        return total.mean()

    return probability
