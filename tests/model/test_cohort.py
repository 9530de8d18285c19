import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from ioihsmm.model.cohort import simulate_cohort, simulate_mouse
from ioihsmm.settings.load import load_settings


def cohort_settings(seed=0, **sizes):
    return load_settings({"seed": seed, "data": {"simulation": sizes}})


def test_a_mouse_depends_only_on_the_seed_and_its_name():
    small = {"sessions": 3, "trials": 60}
    cohort = simulate_cohort(cohort_settings(animals=3, **small))
    assert [animal.subject for animal in cohort] == ["sim_01", "sim_02", "sim_03"]
    assert all(animal.simulated for animal in cohort)
    other = load_settings(cohort_settings(animals=200, **small), {"regressors": {"use": ["bias"]}})
    alone = simulate_mouse("sim_03", other).animal
    pd.testing.assert_frame_equal(alone.trials, cohort[2].trials)
    assert alone.regressors == ("bias",)
    assert not alone.trials.equals(cohort[1].trials)
    reseeded = simulate_mouse("sim_03", cohort_settings(seed=1, **small)).animal
    assert not alone.trials.equals(reseeded.trials)


@pytest.mark.parametrize("learns", [True, False])
def test_only_learners_end_well_and_reach_zero_contrast(learns):
    for animal in simulate_cohort(cohort_settings(animals=2, non_learners=float(not learns))):
        easy = animal.trials[animal.trials["stimulus"].abs() >= 0.5]
        accuracy = easy.groupby("session", sort=False)["reward"].mean()
        assert accuracy.iloc[0] < 0.6
        assert (accuracy.iloc[-1] > 0.8) == learns
        assert (animal.trials["stimulus"] == 0).any() == learns


def test_the_choices_follow_the_truth():
    mouse = simulate_mouse(
        "sim_02", load_settings({"regressors": {"use": ["right", "left", "history", "bias"]}})
    )
    assert np.ptp(mouse.trial_weights[:100], axis=0).min() > 0
    animal, responded = mouse.animal, mouse.animal.choice != 0
    x = animal.x[responded]
    p = expit(np.vecdot(x, mouse.trial_weights[responded]))
    score = ((animal.choice[responded] > 0) - p) @ x
    assert (np.abs(score) < 3.5 * np.sqrt((p * (1 - p)) @ x**2)).all()


def test_the_smallest_cohort_has_trials():
    for animal in simulate_cohort(cohort_settings(animals=20, sessions=1, trials=10)):
        assert np.diff(animal.session_starts).min() >= 1


def test_a_drug_study_plants_its_effects_on_drug_days_alone():
    size = {"sessions": 6, "trials": 100, "wander": False}
    drug = {"every": 2, "lapses": 0.25, "bias": 1.5}
    plain, study = (
        simulate_mouse("m", cohort_settings(**size, **more))
        for more in ({}, {"drug": drug, "reaction_times": True})
    )
    trials = study.animal.trials.assign(drugged=study.state == study.state.max())
    days = trials.groupby("session", sort=False).agg({"drug": "first", "drugged": "mean"})
    on = (days["drug"] == "drug").to_numpy()
    assert (on[1:] != on[:-1]).all()
    assert days["drugged"].to_numpy() == pytest.approx(0.25 * on, abs=0.01)
    assert (study.weights - plain.weights[0])[0, :, 3] == pytest.approx(1.5 * on)
    medians = trials.groupby("drugged")["reaction_time"].median()
    assert medians[True] > 1.2 * medians[False]
