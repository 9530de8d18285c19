"""Types of states by their performance, and the stages of learning that follow from them."""

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ..data.animal import Animal
from ..settings.analysis import AnalysisSettings
from .psychometrics import Psychometrics

LUCK_SESSIONS = 3
"""A session is told from a lucky one by so many, itself and those after it."""
LUCK_BLOCKS = 40
"""In a task with blocks, by at least so many of these."""
LUCK_ERRORS = 3
"""Standard errors by which the choices must beat chance there."""
LEAST_BLOCKS = 20
"""With fewer in all its training, even a good animal could not, and luck is not judged."""


def type_of(performance: NDArray, thresholds: AnalysisSettings) -> NDArray[np.int64]:
    """1 (flat), 2 (one-sided) or 3 (good); 0 for NaN."""
    edges = [thresholds.type_2_performance, thresholds.type_3_performance]
    return np.where(np.isnan(performance), 0, 1 + np.digitize(performance, edges))


def judged_sessions(animal: Animal, thresholds: AnalysisSettings) -> NDArray[np.bool_]:
    """(sessions,) those with enough responses: the states of the others are mostly prior."""
    return np.bincount(animal.session_index, animal.choice != 0) >= thresholds.min_responses


def easy_accuracy(animal: Animal, side: NDArray, sessions: int = 1) -> NDArray[np.float64]:
    """(sessions,) the share of choices of the correct `side` (trials,), where that is not 0.

    It is over so many `sessions`, starting with each.
    """
    correct, scored = (
        np.convolve(np.bincount(animal.session_index, counted), np.ones(sessions))[sessions - 1 :]
        for counted in (side * animal.choice > 0, side != 0)
    )
    return correct / np.where(scored, scored, np.nan)


def blocks(animal: Animal, side: NDArray) -> pd.DataFrame:
    """A row per run of one correct `side`: its `session`, and its `lead` of hits over errors."""
    scored = side != 0
    session, side = animal.session_index[scored], side[scored]
    first = np.flatnonzero(np.diff(side, prepend=0) | np.diff(session, prepend=-1))
    lead = np.add.reduceat(side * animal.choice[scored], first, dtype=float)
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
    edges = thresholds.type_2_performance, thresholds.type_3_performance
    level = np.sum([(trials * (performance >= edge)).sum(1) > needed for edge in edges], axis=0)
    side = psychometrics.scored_side
    earned = (easy_accuracy(animal, side) > 0.5) & (
        easy_accuracy(animal, side, LUCK_SESSIONS) > 0.5
    )
    if psychometrics.by_trial:
        earned &= _beyond_luck(blocks(animal, side), len(earned))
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
