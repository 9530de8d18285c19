import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import ioihsmm
from ioihsmm import InputError, InputWarning

pytestmark = pytest.mark.filterwarnings("ignore::ioihsmm.ConvergenceWarning")
CONFIG = {
    "data": {"columns": {"choice": "lick", "reward": "water"}, "choice": {"left": 0, "right": 1}},
    "regressors": {"use": ["stimulus", "choice_1", "bias", "light", "light:choice_1"]},
}


def sessions(biases, first=1, seed=0):
    """A session of 200 trials for each pair of biases. The light makes the animal alternate."""
    rng, n = np.random.default_rng(seed), 200 * len(biases)
    stimulus, light = (
        rng.choice([-1, -0.25, 0.25, 1], n),
        rng.choice(["off", "on"], n, p=[0.8, 0.2]),
    )
    drive, lick = 2 * stimulus + np.repeat(biases, 100) - rng.logistic(size=n), [1]
    for t in range(n):
        lick.append(int(drive[t] - 6 * (light[t] == "on") * (2 * lick[-1] - 1) > 0))
    table = pd.DataFrame({"session": first + np.arange(n) // 200, "stimulus": stimulus})
    return table.assign(light=light, lick=lick[1:], water=np.equal(lick[1:], stimulus > 0))


@pytest.fixture(scope="module")
def fitted():
    """Leftward for the first half of each session, and unbiased for the second."""
    return ioihsmm.fit(sessions([(-3, 0)] * 5), CONFIG, chains=4, sweeps=600, progress=False)


@pytest.fixture(scope="module")
def later():
    return sessions([(-3, 0), (4, 4)], first=6, seed=1)


@pytest.fixture(scope="module")
def predicted(fitted, later):
    return fitted.predict(later)


def test_known_states_are_recognised_and_a_new_one_is_learned(later, predicted):
    assert list(predicted) == ["session", "trial", "p_right", "p_state_1", "p_state_2", "p_other"]
    np.testing.assert_allclose(predicted.iloc[:, 3:].sum(axis=1), 1)
    assert predicted["p_state_1"][10:100].mean() > 0.7
    assert predicted["p_state_2"][130:200].mean() > 0.7
    assert predicted["p_other"][250:].mean() > 0.7
    true = expit(2 * later["stimulus"] + np.repeat([-3, 0, 4, 4], 100))
    assert (predicted["p_right"] - true)[later["light"] == "off"].abs().mean() < 0.1


def test_a_choice_changes_no_prediction_at_or_before_its_trial(fitted, later, predicted):
    changed = later.copy()
    changed.loc[230, ["lick", "water"]] = 1 - later["lick"][230], not later["water"][230]
    other = fitted.predict(changed)
    pd.testing.assert_frame_equal(other[:231], predicted[:231], check_exact=True)
    assert other["p_right"][231] != predicted["p_right"][231]


def test_sessions_that_are_not_later_are_refused_or_pointed_out(fitted):
    with pytest.raises(InputError, match="'5', which the fit has seen"):
        fitted.predict(sessions([(0, 0)] * 2, first=5))
    with pytest.warns(InputWarning, match="'0' is before the fitted '5'"):
        fitted.predict(sessions([(0, 0)], first=0)[:5])


def test_a_simulated_table_keeps_its_rows_and_codes(fitted, later):
    table = later.assign(trial=later.index).sample(frac=1, random_state=0)
    played = fitted.simulate(table, seed=1)
    kept = ["session", "stimulus", "light", "trial"]
    pd.testing.assert_frame_equal(played[kept], table[kept])
    assert set(played["choice"]) == {0, 1}
    assert played["choice"].equals(played["lick"])
    assert not played["lick"].equals(table["lick"])
    assert played["water"].equals((played["lick"] == (played["stimulus"] > 0)).rename("water"))
    pd.testing.assert_frame_equal(fitted.simulate(table.sort_index(), seed=1), played.sort_index())
    assert not fitted.simulate(table)["choice"].equals(fitted.simulate(table)["choice"])


def test_stimuli_alone_are_played_by_the_states_with_the_history_fed_back(fitted, tmp_path):
    design = sessions([(0, 0)] * 12, first=5, seed=2).drop(columns=["lick", "water"])
    played = fitted.simulate(design, seed=0)
    assert played["state"][:200].iloc[[30, 170]].tolist() == [1, 2]  # a fitted session's own
    rightward = played[played["light"] == "off"].groupby("state")["choice"].mean()
    assert rightward[1] < 0.2 < 0.35 < rightward[2] < 0.65
    repeated = played["choice"].eq(played["choice"].shift()).groupby(played["light"]).mean()
    assert repeated["on"] < 0.25 < 0.45 < repeated["off"]

    design.to_csv(tmp_path / "design.csv", index=False)
    from_file = fitted.simulate(tmp_path / "design.csv", seed=0)
    assert from_file["choice"].eq("right").equals(played["choice"].eq(1))


def test_simulated_weights_drift_from_session_to_session():
    table = pd.DataFrame({"session": 1, "stimulus": 0, "choice": np.resize(["left", "right"], 400)})
    config = {
        "regressors": {"use": "bias"},
        "model": {"labels": 1, "drift_variance": 0.09, "wander": False},
    }
    fitted = ioihsmm.fit(table, config, chains=1, sweeps=40, progress=False)
    design = pd.DataFrame({"session": np.repeat(np.arange(2, 32), 500), "stimulus": 0})
    share = fitted.simulate(design, seed=0)["choice"].eq("right").groupby(design["session"]).mean()
    assert np.log(share / (1 - share)).diff().std() == pytest.approx(0.33, abs=0.1)
