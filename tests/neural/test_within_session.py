"""The within-session test: its arithmetic, its level and its power."""

import numpy as np
import pandas as pd
import pytest

from ioihsmm.analysis.neural.covariates import covariates_of
from ioihsmm.analysis.neural.segments import Sequences
from ioihsmm.analysis.neural.surrogates import simulate_surrogates
from ioihsmm.analysis.neural.within_session import WithinSessionTest
from ioihsmm.model.cohort import simulate_mouse
from ioihsmm.settings.load import load_settings
from ioihsmm.settings.model import ModelSettings

STATE = np.repeat([1, 1, 2, 2, 3, 2, 4, 5], [40, 30, 50, 20, 30, 20, 25, 35])
STARTS = np.array([0, 40, 120, 190, 250])
SESSION = np.repeat(np.arange(4), np.diff(STARTS))
SIZE = {"data": {"simulation": {"sessions": 12, "trials": 250, "non_learners": 0}}}


def prepared(state, starts, count=99, recorded=None, covariates=None, alpha=0.05):
    rng = np.random.default_rng(0)
    surrogates = simulate_surrogates(state, starts, ModelSettings(), alpha, count, rng)
    recorded = np.ones(len(state), bool) if recorded is None else recorded
    covariates = np.empty((len(state), 0)) if covariates is None else covariates
    return WithinSessionTest(Sequences(state, surrogates, starts), recorded, covariates), surrogates


def rejected(test, signals):
    return np.mean([test(signal)[0]["p"] <= 0.05 for signal in signals])


@pytest.fixture(scope="module")
def mice():
    cohort = (simulate_mouse(f"sim_{number}", load_settings(SIZE)) for number in range(12))
    return [mouse for mouse in cohort if np.diff(mouse.state)[within(mouse.animal)].any()]


def within(animal):
    return np.diff(animal.session_index) == 0


def test_it_is_least_squares_with_a_term_for_each_session():
    rng = np.random.default_rng(1)
    covariates = rng.normal(size=(250, 2)) + STATE[:, None]
    signal = 1e3 + rng.normal(size=250) + 0.2 * STATE + covariates[:, 0] + 5 * SESSION
    recorded = rng.random(250) < 0.8
    test, surrogates = prepared(STATE, STARTS, 19, recorded, covariates)
    row, differences = test(np.where(recorded, signal, np.nan))

    used = recorded & (SESSION > 0)

    def regression(state):
        design = np.column_stack([np.eye(5)[state - 1], np.eye(4)[SESSION], covariates])[used]
        weights = np.linalg.lstsq(design, signal[used])[0]
        return weights, np.sum((signal[used] - design @ weights) ** 2)

    base = regression(np.ones(250, int))[1]
    observed, *null = (1 - regression(state)[1] / base for state in [STATE, *surrogates])
    assert row == pytest.approx(
        {"trials": recorded.sum(), "sessions": 4, "switching_sessions": 3, "surrogates": 19}
        | {"r_squared": observed, "null_median": np.median(null)}
        | {"null_95": np.quantile(null, 0.95), "p": (1 + np.sum(null >= observed)) / 20}
    )
    weights = regression(STATE)[0]
    sd = np.std(signal[used] - pd.Series(signal[used]).groupby(SESSION[used]).transform("mean"))
    assert [(pair["state"], pair["reference"]) for pair in differences] == [(2, 1), (3, 2), (5, 4)]
    for pair in differences:
        expected = weights[pair["state"] - 1] - weights[pair["reference"] - 1]
        assert (pair["difference"], pair["difference_in_sd"] * sd) == pytest.approx([expected] * 2)


@pytest.mark.parametrize(
    ("signal", "covariate", "reason"),
    [
        (np.where(STATE == 2, np.arange(250), np.nan), SESSION, "the state never changes"),
        (0.1 * SESSION + 0.7, SESSION, "the signal is constant"),
        (np.arange(250) / 7, np.arange(250), "the covariates explain all"),
        (np.where(SESSION == 1, np.arange(250), np.nan), STATE, "cannot be told from the states"),
    ],
)
def test_what_cannot_be_tested_gets_a_reason(signal, covariate, reason):
    row, differences = prepared(STATE, STARTS, 19, ~np.isnan(signal), covariate[:, None])[0](signal)
    assert reason in row["reason"] and "p" not in row and not differences


def test_a_difference_that_a_covariate_mimics_is_left_empty():
    test, _ = prepared(STATE, STARTS, 19, covariates=(STATE == 5)[:, None])
    _, differences = test(np.random.default_rng(2).normal(size=250))
    assert [np.isnan(pair["difference"]) for pair in differences] == [False, False, True]


@pytest.mark.parametrize("preset", ["paper", "flexible"])
def test_drift_is_not_taken_for_states_and_states_are_found(mice, preset):
    model = ModelSettings(preset=preset)
    alpha = model.concentration_shape / model.concentration_rate
    rng, false, found = np.random.default_rng(3), [], []
    for mouse in mice:
        covariates = covariates_of(mouse.animal, load_settings().neural.covariates)
        test, _ = prepared(mouse.state, mouse.animal.session_starts, 99, None, covariates, alpha)
        walks, noise = rng.normal(size=(2, 100, len(mouse.state)))
        false.append(rejected(test, walks.cumsum(axis=1)))
        found.append(rejected(test, mouse.state + (noise + 0.03 * walks.cumsum(axis=1))[:20]))
    assert len(mice) >= 10
    assert np.mean(false) < 0.06
    assert np.mean(found) > 0.9


def test_a_signal_of_reward_is_not_taken_for_one_of_states(mice):
    rng, rates = np.random.default_rng(4), []
    for mouse in mice:
        animal = mouse.animal
        signals = animal.trials["reward"].to_numpy() + rng.normal(0, 0.3, (20, len(mouse.state)))
        for names in [load_settings().neural.covariates, ()]:
            covariates = covariates_of(animal, names)
            test, _ = prepared(mouse.state, animal.session_starts, covariates=covariates)
            rates.append(rejected(test, signals))
    assert np.mean(rates[::2]) < 0.1 and np.mean(rates[1::2]) > 0.2


def test_a_trend_within_sessions_changes_nothing(mice):
    animal, state = mice[0].animal, mice[0].state
    covariates = covariates_of(animal, load_settings().neural.covariates)
    test, _ = prepared(state, animal.session_starts, covariates=covariates)
    noise = np.random.default_rng(6).normal(size=len(state))
    trend = np.polyval([1e-5, -1e-2, 1, 0], animal.trials["trial"].to_numpy())
    assert test(noise + trend)[0] == pytest.approx(test(noise)[0])


@pytest.mark.parametrize("mode", ["mode_1", "mode_2", "mode_3"])
def test_on_the_published_states(real_data, mode):
    published = pd.read_csv(real_data / "ibl" / "KS014_published_states.csv")
    state = pd.factorize(published[mode])[0] + 1
    starts = np.append(0, published.groupby("session_num").size().cumsum())
    test, _ = prepared(state, starts)
    walks, noise = np.random.default_rng(5).normal(size=(2, 200, len(state)))
    assert rejected(test, walks.cumsum(axis=1)) <= 0.05
    assert rejected(test, state + (noise + 0.03 * walks.cumsum(axis=1))[:20]) > 0.9
