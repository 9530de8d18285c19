"""Simulated animals in training, with each day's true flag. They share no code with the product.

An animal's `skill` is its accuracy on easy trials on a usual day. Every day deviates a little from
that, and one in twelve is noisy: mostly a bad day near chance with a bias, sometimes a lucky one.
"""

from typing import NamedTuple

import numpy as np

from .learners import _play, _stream

KINDS = ("steady", "plateau", "setback", "ready")
NOISY_DAYS = 1 / 12


class Trainee(NamedTuple):
    """Each array is (sessions,). `slope` and `bias` are the day's log-odds."""

    name: str
    skill: np.ndarray
    slope: np.ndarray
    bias: np.ndarray

    @property
    def performance(self):
        return sum(0.5 / (1 + np.exp(side * self.bias - self.slope)) for side in (-1, 1))

    def table(self, trials=300):
        slope, bias = (np.repeat(each[:, None], trials, 1) for each in (self.slope, self.bias))
        return _play(self.name, slope, bias, np.full(slope.shape, 0.2), _stream(self.name, 1))

    def truth(self, day):
        """The flag after so many sessions. As one day must raise none, a change counts from two."""
        skill = self.skill[:day]
        if day >= 3 and (skill[-3:] >= 0.8).sum() >= 2:
            return "ready"
        if day >= 6 and (skill[-3:] < skill.max() - 0.1).sum() >= 2:
            return "set_back"
        return "stuck" if day >= 10 and skill[-1] - skill[-10] < 0.08 else "learning"


def trainee(kind, number, sessions=18):
    rng, day = _stream(f"trainee_{kind}", number), np.arange(sessions)
    if kind == "steady":  # 80% takes it 11 to 21 sessions
        skill = np.minimum(0.5 + rng.uniform(0.015, 0.03) * day, 0.95)
    elif kind == "plateau":
        skill = np.interp(day, [0, rng.integers(2, 7)], [0.5, rng.uniform(0.5, 0.73)])
    elif kind == "setback":  # it falls overnight, and may recover within the sessions
        fall, top = rng.integers(8, 12), rng.uniform(0.75, 0.92)
        low, end = top - rng.uniform(0.18, 0.25), fall + rng.integers(4, 10)
        corners = [0, fall - 3, fall - 1, fall, end, end + 2]
        skill = np.interp(day, corners, [0.5, top, top, low, low, top])
    else:
        skill = 0.5 + rng.uniform(0.37, 0.47) / (1 + np.exp(rng.uniform(3, 10) - day))
    slope = np.log(skill / (1 - skill)) + rng.normal(0, 0.12, sessions)
    bias = rng.normal(0, 0.25, sessions)
    noisy, bad = rng.random(sessions) < NOISY_DAYS, rng.random(sessions) < 0.75
    slope = np.where(noisy, np.where(bad, slope * rng.uniform(0, 0.4, sessions), slope + 1), slope)
    bias += noisy * bad * rng.normal(0, 1.2, sessions)
    return Trainee(f"{kind}_{number}", skill, slope, bias)


def counted_draws(animal, easy_trials=150, draws=200):
    """In place of the sampler: (draws, sessions) from each day's hits alone, and its accuracy."""
    rng = _stream(animal.name, 2)
    hits = rng.binomial(easy_trials, animal.performance)
    return rng.beta(hits + 1, easy_trials - hits + 1, (draws, len(hits))), hits / easy_trials
