import numpy as np
import pytest

from ioihsmm.plots.planning import plot_plan
from ioihsmm.settings.load import load_settings
from ioihsmm.validation.planning import plan_study, separation, simulate_change


def planned(**plan):
    design = {"sessions": 6, "trials": 100, "stimuli": [-1, 0.25, 1], **plan}
    return load_settings({"sampler": {"chains": 1}, "validation": {"planning": design}})


@pytest.mark.parametrize(
    ("change", "jump"), [("bias", [0, 0, 0, 2]), ("sensitivity", [2, -2, 0, 0])]
)
def test_the_animal_has_the_users_design_and_one_change(change, jump):
    truth = simulate_change(2, 0, planned(change=change))
    assert truth.animal.session_starts.tolist() == list(range(0, 601, 100))
    assert set(truth.animal.trials["stimulus"]) == {-1, 0.25, 1}
    assert np.count_nonzero(np.diff(truth.state)) == 1
    steps = np.diff(truth.trial_weights, axis=0)
    np.testing.assert_allclose(steps[np.diff(truth.state) != 0], [jump], atol=0.05)
    assert 0 < np.abs(steps[:99]).max() < 0.05  # it wanders


@pytest.mark.parametrize(
    ("states", "share"), [("11112222", 1), ("12123434", 1), ("11111222", 0.75), ("11111111", 0)]
)
def test_a_change_is_found_where_the_states_part(states, share):
    assert separation(np.repeat([1, 2], 4), np.array(list(states), int)) == share


def test_a_large_change_is_detectable_and_a_tiny_one_is_not():
    table = plan_study(planned(sizes=[4, 0.1], replicates=4, sweeps=200, power=0.75))
    assert table["size"].tolist() == [0, 0.1, 4]
    assert table["detectable"].tolist() == [False, False, True]
    assert table["power"].between(table["low"], table["high"]).all()
    assert "is 4 log-odds" in plot_plan(table, "paper")[1]
    assert "try larger sizes" in plot_plan(table.iloc[:2], "paper")[1]


def test_planning_follows_the_preset():
    settings = planned(sizes=[4], replicates=2, sweeps=60)
    paper = plan_study(load_settings(settings, {"model": {"preset": "paper"}}))
    assert paper["power"].tolist() == [0, 1]
    assert not paper["adjusted_rand"].equals(plan_study(settings)["adjusted_rand"])
