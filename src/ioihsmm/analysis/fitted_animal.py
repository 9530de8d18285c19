"""One fitted animal, as the analyses of a population see it."""

from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ..posterior.posterior import Posterior
from ..posterior.rates import are_cued_options
from ..posterior.stages import against_chance, judged_sessions, type_of
from ..posterior.usage import Usage, rethresholded
from ..settings import Settings
from ..settings.analysis import AnalysisSettings
from ..support.streams import stream
from .intervals import summaries
from .luck import lucky_performance

KEPT_DRAWS = 100
GO_NOGO = "go/no-go"
"""That task's name in `subjects.csv`."""
SESSIONS, TRIALS = "sessions", "trials a session"
"""The amounts of data that can change a measure although the animal is the same."""


class FittedAnimal:
    """Only the thresholds come from `settings`: the weights mean what they meant in the fit.

    Attributes:
        judged: (sessions,) those with enough responses. The states of the others are mostly prior.
        late: (sessions,) the last few that are judged.
        no_performance: Why performance, types and stages are undefined in this task; or None.
    """

    def __init__(self, posterior: Posterior, settings: Settings) -> None:
        self.posterior, self.animal, self.limits = posterior, posterior.animal, settings.analysis
        self.settings = rethresholded(posterior, settings)
        self.usage = Usage(self.animal, posterior.samples.pooled, self.settings)
        self.judged = judged_sessions(self.animal, self.limits)
        from_end = np.cumsum(self.judged[::-1])[::-1]
        self.late = self.judged & (from_end <= self.limits.late_sessions)
        self.no_performance = self.usage.psychometrics.no_performance

    @cached_property
    def position(self) -> NDArray[np.float64]:
        """(trials,) the share of its session that has passed before each trial."""
        starts, session = self.animal.session_starts, self.animal.session_index
        return (np.arange(len(session)) - starts[session]) / np.diff(starts)[session]

    @cached_property
    def lucky_performance(self) -> str | None:
        """Why the performance of two sessions or states could differ by luck alone; or None."""
        return lucky_performance(self.animal, self.usage.psychometrics)

    @cached_property
    def scored_kinds(self) -> NDArray[np.float64]:
        """(trials,) NaN where performance is not scored; else the kinds that count alike in it.

        They are the correct responses, so that a liking for the commonest is no skill. Options
        without a cue are not correct by turns, and an error may not name the right one.
        """
        animal, side = self.animal, self.usage.psychometrics.scored_side
        pooled = animal.task.options and not are_cued_options(animal, side)
        return np.where(side, 1 if pooled else side, np.nan)

    def types(self, performance: NDArray) -> NDArray[np.int64]:
        """`type_of` each, against the chance level of this animal's task."""
        return type_of(performance, self.limits, self.usage.psychometrics.chance)

    def share(self, hit: NDArray, kinds: NDArray, sessions: NDArray) -> NDArray[np.float64]:
        """(draws,) the share of responses in `sessions` that `hit`, from the choices alone.

        Each of the `kinds` of trial (trials,), but for NaN, counts alike. The draws scatter around
        the observed share by its binomial error.
        """
        counted = sessions[self.animal.session_index] & (self.animal.choice != 0)
        cells = pd.Series(hit[counted], dtype=float).groupby(kinds[counted]).agg(["sum", "size"])
        hits, sizes = cells.to_numpy().T
        if not len(sizes):
            return np.full(KEPT_DRAWS, np.nan)
        rng = stream(0, "share")
        draws = rng.beta(hits + 0.5, sizes - hits + 0.5, (4 * KEPT_DRAWS, len(sizes))).mean(1)
        return draws - draws.mean() + np.mean(hits / sizes)


def at_chance(limits: AnalysisSettings, chance: float) -> AnalysisSettings:
    """With the thresholds of performance as `against_chance` moves them, rounded for the reader."""

    def moved(threshold: float) -> float:
        return threshold if chance == 0.5 else round(against_chance(threshold, chance), 3)

    types = {n: moved(getattr(limits, n)) for n in ("type_2_performance", "type_3_performance")}
    criterion = limits.criterion.model_copy(update={"accuracy": moved(limits.criterion.accuracy)})
    return limits.model_copy(update=types | {"criterion": criterion})


def measure(
    name: str,
    draws: ArrayLike,
    finding: str | None,
    amounts: tuple[str, ...] = (SESSIONS, TRIALS),
    censored: ArrayLike | None = None,
) -> dict:
    """An animal's row of `measures`, from the draws of a number or from the number itself.

    Args:
        finding: The one whose verdict it carries; None if it rests on no fit.
        amounts: Those amounts of data that alone would change it.
        censored: For a time, in which draws training ended first.
    """
    draws = np.atleast_1d(np.asarray(draws, float))
    row: dict = {"measure": name}
    row |= {key: value[0] for key, value in summaries({"value": draws[:, None]}).items()}
    row |= {"censored": False, "finding": finding, "_doubt": draws.var(), "_amounts": amounts}
    if censored is not None:
        ended, kept = np.atleast_1d(censored), np.arange(KEPT_DRAWS) * len(draws) // KEPT_DRAWS
        row |= {"censored": ended.mean() > 0.5, "_draws": draws[kept], "_censored": ended[kept]}
    return row
