"""Filtered probabilities, and the export that holds them."""

from dataclasses import replace
from itertools import groupby, pairwise, product

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import nbinom

from ioihsmm.analysis.neural import predictor_table
from ioihsmm.analysis.neural.filter import filtered_probabilities
from ioihsmm.data.regressors import build_animal
from ioihsmm.model.draw import Draw
from ioihsmm.model.durations import duration_grid
from ioihsmm.model.simulate import trial_table
from ioihsmm.settings.load import load_settings

FEW_DRAWS = load_settings({"neural": {"filter_draws": 4}})


def with_trials(posterior, trials):
    animal = build_animal(posterior.animal.subject, trials, posterior.settings.regressors)
    return replace(posterior, animal=animal)


@pytest.mark.parametrize(("preset", "dwell"), [("paper", [0, 15, 170]), ("flexible", [0, 45, 81])])
def test_the_filter_matches_enumeration(small_fit, preset, dwell):
    choice, bias = np.array([1, -1, 0, 1, 1, -1]), np.array([-1.0, 0.5, 2.0])
    model = {"labels": 3, "preset": preset}
    settings = load_settings({"regressors": {"use": ["bias"]}, "model": model})
    popularity, dwell = np.array([0.2, 0.3, 0.5]), np.array(dwell)
    bounds, labels = np.array([0, 1, 3, 4, 6]), np.array([0, 1, 0, 2])
    draw = Draw(bounds, labels, bias[:, None, None], dwell, np.log(popularity), 2.0, 1.0, None)
    posterior = replace(
        small_fit,
        animal=build_animal("a", trial_table([6], 1.0, choice, 1.0), settings.regressors),
        settings=settings,
        samples=replace(small_fit.samples, draws=[[draw]]),
        probabilities=np.zeros((6, 3)),
        matches=np.array([[2, 0, 1]]),
    )

    first = np.array([2, 1, 1]) / 4
    following = (2 * popularity + [[0, 1, 1], [1, 0, 0], [0, 0, 0]]) * (1 - np.eye(3))
    following /= following.sum(axis=1, keepdims=True)
    grid = duration_grid(settings.model.durations)
    law = nbinom(grid.shape[dwell, None], grid.success[dwell, None])
    pmf, survival = law.pmf(np.arange(7) - 1), law.sf(np.arange(7) - 2)
    expected = np.zeros((6, 3))
    for t in range(6):
        for path in product(range(3), repeat=t + 1):
            runs = [(state, len(list(run))) for state, run in groupby(path)]
            weight = first[path[0]] * survival[runs[-1]]
            for run, (after, _) in pairwise(runs):
                weight *= pmf[run] * following[run[0], after]
            expected[t, path[-1]] += weight * expit(choice[:t] * bias[list(path[:-1])]).prod()
    expected /= expected.sum(axis=1, keepdims=True)
    assert filtered_probabilities(posterior, 1) == pytest.approx(expected[:, [2, 0, 1]], abs=1e-6)


def test_a_trials_own_choice_and_later_ones_do_not_count(each_fit):
    before = filtered_probabilities(each_fit, 4)
    trials = each_fit.animal.trials
    cut = int((before * (1 - before)).sum(axis=1)[trials["trial"] > 20].argmax())
    cut = trials.index[trials["trial"] > 20][cut]
    flipped = trials.assign(choice=trials["choice"].where(trials.index < cut, -trials["choice"]))
    after = filtered_probabilities(with_trials(each_fit, flipped), 4)
    assert np.array_equal(before[: cut + 1], after[: cut + 1])
    assert np.abs(before - after)[cut + 1 : cut + 10].max() > 0.01


def test_the_export_keeps_the_users_columns(each_fit):
    trials = each_fit.animal.trials
    own = {"onset": 1.7e9 + trials.index / 3, "state": "awake", "input_state": 7, "id": "007"}
    posterior = with_trials(each_fit, trials.assign(**own))
    smoothed, filtered = (predictor_table(posterior, FEW_DRAWS, filtered=f) for f in (False, True))

    shared = [*("subject", "session", "trial", "stimulus", "choice", "reward", "onset")]
    shared += ["input_input_state", "input_state", "id"]
    states = [*(f"p_state_{k + 1}" for k in range(each_fit.n_states)), "p_other"]
    assert list(smoothed) == list(filtered) == [*shared, "state", *states]
    pd.testing.assert_frame_equal(smoothed[shared], filtered[shared])
    assert np.array_equal(smoothed["onset"], own["onset"])
    assert set(smoothed["input_input_state"]) == {"awake"}
    assert np.array_equal(smoothed["choice"] == "right", trials["choice"] == 1)
    assert np.array_equal(smoothed["state"], each_fit.state)
    assert smoothed[states].to_numpy() == pytest.approx(each_fit.probabilities, abs=1e-8)
    pd.testing.assert_frame_equal(predictor_table(posterior, FEW_DRAWS), filtered)
    assert filtered[states].sum(axis=1).to_numpy() == pytest.approx(1)
    assert (filtered["state"] == smoothed["state"]).mean() > 0.7
    assert not np.allclose(filtered[states], smoothed[states], atol=0.05)


def test_draws_side_by_side_are_filtered_as_alone(small_fit, monkeypatch):
    together = filtered_probabilities(small_fit, 6)
    monkeypatch.setattr("ioihsmm.analysis.neural.filter.BATCH", 1)
    assert np.allclose(filtered_probabilities(small_fit, 6), together, rtol=0, atol=1e-12)
