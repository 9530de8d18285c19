import numpy as np
import pytest
from psytrack.getMAP import getMAP
from scipy.special import expit, log_expit

from ioihsmm.validation.rivals.psytrack import INITIAL_SD, RandomWalk

STEPS = np.array([[0.08, 0.02, 0.04], [0.3, 0.9, 0.5]])


def simulate(sessions, trials, steps=STEPS):
    rng = np.random.default_rng(0)
    starts = np.arange(sessions + 1) * trials
    x = np.column_stack([rng.normal(size=(starts[-1], 2)), np.ones(starts[-1])])
    sd = np.where((np.arange(len(x)) % trials == 0)[:, None], steps[1], steps[0])
    p = expit(np.vecdot(x, rng.normal(0, sd).cumsum(axis=0)))
    return RandomWalk(x, np.where(rng.random(len(x)) < p, 1, -1).astype(np.int8), starts)


def package_fit(walk, steps):
    """The package's weights and evidence. It wants unseen trials removed, and their gaps listed."""
    seen = np.flatnonzero(walk.choice)
    data = {
        "y": (walk.choice[seen] > 0) + 1,
        "inputs": {"x": walk.x[seen]},
        "dayLength": np.diff(np.searchsorted(seen, walk.session_starts)),
        "missing_trials": np.diff(seen, prepend=seen[0] - 1) - 1,
    }
    hyper = {"sigInit": INITIAL_SD, "sigma": steps[0], "sigDay": steps[-1]}
    weights, _, evidence, _ = getMAP(data, hyper, {"x": walk.x.shape[1]})
    return weights.T, evidence


@pytest.mark.parametrize("steps", [STEPS, STEPS[:1]])
def test_weights_and_evidence_are_the_packages(steps):
    walk = simulate(4, 150)
    expected_weights, expected_evidence = package_fit(walk, steps)
    weights = walk.weights(steps)
    np.testing.assert_allclose(weights, expected_weights, atol=1e-3)
    assert walk.evidence(steps, weights)[0] == pytest.approx(expected_evidence, abs=1e-2)


def test_the_held_out_score_is_within_a_thousandth_of_the_packages():
    full = simulate(4, 151)
    ours, theirs = np.empty((2, len(full.x)))
    for fold in range(10):
        held_out = np.arange(len(full.x)) % 10 == fold
        walk = RandomWalk(full.x, full.choice * ~held_out, full.session_starts)
        ours[held_out] = np.vecdot(full.x, walk.weights(STEPS))[held_out]
        # The package predicts from the weights of the training trial before.
        before = (np.cumsum(~held_out) - 1).clip(0)
        theirs[held_out] = np.vecdot(full.x, package_fit(walk, STEPS)[0][before])[held_out]
    assert log_expit(full.choice * ours).mean() == pytest.approx(
        log_expit(full.choice * theirs).mean(), abs=0.001
    )


@pytest.mark.parametrize("steps", [STEPS, STEPS[:1], STEPS * [[0.01], [1]]])
def test_the_gradient_matches_finite_differences(steps):
    walk = simulate(3, 100)
    walk.choice[::7] = 0

    def evidence(steps):
        return walk.evidence(steps, walk.weights(steps, start=walk.weights(steps)))

    for index in np.ndindex(steps.shape):
        nudge = np.ones_like(steps)
        nudge[index] = np.exp(0.01)
        slope = (evidence(steps * nudge)[0] - evidence(steps / nudge)[0]) / 0.02
        assert evidence(steps)[1][index] == pytest.approx(slope, abs=1e-3)


def test_drifting_jumping_and_constant_weights_are_told_apart():
    true = np.array([[0.03, 1e-3, 1e-3], [0.03, 0.8, 1e-3]])
    walk = simulate(15, 400, true)
    steps, weights = walk.fit()
    assert walk.evidence(steps, weights)[0] > walk.evidence(true, walk.weights(true))[0]
    assert 0.015 < steps[0, 0] < 0.06
    assert 0.4 < steps[1, 1] < 1.6
    assert steps[0, 2] < 0.01


@pytest.mark.parametrize("choice", [[1] * 60, [1, -1], [0] * 59 + [1], [1] * 30 + [-1] * 30])
def test_degenerate_animals_get_finite_weights(choice):
    n = len(choice)
    x = np.column_stack([np.zeros(n), np.ones(n), np.ones(n), np.linspace(0, 3000, n)])
    _, weights = RandomWalk(x, np.array(choice, np.int8), np.array([0, n])).fit()
    assert np.sign(x[-1] @ weights[-1]) == choice[-1]
