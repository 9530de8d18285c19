"""The grid of durations against SciPy, and against the continuous prior."""

import numpy as np
import pytest
from scipy.stats import nbinom

from ioihsmm.model.durations import duration_grid
from ioihsmm.settings.model import DurationSettings, ModelSettings

PUBLISHED = ModelSettings(preset="paper", durations={"min_mean": 0}).durations


def test_a_censored_segment_takes_the_probability_of_lasting_that_long():
    grid, durations = duration_grid(PUBLISHED), np.array([[1], [2], [3], [40], [700]])
    table = grid.log_survival(700)
    expected = nbinom.sf(durations - 2, grid.shape, grid.success)
    known = expected > 1e-250
    assert table[durations[:, 0]][known] == pytest.approx(np.log(expected[known]), 1e-5, 1e-6)
    assert not known.all() and np.isfinite(table).all() and np.diff(table, axis=0).max() < 1e-6


def test_the_table_does_not_depend_on_the_longest_session():
    grid = duration_grid(PUBLISHED)
    assert np.allclose(grid.log_survival(900), grid.log_survival(3000)[:901], 1e-5, 1e-6)


@pytest.mark.parametrize("mean", [10, 100, 1000])
def test_the_grid_has_the_published_prior(mean):
    grid, shapes = duration_grid(PUBLISHED), np.arange(5, 705)
    mass = np.exp(grid.log_prior)
    assert mass[grid.mean <= mean].sum() == pytest.approx(np.mean(mean / (mean + shapes)), abs=0.02)


@pytest.mark.parametrize("family", ["negative_binomial", "geometric"])
def test_a_floor_removes_brief_means_and_leaves_a_distribution(family):
    grid = duration_grid(DurationSettings(family=family, min_mean=20))
    assert 20 <= 1 + grid.mean.min() < 22
    assert np.exp(grid.log_prior).sum() == pytest.approx(1)
