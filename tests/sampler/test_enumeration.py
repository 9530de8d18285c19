"""Long-run frequencies against the enumerated posterior: each move alone, and the whole sweep."""

from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
import pytest
from oracle.chains import TOLERANCE, only, standard_scores, sweeper_at, visits
from oracle.enumeration import canonical, enumerate_posterior, runs

from ioihsmm.model.prior import draw_prior
from ioihsmm.sampler.plan import Plan
from ioihsmm.settings.model import ModelSettings

# Strong drift, short durations and few cuts, or their terms would hardly matter in so few trials.
MODEL = ModelSettings(
    labels=3,
    concentration_shape=4,
    concentration_rate=2,
    initial_variance=6,
    drift_variance=2,
    max_gap=1,
    durations={"min_shape": 1, "max_shape": 2, "min_mean": 0},
)
X = np.array([[1.5, 2, 1, 2, 1.5, 2, 1, 2]]).T
CHOICE = np.array([1, 1, 0, -1, -1, -1, 1, 1])
STARTS = np.array([0, 5, 6, 8])
START = (0, 1, 1, 0, 0, 2, 1, 2)
CUTS = 1.5


def boundaries(sequence):
    return [[length for _, length in session] for session in runs(sequence, STARTS)]


def patterns(sequence):
    return [canonical(part) for part in np.split(np.array(sequence), STARTS[1:-1])]


def order(sequence):
    return [[label for label, _ in session] for session in runs(sequence, STARTS)]


def nothing(sequence):
    return None


# Each move, and what it cannot change.
MOVES = {
    "relabel": (only(relabels=4), boundaries),
    "swap": (only(swaps=4), patterns),
    "role": (only(roles=8), boundaries),
    "split": (only(splits=12), nothing),
    "shift": (only(shifts=6), order),
    "joint": (only(joint_splits=30, relabels=1, window=2), nothing),  # alone it misses some
    "session": (only(cuts=CUTS), nothing),
    "boundary": (only(window=2), order),
    "sweep": (replace(Plan(), relabels=2, swaps=2, roles=2, splits=2, cuts=CUTS), nothing),
}
posterior = cache(lambda model: enumerate_posterior(X, CHOICE, STARTS, model))


@cache
def features(sequence):
    """Which pairs of trials share a state, and how many states and segments there are."""
    segments = sum(map(len, order(sequence)))
    return [
        *(a == b for a, b in combinations(sequence, 2)),
        *(max(sequence) == k for k in range(3)),
        *(segments == n for n in range(3, 9)),
        segments,
    ]


def compare(model, plan, invariant, draws=20_000):
    rng = np.random.default_rng(0)
    segments = [run for session in runs(START, STARTS) for run in session]
    start = replace(
        draw_prior(STARTS, 1, model, rng),
        bounds=np.cumsum([0, *(length for _, length in segments)]),
        labels=np.array([label for label, _ in segments]),
        weights=np.zeros((3, 3, 1)),
    )
    sweeper = sweeper_at(start, X, CHOICE, STARTS, model, plan, rng)
    sweeper.run(0, 200)
    seen = [canonical(draw.trial_labels().tolist()) for draw in visits(sweeper, draws)]

    reachable = {s: p for s, p in posterior(model).items() if invariant(s) == invariant(START)}
    exact = np.array(list(reachable.values())) / sum(reachable.values())
    expected = exact @ np.array([features(sequence) for sequence in reachable])
    assert set(seen) <= set(reachable)
    assert standard_scores([features(s) for s in seen], expected).max() < TOLERANCE
    index = {sequence: i for i, sequence in enumerate(reachable)}
    frequency = np.bincount([index[s] for s in seen], minlength=len(exact)) / draws
    assert np.abs(frequency - exact).sum() / 2 < 0.1


@pytest.mark.parametrize("move", MOVES)
def test_frequencies_match_the_posterior(move):
    compare(MODEL, *MOVES[move])


def test_frequencies_match_with_inferred_drift():
    inferred = MODEL.model_copy(update={"infer_drift": True, "drift_spread": 0.8})
    compare(inferred, *MOVES["sweep"])
