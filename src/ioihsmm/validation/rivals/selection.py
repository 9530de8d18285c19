"""A GLM-HMM's best start, number of states and step size, from the training trials alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..chances import log_scores
from .glm import glm_weights, map_weights
from .glm_hmm import Fitted, GlmHmm, Parameters

STEPS = (0.1, 0.2, 0.35, 0.6, 1.0, 1.7, 3.0)
CONCENTRATIONS = (1000.0, 200.0, 40.0, 8.0)
_NOISE = (0.5, 1.0, 2.0)  # standard deviations around the one-state weights, by turns
_STAY = 0.97
_HEAT = 3  # rounds of EM, after each of which the worse half of the starts drops out
_ROUGH = 0.1  # nats: the tolerance of fits that only serve to choose


class Split(NamedTuple):
    """The training trials with some more of them hidden, and (trials,) those choices, else −1."""

    model: GlmHmm
    hidden: NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Candidate:
    """A fit to all training trials, and its like in each inner split, with their summed `score`."""

    model: GlmHmm
    fitted: Fitted
    inner: list[tuple[Split, Fitted]]
    score: float


def fit_static(
    model: GlmHmm,
    splits: Sequence[Split],
    states: Sequence[int],
    starts: int,
    rng: np.random.Generator,
) -> list[Candidate]:
    """A GLM-HMM with fixed weights for each number of `states`, the best predictor first."""
    found: list[Candidate] = []
    for k in sorted(set(states)):
        fitted = best_of_starts(model, k, starts, rng, found[-1].fitted if found else None)
        inner = [(s, s.model.fit(fitted.parameters, tolerance=_ROUGH)) for s in splits]
        found.append(Candidate(model, fitted, inner, _score(inner)))
    return sorted(found, key=lambda candidate: -candidate.score)


def fit_dynamic(static: Sequence[Candidate]) -> tuple[GlmHmm, Fitted]:
    """The dynamic GLM-HMM that predicts best, started from each of the `static` ones.

    The step grows for as long as the inner score does. Then, for the best number of states, each
    session's transitions are set free in the same way.
    """
    paths = [(each, *_loosened(each.inner, [{"step": s} for s in STEPS])) for each in static]
    start, steps, inner = max(paths, key=lambda path: _score(path[2]))
    freed, _ = _loosened(inner, [{"concentration": value} for value in CONCENTRATIONS])
    model, fitted = start.model, start.fitted
    for change in steps + freed:
        model = _changed(model, fitted, change)
        fitted = model.fit(fitted.parameters)
    return model, fitted


def best_of_starts(
    model: GlmHmm, states: int, starts: int, rng: np.random.Generator, fewer: Fitted | None = None
) -> Fitted:
    """The highest optimum that a race of several starts finds.

    Starts are the one-state fit plus noise, and a state for each stretch of training. With a fit
    of `fewer` states, every other start keeps those and adds to them.
    """
    single, n = map_weights(model.trials), model.session_starts[-1]
    stretches = np.cumsum([0, *map(len, np.array_split(np.arange(n), states))])
    weights = [glm_weights(model.trials, stretches)]
    for number in range(1, starts):
        weights.append(rng.normal(single, _NOISE[number % len(_NOISE)], (states, len(single))))
        if fewer and number % 2:
            weights[-1][: len(fewer.parameters.first)] = fewer.parameters.weights[0]
    first = np.full(states, 1 / states)
    transitions = _STAY * np.eye(states)[None] + (1 - _STAY) * first
    racing = [Parameters(first, transitions, each[None]) for each in weights]
    while len(racing) > 1:
        heat = sorted((model.fit(start, _HEAT) for start in racing), key=lambda fit: -fit.value)
        racing = [fitted.parameters for fitted in heat[: len(heat) // 2]]
    return model.fit(racing[0])


def _loosened(
    inner: list[tuple[Split, Fitted]], changes: list[dict[str, float]]
) -> tuple[list[dict[str, float]], list[tuple[Split, Fitted]]]:
    """Those of `changes` that lead, one after the other, to the best inner score, and its fits."""
    best, highest, taken = inner, _score(inner), 0
    for number, change in enumerate(changes, 1):
        splits = [(s._replace(model=_changed(s.model, fit, change)), fit) for s, fit in inner]
        inner = [(s, s.model.fit(fit.parameters, tolerance=_ROUGH)) for s, fit in splits]
        if (score := _score(inner)) > highest:
            best, highest, taken = inner, score, number
        elif number > 1:  # the first change is so slight that noise may hide its gain
            break
    return changes[:taken], best


def _changed(model: GlmHmm, fitted: Fitted, change: dict[str, float]) -> GlmHmm:
    if "step" in change:
        return replace(model, step=change["step"])
    usual = fitted.parameters.transitions[0] if model.usual is None else model.usual
    return replace(model, usual=usual, concentration=change["concentration"])


def _score(inner: list[tuple[Split, Fitted]]) -> float:
    """The log probability of the hidden choices of all splits."""
    return sum(
        float(log_scores(model.chances(fitted, hidden >= 0), hidden[hidden >= 0]).sum())
        for (model, hidden), fitted in inner
    )
