"""Simulated learners that share no code with the product: without switches, and with planted ones.

An animal's log-odds of choosing right are `slope × stimulus + bias + repeat × last choice`, plus
whatever its kind adds. The stimulus saturates otherwise than in the product's regressors.
"""

import zlib

import numpy as np
import pandas as pd
from scipy.signal import lfilter

CONTRASTS = np.array([-1, -0.5, -0.25, -0.125, -0.0625, 0, 0.0625, 0.125, 0.25, 0.5, 1])
SMOOTH = (
    "steady", "quick", "sway", "sine", "tires", "warms_up", "odd_days", "random_walk",
    "alternates", "win_stay", "lapses", "delta_rule", "all_at_once",
)  # fmt: skip
# Slope and bias. Guessing, always left, always right, reversed, and good:
DISTINCT = np.array([(0, 0), (0, -3), (0, 3), (-3, 0), (3, 0)])
# Guessing, leaning left, leaning right, one-sided, and good:
ALIKE = np.array([(0, 0), (0.2, -2.2), (0.2, 2.2), (2.2, 1.8), (3.5, 0)])


def smooth_learner(kind, number=0, sessions=16, trials=600):
    """The table of an animal of one of `SMOOTH`, which learns gradually and never switches."""
    rng, shape = _stream(kind, number), (sessions, trials)
    progress = np.linspace(0, 1, sessions * trials).reshape(shape)
    place = np.linspace(0, 1, trials)
    slope, bias = 0.3 + 2.7 * progress, np.full(shape, rng.normal(0, 0.3))
    repeat, habits = np.full(shape, 0.2), {}

    def has(part):
        return kind in (part, "all_at_once")

    if kind == "quick":  # most of it within five sessions
        slope = 0.2 + 2.8 / (1 + np.exp(-(progress - 0.5) * sessions / 1.5))
    if has("sway"):
        bias += _sway(shape, rng)
    if kind == "sine":
        period, phase = rng.uniform(200, 600, (sessions, 1)), rng.uniform(0, 7, (sessions, 1))
        bias += 0.6 * np.sqrt(2) * np.sin(2 * np.pi * np.arange(trials) / period + phase)
    if has("tires"):
        slope *= 1 - 0.7 * place**2
        repeat += 0.4 * place**2
    if has("warms_up"):
        slope *= 1 - 0.7 * np.exp(-np.arange(trials) / 60)
    if has("odd_days"):
        bias += rng.normal(0, 0.5, (sessions, 1))
        slope += rng.normal(0, 0.3, (sessions, 1))
    if kind == "random_walk":
        steps = rng.normal(0, [[2**-6], [2**-5.5], [2**-8]], (3, slope.size))
        slope, bias, repeat = np.array([slope, bias, repeat]) + steps.cumsum(1).reshape(3, *shape)
    if kind == "alternates":
        repeat -= 1.4 * (1 - progress)
    if kind == "delta_rule":
        slope, habits = np.full(shape, 0.1), {"learning_rate": 0.003}
    habits |= {"win_stay": {"win_stay": 0.7}, "lapses": {"lapse": 0.12}}.get(kind, {})
    return _play(f"{kind}_{number}", slope, bias, repeat, rng, **habits)


def planted_learner(within, sway, number=0, sessions=16, trials=600, strategies=DISTINCT):
    """Five states, in the column `truth`, that change `within` sessions or only between them."""
    name = f"{'within' if within else 'between'}{'_sway' * sway}"
    rng, state = _stream(name, number), np.empty((sessions, trials), int)
    turn = rng.permutation(len(strategies))
    for session, row in enumerate(state):
        row[:] = turn[session % len(turn)]
        for cut in np.cumsum(rng.integers(120, 400, 5 * within)):
            if cut < trials:
                row[cut:] = rng.choice(turn[turn != row[cut]])
    slope, bias = np.moveaxis(strategies[state], 2, 0)
    bias = bias + sway * _sway(state.shape, rng)
    table = _play(f"{name}_{number}", slope, bias, np.full(state.shape, 0.2), rng)
    return table.assign(truth=state.ravel())


def jumping_learner(kind, size, number=0, sessions=16, trials=600):
    """A steady learner whose bias jumps by `size`, as the column `truth` marks.

    It jumps `overnight` or `once` in the middle of a session and stays, or it is `recurring`: there
    for a stretch of each session.
    """
    rng, shape = _stream(f"{kind}_{size}", number), (sessions, trials)
    index = np.arange(sessions * trials).reshape(shape)
    start = rng.integers(trials * 2 // 3, size=(sessions, 1))
    state = {
        "overnight": index >= sessions // 2 * trials,
        "once": index >= sessions // 2 * trials + trials // 2,
        "recurring": (start <= index % trials) & (index % trials < start + trials // 3),
    }[kind]
    slope, bias = 1 + index / index.size, size * (state - state.mean())
    table = _play(f"{kind}_{size}_{number}", slope, bias, np.full(shape, 0.2), rng)
    return table.assign(truth=state.ravel().astype(int))


def _stream(name, number):
    return np.random.default_rng([zlib.crc32(name.encode()), number])


def _sway(shape, rng, sd=0.6, trials=150):
    kept = np.exp(-1 / trials)
    noise = rng.normal(0, sd * np.sqrt(1 - kept**2), shape)
    noise[:, 0] = rng.normal(0, sd, shape[0])
    return lfilter([1], [1, -kept], noise)


def _play(name, slope, bias, repeat, rng, win_stay=0.0, lapse=0.0, learning_rate=0.0):
    rows, learned = [], np.zeros(2)
    for session in range(len(slope)):
        last, won = 0, 0
        for trial, stimulus in enumerate(rng.choice(CONTRASTS, slope.shape[1])):
            seen, at = np.sign(stimulus) * min(4 * abs(stimulus), 1) ** 0.8, (session, trial)
            odds = (slope[at] + learned[0]) * seen + bias[at] + learned[1]
            odds += (repeat[at] + win_stay * won) * last
            right = lapse / 2 + (1 - lapse) / (1 + np.exp(-odds))
            side = np.sign(stimulus) or rng.choice([-1, 1])
            last = 1 if rng.random() < right else -1
            won = 1 if last == side else -1
            learned += learning_rate * ((side > 0) - right) * np.array([seen, 2])
            rows.append((name, session + 1, stimulus, "right" if last > 0 else "left", won > 0))
    table = pd.DataFrame(rows, columns=["subject", "session", "stimulus", "choice", "reward"])
    return table.astype({"reward": int})
