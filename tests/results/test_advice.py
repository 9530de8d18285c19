import numpy as np
import pytest
from results.made import posterior, runs, table

from ioihsmm.posterior.verdict import verdict

TABLE = table([400, 400])
ONE, FLICKER = np.zeros(800, int), np.arange(800) // 3 % 2


def remembering(lag, by_feedback):
    """An animal that mostly avoids, or stays with if it won, its choice of `lag` trials ago."""
    rng, right = np.random.default_rng(1), (TABLE["choice"] == "right").to_numpy(copy=True)
    frame = TABLE.assign(stimulus=TABLE["stimulus"].replace(0, 0.125))
    side = (frame["stimulus"] > 0).to_numpy()
    for trial in np.flatnonzero(rng.random(800) < 0.7):
        right[trial] = side[trial - lag] if by_feedback else not right[trial - lag]
    return frame.assign(choice=np.where(right, "right", "left"))


@pytest.mark.parametrize(
    ("lag", "by_feedback", "name"), [(1, False, "choice_1"), (2, True, "feedback_2")]
)
def test_brief_states_in_one_chain_name_the_missing_regressor(lag, by_feedback, name):
    found = posterior(remembering(lag, by_feedback), [[ONE], [FLICKER]]).diagnostics
    assert next(iter(found["missing_regressors"])) == name
    assert "under 10 trials" in found["advice"]["brief_states"]
    assert f"[right, left, history, bias, {name}" in found["advice"]["regressors"]


def test_no_regressor_is_invented_for_an_animal_without_memory():
    found = posterior(TABLE, [[FLICKER]] * 2).diagnostics
    assert found["missing_regressors"] == {}
    assert "model.durations.min_mean" in found["advice"]["brief_states"]


def test_an_unconverged_fit_says_where_and_what_to_try():
    chains = [[ONE], [runs((0, 500), (1, 300))]]
    found = posterior(remembering(1, False), chains, converged=False).diagnostics
    assert verdict(found).startswith("NOT converged after 2 chains of 1,250 sweeps (worst R-hat")
    assert "session 2 (hatched" in found["advice"]["convergence"]
    assert "sampler.max_sweeps" in found["advice"]["convergence"]
    assert "choice_1" in found["advice"]["regressors"]


def test_an_undefined_rhat_is_not_hidden_behind_good_ones():
    found = posterior(TABLE, [[ONE]] * 2).diagnostics
    found["quantities"]["states_over_10pct"]["rhat"] = None
    assert "R-hat undefined" in verdict(found)


def test_running_out_of_labels_names_the_setting():
    advice = posterior(TABLE, [[np.arange(800) // 58]] * 2).diagnostics["advice"]
    assert "Raise model.labels" in advice["labels"]


def test_a_session_without_a_response_is_named():
    frame = TABLE.assign(choice=TABLE["choice"].where(TABLE["session"] == 1))
    assert "in session 2:" in posterior(frame, [[ONE]] * 2).diagnostics["advice"]["no_response"]
