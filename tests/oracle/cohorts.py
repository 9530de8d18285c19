"""Animals as laboratories have them, in code apart from the product's, with and without effects.

Each learns along a curve of its own, keeps a bias, lapses, warms up, tires, sways and has odd days.
Its responses slow down and go missing over a session, and its errors are slow. An animal's number
fixes all that, so that one animal can be given more data, or an effect.
"""

import numpy as np
import pandas as pd
from scipy.special import expit

from .learners import CONTRASTS, _stream, _sway


def learner(
    number,
    sessions=14,
    trials=400,
    steps=None,
    delay=0.0,
    planted=False,
    lapse=0.06,
    favoured=False,
):
    """Its table, in which `truth` is its chance of being right on an easy trial.

    Args:
        steps: If it learns in two steps, whether they come `anytime` or `overnight`. Every other
            such animal also has a worse state in each of its last sessions.
        delay: Sessions by which it learns later.
        lapse: The share of its trials on which it guesses.
        favoured: Its preferred side is learned better.
        planted: It is `favoured`; its second step takes longer after a late
            first one; its worse state is slow; one session falls back; and on its own `drug` days
            it lapses more.
    """
    own, shape = _stream("animal", number), (sessions, trials)
    first, second = 1 + own.gamma(4, 0.6, 2)
    top, bias, sway = own.uniform(2.6, 3.8), own.normal(0, 0.6), own.uniform(0.1, 0.6)
    rng = _stream(f"{shape}{steps}{delay}{planted}", number)
    place = np.broadcast_to((np.arange(trials) + 0.5) / trials, shape)
    session = np.broadcast_to(np.arange(sessions)[:, None], shape)
    time, worse = session + place - delay, np.zeros(shape, bool)
    slope = top * expit((time - first - second / 2) / (0.4 + second / 4))
    if steps:
        onsets = np.cumsum([first, 0.8 * first + 0.3 * second if planted else second])
        onsets = onsets.round() if steps == "overnight" else onsets
        slope = np.array([0, 1.0, top + 0.6])[np.searchsorted(onsets, time)]
        start = rng.uniform(0.3, 0.7, (sessions, 1))
        worse = (number % 2 == 1) & (session >= sessions - 3) & (abs(place - start - 0.15) < 0.15)
        slope = np.where(worse, 0.2, slope)
    if planted:
        slope[-4] = np.minimum(slope[-4], 1.2)
    slope = slope * (1 - 0.3 * place**2) * (1 - 0.3 * np.exp(-place * trials / 30))
    slope = slope * np.exp(rng.normal(0, 0.05, (sessions, 1)))
    lean = bias + _sway(shape, rng, sway) + rng.normal(0, 0.15, (sessions, 1))
    drug = np.broadcast_to(rng.random((sessions, 1)) < 0.4, shape)
    lapse = lapse + 0.12 * planted * drug
    favour = (planted or favoured) * (0.25 * bias + own.normal(0, 0.08))

    def right(stimulus):
        seen = np.sign(stimulus) * np.minimum(4 * abs(stimulus), 1) ** 0.8
        return lapse / 2 + (1 - lapse) * expit(slope * (seen + favour * abs(seen)) + lean)

    stimulus = rng.choice(CONTRASTS, shape)
    side = np.where(stimulus, np.sign(stimulus), rng.choice([-1, 1], shape))
    choice = np.where(rng.random(shape) < right(stimulus), 1, -1)
    answered = rng.random(shape) > 0.04 * place
    slowness = place + 0.3 * (choice != side) + _sway(shape, rng, 0.2) + 0.5 * planted * worse
    columns = {
        "session": session + 1,
        "stimulus": stimulus,
        "choice": np.where(answered, np.where(choice > 0, "right", "left"), ""),
        "reward": 1 * (answered & (choice == side)),
        "reaction_time": np.exp(rng.normal(slowness - 1, 0.5)),
        "drug": np.where(drug, "drug", "saline"),
        "truth": (right(1.0) + 1 - right(-1.0)) / 2,
    }
    return pd.DataFrame({"subject": f"m{number}"} | {k: v.ravel() for k, v in columns.items()})


def bandit_agent(number, blind, sessions=20, trials=300):
    """In blocks of 30 to 100 trials, one side pays 70% and the other 10%.

    It repeats its last choice and leans to one side. Unless it is `blind`, it follows its rewards.
    """
    rng, rows = _stream(f"bandit{blind}", number), []
    bias, repeat = rng.normal(0, 0.7), rng.uniform(3, 4.5) if blind else 0.7
    for session in range(1, sessions + 1):
        better = np.repeat(np.resize([1, -1], 20) * rng.choice([1, -1]), rng.integers(30, 100, 20))
        last = value = 0
        for side in better[:trials]:
            odds = bias + repeat * last + (0 if blind else 4 * value)
            last = 1 if rng.random() < expit(odds) else -1
            reward = int(rng.random() < (0.7 if last == side else 0.1))
            value += 0.4 * (last * (reward - 0.35) - value)
            rows.append((f"m{number}", session, last, reward, side))
    return pd.DataFrame(rows, columns=["subject", "session", "choice", "reward", "better"])


BANDIT = {
    "data": {
        "columns": {"stimulus": False, "correct": "better"},
        "choice": {"left": -1, "right": 1},
    }
}
"""The settings that read a `bandit_agent`."""
