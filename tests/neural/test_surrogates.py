"""Surrogate state sequences."""

import numpy as np
import pytest

from ioihsmm.analysis.neural import surrogate_states
from ioihsmm.analysis.neural.surrogates import simulate_surrogates
from ioihsmm.errors import InputError
from ioihsmm.settings.load import load_settings
from ioihsmm.settings.model import ModelSettings


def simulate(sessions, count=200):
    starts = np.cumsum([0, *map(len, sessions)])
    rng = np.random.default_rng(0)
    drawn = simulate_surrogates(np.concatenate(sessions), starts, ModelSettings(), 0.05, count, rng)
    return np.split(drawn, starts[1:-1], axis=1)


@pytest.mark.parametrize("mean", [30, 120])
def test_durations_and_order_are_the_animals_own(mean):
    lengths = np.random.default_rng(1).negative_binomial(5, 5 / (5 + mean), 40) + 1
    surrogates = np.vstack(simulate([np.repeat([2, 1], [n, 600 - n]) for n in lengths], 20))
    opening = (surrogates != surrogates[:, :1]).argmax(axis=1)[surrogates[:, 0] == 2]
    assert len(opening) > 0.95 * len(surrogates)
    assert 1 < opening.mean() / lengths.mean() < 1.25  # the shortest ones are rejected
    assert 1 < opening.std() / lengths.std() < 1.6  # never tighter than the real ones


def test_each_session_visits_the_states_that_it_did_for_half_as_long_or_more():
    sessions = [[1] * 50, [1] * 30 + [2] * 40, [3], [2] * 20 + [4] * 25 + [3] * 30, [4, 1]]
    for real, surrogates in zip(sessions, simulate(sessions), strict=True):
        assert {frozenset(row) for row in surrogates.tolist()} == {frozenset(real)}
        assert all((surrogates == k).sum(axis=1).min() >= real.count(k) / 2 for k in set(real))


def test_a_session_that_the_durations_cannot_produce_stands_for_itself():
    *_, last = simulate([np.repeat([1, 2, 3], 300)] * 30 + [[1, 2, 3]], 5)
    assert last.tolist() == [[1, 2, 3]] * 5


def test_the_seed_fixes_them(each_fit):
    settings = [load_settings({"seed": seed, "neural": {"surrogates": 19}}) for seed in (1, 1, 2)]
    first, again, other = (surrogate_states(each_fit, each) for each in settings)
    assert first.shape == (19, len(each_fit.state))
    assert np.array_equal(first, again) and not np.array_equal(first, other)
    with pytest.raises(InputError, match="at least one"):
        surrogate_states(each_fit, settings[0], 0)
