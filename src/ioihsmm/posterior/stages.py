"""Types of states by their performance, and the stages of learning that follow from them."""

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ..data.animal import Animal
from ..settings.analysis import AnalysisSettings
from .psychometrics import Psychometrics
from .rates import scored_weights

LUCK_SESSIONS = 3
"""A session is told from a lucky one by so many, itself and those after it."""
LUCK_BLOCKS = 40
"""In a task with blocks, by at least so many of these."""
LUCK_ERRORS = 3
"""Standard errors by which the choices must beat chance there."""
LEAST_BLOCKS = 20
"""With fewer in all its training, even a good animal could not, and luck is not judged."""


def against_chance(performance: float, chance: float) -> float:
    """A threshold that is meant for two sides, as far from this `chance` towards 1."""
    return performance + (2 * chance - 1) * (1 - performance)


def type_edges(thresholds: AnalysisSettings, chance: float) -> list[float]:
    """The performance from which a state is of type 2, and of type 3."""
    edges = thresholds.type_2_performance, thresholds.type_3_performance
    return [against_chance(edge, chance) for edge in edges]


def type_of(performance: NDArray, thresholds: AnalysisSettings, chance: float) -> NDArray[np.int64]:
    """1 (flat), 2 (one-sided, or fair) or 3 (good); 0 for NaN."""
    edges = type_edges(thresholds, chance)
    return np.where(np.isnan(performance), 0, 1 + np.digitize(performance, edges))


def judged_sessions(animal: Animal, thresholds: AnalysisSettings) -> NDArray[np.bool_]:
    """(sessions,) those with enough responses: the states of the others are mostly prior."""
    return np.bincount(animal.session_index, animal.choice != 0) >= thresholds.min_responses


def easy_accuracy(animal: Animal, side: NDArray, sessions: int = 1) -> NDArray[np.float64]:
    """(sessions,) the share of choices of the correct `side` (trials,), where that is not 0.

    It is over so many `sessions`, starting with each. Go and no-go count alike.
    """

    def share(scored: NDArray) -> NDArray[np.float64]:
        hits, trials = (
            np.convolve(np.bincount(animal.session_index, counted), np.ones(sessions))
            for counted in (scored * (side == animal.choice), scored)
        )
        return (hits / np.where(trials, trials, np.nan))[sessions - 1 :]

    if animal.task.go_nogo:
        return (share(side > 0) + share(side < 0)) / 2
    return share(scored_weights(animal, side))


def blocks(animal: Animal, psychometrics: Psychometrics) -> pd.DataFrame:
    """A row per run of one correct response: its `session`, and its `lead` of hits over chance."""
    scored = psychometrics.scored_side != 0
    session, side = animal.session_index[scored], psychometrics.scored_side[scored]
    first = np.flatnonzero(np.diff(side, prepend=0) | np.diff(session, prepend=-1))
    lead = np.add.reduceat((side == animal.choice[scored]) - psychometrics.chance, first)
    return pd.DataFrame({"session": session[first], "lead": lead})


def stages_of(
    animal: Animal,
    trials: NDArray[np.int64],
    performance: NDArray,
    psychometrics: Psychometrics,
    thresholds: AnalysisSettings,
) -> NDArray[np.int64]:
    """(draws, sessions) 1, 2 or 3, from arrays of (draws, labels, sessions). It never goes back.

    Performance sets the history aside, so an animal that perseverates can have it while it mostly
    errs. A session therefore counts only if the animal's own choices beat chance, in it and in
    the `LUCK_SESSIONS` together.
    """
    needed = thresholds.stage_share * np.diff(animal.session_starts)
    side, chance = psychometrics.scored_side, psychometrics.chance
    edges = type_edges(thresholds, chance)
    level = np.sum([(trials * (performance >= edge)).sum(1) > needed for edge in edges], axis=0)
    earned = np.all([easy_accuracy(animal, side, n) > chance for n in (1, LUCK_SESSIONS)], axis=0)
    if psychometrics.by_trial:
        earned &= _beyond_luck(blocks(animal, psychometrics), len(earned))
    level = 1 + level * earned
    judged, run = judged_sessions(animal, thresholds), thresholds.stage_sessions
    ahead = np.pad(level[:, judged], ((0, 0), (0, run)), constant_values=1)
    kept_up = np.ones_like(level)
    kept_up[:, judged] = sliding_window_view(ahead, run, axis=1).min(2)[:, :-1]
    return np.maximum.accumulate(kept_up, axis=1)


def _beyond_luck(blocks: pd.DataFrame, sessions: int) -> NDArray[np.bool_]:
    """(sessions,) where no stimulus tells the correct side, as in a bandit.

    An animal that only keeps to one side is right or wrong for a whole block, so the unit is that.
    """
    if len(blocks) < LEAST_BLOCKS:
        return np.ones(sessions, bool)
    start, stop = (
        np.searchsorted(blocks["session"], np.arange(sessions) + ahead)
        for ahead in (0, LUCK_SESSIONS)
    )
    stop = np.maximum(stop, start + LUCK_BLOCKS).clip(max=len(blocks))
    start = np.minimum(start, stop - LUCK_BLOCKS).clip(0)
    lead, squares = (np.append(0, np.cumsum(blocks["lead"] ** power)) for power in (1, 2))
    return lead[stop] - lead[start] > LUCK_ERRORS * np.sqrt(squares[stop] - squares[start])
