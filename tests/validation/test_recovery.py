from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from ioihsmm.model.simulate import Simulated
from ioihsmm.plots.recovery import plot_recovery
from ioihsmm.settings.load import load_settings
from ioihsmm.validation import recovery
from ioihsmm.validation.cases import WELL_SEPARATED, case_of, simulate_case
from ioihsmm.validation.recovery import match_states, recover_case, recover_replay

STATES = {**WELL_SEPARATED, "brief_states": 3, "nearly_equal": 2}


def sized(**options):
    return load_settings({"sampler": {"chains": 2}, "validation": {"recovery": options}})


@pytest.mark.parametrize("name", sized().validation.recovery.names)
def test_each_case_has_the_states_that_it_says(name):
    truth = simulate_case(name, sized(sessions=10, trials=100))
    assert set(truth.state) == set(range(1, STATES[case_of(name)] + 1))
    assert truth.animal.simulated
    gaps = [np.abs(a - b).sum() for a, b in combinations(truth.weights[:, 0], 2)]
    assert all((gap < 0.5) == (case_of(name) == "nearly_equal") for gap in gaps)


def test_states_are_matched_one_to_one_by_overlap():
    true, found = np.array([1, 1, 1, 2, 2, 2, 2]), np.array([3, 3, 3, 1, 1, 1, 2])
    assert match_states(true, found).tolist() == [1, 1, 1, 2, 2, 2, 0]


@pytest.mark.parametrize("preset", ["paper", "flexible"])
def test_well_separated_states_come_back(preset):
    """The median of three animals, since chains this short may leave one state in two."""
    size = {"sessions": 12, "trials": 600, "sweeps": 400}
    settings = load_settings({"model": {"preset": preset}, "validation": {"recovery": size}})
    found = [recover_case(f"five_states_{number}", settings) for number in (1, 2, 3)]
    scores, segments = (pd.concat(tables) for tables in zip(*found, strict=True))
    assert scores["adjusted_rand"].median() >= 0.95
    assert scores["found_states"].median() in (5, 6)
    coverage = np.average(scores["coverage"], weights=scores["weights"])
    assert coverage > 0.88
    assert segments.groupby(["subject", "source"])["trials"].sum().eq(7200).all()
    caption = plot_recovery(scores, segments, preset)[1]
    assert f"{coverage:.1%}" in caption and f"preset {preset}" in caption


@pytest.mark.parametrize("preset", ["paper", "flexible"])
def test_a_drifting_state_stays_one(preset):
    settings = load_settings(
        sized(sessions=8, trials=400, sweeps=300), {"model": {"preset": preset}}
    )
    row = recover_case("one_drifting_1", settings).scores.iloc[0]
    assert row["found_states"] == 1
    assert row["coverage"] > 0.8


def test_a_fit_that_is_off_by_a_known_amount_scores_so(small_fit, monkeypatch):
    shape = small_fit.weights.shape[1:]
    truth = Simulated(small_fit.animal, small_fit.state, np.zeros(shape), None)
    # Draws span ±1, and one of the six weights is 2 too high.
    draws = np.linspace(-1, 1, 41)[:, None, None, None] + np.zeros(shape) + [2, 0, 0, 0, 0, 0]
    monkeypatch.setattr(recovery, "simulate_case", lambda *_: truth)
    monkeypatch.setattr(recovery, "fit_blind", lambda *_: replace(small_fit, weights=draws))
    row = recover_case("five_states_1", sized()).scores.iloc[0]
    assert row[["adjusted_rand", "coverage", "weight_error"]].tolist() == pytest.approx(
        [1, 5 / 6, 2 / np.sqrt(6)]
    )


def test_a_replay_has_the_fits_states_and_regressors_and_new_choices(small_fit, monkeypatch):
    fit_blind, seen = recovery.fit_blind, []
    monkeypatch.setattr(recovery, "fit_blind", lambda a, *r: seen.append(a) or fit_blind(a, *r))
    settings = load_settings(sized(sweeps=100), {"regressors": {"use": ["bias"]}})
    scores, segments = recover_replay(small_fit, settings)
    truth = segments.query("source == 'truth'")
    np.testing.assert_array_equal(np.repeat(truth["state"], truth["trials"]), small_fit.state)
    assert seen[0].regressors == small_fit.animal.regressors
    pd.testing.assert_series_equal(seen[0].trials["stimulus"], small_fit.animal.trials["stimulus"])
    assert 0.55 < np.mean(seen[0].choice == small_fit.animal.choice) < 0.9
    assert "replay" in plot_recovery(scores, segments, "paper")[1]
