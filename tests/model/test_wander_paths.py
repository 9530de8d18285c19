"""What is added to the weights: its prior, and the several ways in which a draw gives it."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ioihsmm.model.prior import draw_prior
from ioihsmm.model.wander import N_SHAPES, Knots
from ioihsmm.model.weights import weight_prior
from ioihsmm.settings.model import ModelSettings

MODEL = ModelSettings(labels=3, durations={"min_mean": 10, "max_mean": 200})


@settings(max_examples=30, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from([1, 2, 47, 48, 49, 333, 7000]), min_size=1, max_size=4))
def test_it_is_centred_and_the_same_by_trial_session_and_piece(lengths):
    starts = np.cumsum([0, *lengths])
    draw = draw_prior(starts, ["stimulus", "bias"], MODEL, np.random.default_rng(0))
    means = np.add.reduceat(draw.added(starts), starts[:-1]) / np.c_[lengths]
    np.testing.assert_allclose(means, 0, atol=1e-4)

    in_force, labels = draw.trial_weights(starts), draw.trial_labels()
    by_session = [draw.in_session(starts, session)[1] for session in range(len(lengths))]
    np.testing.assert_allclose(np.vstack(by_session), in_force, atol=1e-4)
    edges, _, weights = draw.pieces(starts)
    sums = np.add.reduceat(in_force, edges[:-1])
    np.testing.assert_allclose(weights, sums / np.diff(edges)[:, None], atol=1e-4)
    own = in_force[: starts[1]][labels[: starts[1]] == labels[0]]
    np.testing.assert_allclose(draw.mean_weights(starts)[labels[0], 0], own.mean(0), atol=1e-4)


@pytest.mark.parametrize("trials", [100, 1000])
def test_its_sd_is_that_of_the_change_over_a_hundred_trials(trials):
    knots, rng = Knots([4800], [0]), np.random.default_rng(0)
    modes = knots.draw_modes(np.full(200, 0.5), trials, rng)
    values = knots.at_knots(modes, np.zeros((N_SHAPES, 200)))  # 48 trials apart
    assert np.std(values[2:] - values[:-2]) == pytest.approx(0.5, rel=0.2)


def test_the_last_trial_is_held_only_with_wander_and_a_stimulus():
    def held(regressors, **model):
        prior = weight_prior(ModelSettings(**model), regressors)
        return [
            name for name, own in zip(regressors, prior.drift_variance, strict=True) if own < 0.04
        ]

    usual = ["right", "left", "history", "choice_1", "feedback", "bias"]
    assert held(usual) == ["choice_1", "feedback"]
    assert held(usual, wander=False) == held(usual[2:]) == []
