"""Where the animal changed state within a session, from the switches of all draws.

Draws place one switch on different trials, and give its states different labels. So a switch is
known by its place and by the direction in which the weights jump.
"""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..model.response import Responses
from ..posterior.partitions import spread
from ..posterior.posterior import Posterior

DRAWS = 400
LIKELY = 0.5
"""The probability from which a switch has a row."""
REACH = 100
"""Trials within which the draws' switches can be the same one."""
PEAK = 10
"""The search starts from the trial that has most switches within so many."""
_COLUMNS = {
    **dict.fromkeys(("subject", "session"), "str"),
    **dict.fromkeys(("trial", "trial_low", "trial_high"), "int64"),
    **dict.fromkeys(("from_state", "to_state"), "Int64"),
    "p": "float64",
}


def switch_table(posterior: Posterior) -> pd.DataFrame:
    """`switches.csv`: a row per likely switch, whose `trial` is the first of the new state.

    `p` is the share of the draws that have it. The trials are the median and the central 95% of
    those draws. A state that the point estimate lacks is empty.
    """
    animal, pooled = posterior.animal, posterior.samples.pooled
    kept = spread(range(len(pooled)), DRAWS)
    parts = [_switches_of(posterior, number) for number in kept]
    draw, place, pair, jump = map(np.concatenate, zip(*parts, strict=True))
    metric, session, rows = Responses.of(animal).metric, animal.session_index[place], []
    trial, names = animal.trials["trial"].to_numpy(), animal.sessions
    for number in np.unique(session):
        (own,) = np.nonzero(session == number)
        for found in _alike(draw[own], place[own], jump[own], metric, LIKELY * len(kept)):
            places = np.sort(place[own[found]])
            outside = int(0.025 * len(places))
            ends = places[[len(places) // 2, outside, -1 - outside]]
            states = _states(posterior.state[ends[1] - 1 : ends[2] + 1], pair[own[found]])
            p = round(len(found) / len(kept), 4)
            rows.append((ends[0], (animal.subject, names[number], *trial[ends], *states, p)))
    ordered = [row for _, row in sorted(rows, key=lambda placed: placed[0])]
    return pd.DataFrame(ordered, columns=list(_COLUMNS)).astype(_COLUMNS)


def _switches_of(posterior: Posterior, number: int) -> tuple[NDArray, ...]:
    """A row per switch of one draw: that number, its place, its two states, its weights' jump."""
    draw = posterior.samples.pooled[number]
    session = draw.segment_sessions(posterior.animal.session_starts)
    (before,) = np.nonzero((np.diff(session) == 0) & (np.diff(draw.labels) != 0))
    jumps = np.diff(draw.weights[draw.labels, session], axis=0)[before]
    states = posterior.matches[number][draw.labels[np.c_[before, before + 1]]]
    return np.full(len(before), number), draw.bounds[before + 1], states, jumps


def _alike(
    draw: NDArray, place: NDArray, jump: NDArray, metric: NDArray, least: float
) -> Iterator[NDArray[np.int64]]:
    """Sets of `least` or more of a session's switches, each from another draw, that are the same.

    The surest is found first. It may take switches of its neighbours, so all are then dealt anew.
    """

    def distances(like: NDArray) -> NDArray[np.float64]:
        apart, along = abs(place - np.median(place[like])), jump @ metric @ jump[like].mean(0)
        return np.where((apart <= REACH) & (along >= 0), apart, np.inf)

    def nearest(like: NDArray) -> NDArray[np.int64]:
        apart = distances(like)
        order = np.argsort(apart, stable=True)
        order = order[(free & np.isfinite(apart))[order]]
        return order[np.unique(draw[order], return_index=True)[1]]

    free, untried, found = np.ones(len(place), bool), np.ones(len(place), bool), []
    while len(np.unique(draw[free])) >= least and (left := np.sort(place[free & untried])).size:
        crowd = np.searchsorted(left, left + PEAK, "right") - np.searchsorted(left, left - PEAK)
        (peak,) = np.nonzero(free & untried & (abs(place - left[crowd.argmax()]) <= PEAK))
        # A brief visit puts two opposite jumps there.
        agree = jump[peak] @ metric @ jump[peak[0]] >= 0
        peak = peak[agree if agree.mean() >= 0.5 else ~agree]
        untried[peak] = False
        if len(like := nearest(peak)) and len(like := nearest(like)) >= least:
            free[like] = False
            found.append(like)
    if not found:
        return
    apart, owner, served = np.array([*map(distances, found)]), np.full(len(place), -1), set()
    order = np.argsort(apart, axis=None, stable=True)[: np.isfinite(apart).sum()]
    for which, switch in zip(*np.unravel_index(order, apart.shape), strict=True):
        if owner[switch] < 0 and (which, draw[switch]) not in served:
            owner[switch] = which
            served.add((which, draw[switch]))
    for which in range(len(found)):
        if len(own := np.flatnonzero(owner == which)) >= least:
            yield own


def _states(estimate: NDArray[np.int64], drawn: NDArray[np.int64]) -> list[int | None]:
    """The commonest of the `drawn` pairs. One that the `estimate` has there counts threefold."""
    counts = Counter(map(tuple, drawn.tolist()))
    shown = set(zip(estimate[:-1].tolist(), estimate[1:].tolist(), strict=True))
    best = max(counts, key=lambda pair: counts[pair] * 3 ** (pair in shown))
    return [state or None for state in best]
