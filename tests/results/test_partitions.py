from itertools import combinations

import numpy as np
import pytest
from results.made import draw
from scipy.stats import entropy

from ioihsmm.posterior.partitions import Partitions, adjusted_rand, spread

STARTS = np.array([0, 25, 60])


@pytest.fixture
def labellings():
    rng = np.random.default_rng(1)
    return [
        np.repeat(rng.integers(5, size=12), rng.multinomial(60, [1 / 12] * 12)) for _ in range(6)
    ]


def test_distances_are_the_variation_of_information_over_trials(labellings):
    def information(*labels):
        return entropy(np.unique(labels, axis=1, return_counts=True)[1])

    draws = [draw(labels, STARTS) for labels in labellings]
    expected = [
        [2 * information(a, b) - information(a) - information(b) for a in labellings]
        for b in labellings
    ]
    np.testing.assert_allclose(Partitions(draws).variation(draws), expected, atol=1e-12)


def test_split_pairs_are_those_that_only_one_partition_joins(labellings):
    joined = [labels[:, None] == labels for labels in labellings]
    draws = [draw(labels, STARTS) for labels in labellings]
    expected = [[(a != b).sum() / 2 for a in joined] for b in joined]
    np.testing.assert_array_equal(Partitions(draws).split_pairs(draws), expected)


def test_shares_count_trial_by_trial(labellings):
    groups = np.random.default_rng(2).integers(3, size=(len(labellings), 15))
    grouped = np.array([row[labels] for row, labels in zip(groups, labellings, strict=True)])
    shares = Partitions([draw(labels, STARTS) for labels in labellings]).shares(groups, 3)
    np.testing.assert_allclose(shares, np.eye(3)[grouped].mean(0))


def test_adjusted_rand_follows_from_counting_pairs(labellings):
    a, b = (np.array([x == y for x, y in combinations(labels, 2)]) for labels in labellings[:2])
    chance = a.sum() * b.mean()
    expected = ((a & b).sum() - chance) / ((a.sum() + b.sum()) / 2 - chance)
    assert adjusted_rand(*labellings[:2]) == pytest.approx(expected)
    assert adjusted_rand([3, 3, 3], [1, 1, 1]) == 1


def test_spread_is_even_and_never_repeats():
    assert spread(range(10), 5) == [1, 3, 5, 7, 9]
    assert spread(range(3), 5) == [0, 1, 2]
