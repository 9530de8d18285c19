"""Posterior predictive checks: choices simulated from a fit, history fed back, against the data."""

from collections.abc import Iterator
from itertools import cycle, islice

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..model.simulate import play_session
from ..posterior.partitions import spread
from ..posterior.posterior import Posterior
from ..posterior.psychometrics import stimulus_levels
from ..settings import Settings
from ..support.streams import stream


def check_predictions(posterior: Posterior, settings: Settings) -> pd.DataFrame:
    """A row per session and statistic: `accuracy`, `lag1_correlation`, and `p_right` by stimulus.

    `expected`, `low` and `high` are the mean and the central 95% of the simulations. `p_value`
    is corrected for the session's number of statistics, so one `flagged` row flags its session.
    """
    animal, options = posterior.animal, settings.validation.predictive
    rng = stream(settings.seed, animal.subject, "predictive")
    draws = spread(posterior.samples.pooled, options.replicates)
    draws = list(islice(cycle(draws), options.replicates))
    stimuli, rewards = animal.trials["stimulus"].to_numpy(), animal.trials["reward"].to_numpy()
    levels = stimulus_levels(stimuli)
    level = levels[np.searchsorted((levels[1:] + levels[:-1]) / 2, stimuli)]

    tables = []
    for session, name in enumerate(animal.sessions):
        start, stop = animal.session_starts[session : session + 2]
        weights = np.stack([d.in_session(animal.session_starts, session)[1] for d in draws], 1)
        choice, reward = play_session(animal, session, weights, posterior.settings.regressors, rng)
        choice = np.column_stack([animal.choice[start:stop], choice])
        correct = np.column_stack([rewards[start:stop], reward])
        if animal.names_correct_side:  # rewards may then be a matter of luck
            side = animal.correct_side[start:stop, None]
            correct = np.where(side == 0, np.nan, choice == side)
        statistics = _statistics(choice, correct, level[start:stop])
        tables.append(_judge(*zip(*statistics, strict=True)).assign(session=name))
    checks = pd.concat(tables, ignore_index=True)
    checks = checks.assign(subject=animal.subject, flagged=checks["p_value"] <= options.level)
    return checks[["subject", "session", *checks.columns.drop(["subject", "session"])]]


def _statistics(
    choice: NDArray[np.int8], correct: NDArray[np.float64], level: NDArray[np.float64]
) -> Iterator[tuple[str, float, int, NDArray[np.float64]]]:
    """Name, stimulus, trials and values (series,) of each statistic of (trials, series) choices."""
    responded = choice[:, 0] != 0
    scored = responded & ~np.isnan(correct[:, 0])
    yield "accuracy", np.nan, scored.sum(), _mean(correct[scored])

    pairs = responded[1:] & responded[:-1]
    earlier, later = choice[:-1][pairs], choice[1:][pairs]
    covariance = _mean(earlier * later) - _mean(earlier) * _mean(later)
    scale = np.sqrt((1 - _mean(earlier) ** 2) * (1 - _mean(later) ** 2))
    yield "lag1_correlation", np.nan, pairs.sum(), covariance / np.where(scale == 0, 1, scale)

    for stimulus in np.unique(level[responded]):
        shown = responded & (level == stimulus)
        yield "p_right", stimulus, shown.sum(), _mean(choice[shown] > 0)


def _mean(values: NDArray) -> NDArray[np.float64]:
    return values.mean(axis=0) if len(values) else np.full(values.shape[1], np.nan)


def _judge(names: tuple, stimuli: tuple, trials: tuple, series: tuple) -> pd.DataFrame:
    """Compare each statistic's first series, the data's, with the others.

    A p-value is the share of series whose most extreme statistic lies at least as far out, in
    standard deviations. One trial's worth is added to those, so that a lone lapse is no outlier.
    """
    values = np.array(series)
    scale = np.hypot(values.std(axis=1), 1 / np.maximum(trials, 1))
    distance = np.abs(values - values.mean(axis=1, keepdims=True)) / scale[:, None]
    p_value = (np.nan_to_num(distance).max(axis=0) >= distance[:, :1]).mean(axis=1)
    low, high = np.quantile(values[:, 1:], [0.025, 0.975], axis=1)
    return pd.DataFrame(
        {
            "statistic": names,
            "stimulus": stimuli,
            "trials": trials,
            "observed": values[:, 0],
            "expected": values[:, 1:].mean(axis=1),
            "low": low,
            "high": high,
            "p_value": np.where(np.isnan(values[:, 0]), np.nan, p_value),
        }
    )
