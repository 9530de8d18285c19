"""The within-session test: its level, its power and its intervals, through fitted states."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from oracle.learners import planted_learner
from scipy.signal import lfilter

import ioihsmm
from ioihsmm.analysis.neural.covariates import Covariates, covariates_of
from ioihsmm.analysis.neural.within_session import WithinSessionTest
from ioihsmm.data.regressors import build_animal

RUNS = 120
MOST = 0.075 + 2 * np.sqrt(0.075 * 0.925 / RUNS)
"""The share of sham signals that may be rejected at 5%, with the simulation's error."""


pytestmark = pytest.mark.filterwarnings("ignore::ioihsmm.ConvergenceWarning")


@pytest.fixture(scope="module")
def learner():
    """Its states differ greatly in choice and reward. The column `truth` has them."""
    table = planted_learner(within=True, sway=False, sessions=5, trials=400)
    return ioihsmm.fit(table, chains=1, sweeps=300, seed=0, progress=False).posterior


def with_columns(posterior, **columns):
    trials = posterior.animal.trials.assign(**columns)
    return replace(posterior, animal=build_animal("a", trials, posterior.settings.regressors))


def prepared(posterior, recorded=True, names=()):
    recorded = np.broadcast_to(recorded, len(posterior.state))
    return WithinSessionTest(posterior, recorded, covariates_of(posterior.animal, names))


def rejected(test, signals):
    return np.mean([test(signal)[0]["p"] <= 0.05 for signal in signals])


def noise(posterior, runs=RUNS, seed=0):
    return np.random.default_rng(seed).normal(size=(runs, len(posterior.state)))


def half_sd(values):
    values = np.asarray(values, float)
    return 0.5 * (values - values.mean()) / values.std()


@pytest.mark.parametrize("column", ["choice", "reward"])
@pytest.mark.parametrize("rate", [1, 0.1])
def test_a_signal_of_earlier_trials_is_not_taken_for_states(learner, column, rate):
    by_session = learner.animal.trials.groupby("session")[column]
    trace = by_session.transform(lambda values: values.ewm(alpha=rate).mean().shift()).fillna(0)
    signals, test = half_sd(trace) + noise(learner), prepared(learner)
    assert rejected(test, signals) <= MOST

    time, behaviour = covariates_of(learner.animal, ())
    blind = Covariates(time, behaviour[:, :2])  # only the stimulus
    assert rejected(WithinSessionTest(learner, np.ones(len(time), bool), blind), signals[:20]) > 0.3


@pytest.mark.parametrize("kept", [1, 0.98, 0.8])
@pytest.mark.parametrize("one_session", [False, True])
def test_nor_is_slow_noise(learner, kept, one_session):
    signals = 0.1 * lfilter([1], [1, -kept], noise(learner, seed=1)) + noise(learner)
    recorded = (learner.animal.session_index == 1) | (not one_session)
    assert rejected(prepared(learner, recorded), signals) <= MOST


def test_nor_drift_across_trials_that_are_missing_around_the_switches(learner):
    missing = np.convolve(np.diff(learner.state, prepend=1) != 0, np.ones(7), "same") > 0
    assert rejected(prepared(learner, ~missing), noise(learner).cumsum(axis=1)) <= MOST


def test_nor_a_response_whose_gain_and_noise_change_by_day(learner):
    trials, rng = learner.animal.trials, np.random.default_rng(2)
    gains, scales = np.exp(rng.normal(0, 0.7, (2, RUNS, 5)))[..., learner.animal.session_index]
    trace = half_sd(trials["choice"].ewm(alpha=0.2).mean())
    assert rejected(prepared(learner), gains * trace + scales * noise(learner)) <= MOST


def test_nor_noise_that_is_larger_in_a_rare_state(learner):
    states, counts = np.unique(learner.state, return_counts=True)
    signals = noise(learner) * np.where(learner.state == states[counts.argmin()], 3, 1)
    assert rejected(prepared(learner), signals) <= MOST


@pytest.mark.parametrize(("column", "names"), [("Reaction time", ()), ("speed", ["Speed"])])
def test_nor_a_curved_function_of_a_covariate(learner, column, names):
    seconds = np.exp(noise(learner, 1, 3)[0] + 0.5 * learner.animal.trials["truth"])
    signals = half_sd(np.log(seconds)) + noise(learner)
    seconds[::50] = np.nan
    test = prepared(with_columns(learner, **{column: seconds}), names=names)
    assert rejected(test, signals) <= MOST < rejected(prepared(learner), signals[:20])
    assert test(signals[0])[0]["trials"] == len(seconds)


def test_a_trend_within_sessions_changes_no_difference(learner):
    test, (signal,) = prepared(learner), noise(learner, 1)
    trend = np.polyval([1e-5, -1e-2, 1, 0], learner.animal.trials["trial"].to_numpy())
    assert test(1e3 + 7 * signal + trend)[0]["p"] == pytest.approx(test(signal)[0]["p"], abs=0.02)


def test_the_true_states_are_found_and_their_differences_covered(learner):
    truth = learner.animal.trials["truth"].to_numpy()
    levels = half_sd(np.arange(5))
    signals = levels[truth] + noise(learner, 40) + 0.03 * noise(learner, 40, 1).cumsum(axis=1)
    test = prepared(learner)
    assert rejected(test, signals) > 0.8

    effects = pd.DataFrame([row for signal in signals for row in test(signal)[1]])
    level = pd.Series(levels[truth]).groupby(learner.state).median()
    true = effects["state"].map(level) - effects["reference"].map(level)
    assert true.between(effects["ci_low"], effects["ci_high"]).mean() >= 0.9
    errors, margins = (
        (effects["difference"] - true).abs(),
        effects["ci_high"] - effects["difference"],
    )
    assert (errors > margins / 2).mean() > 0.1  # so they are not much wider than they need be


def test_intervals_allow_for_doubt_about_the_states(small_fit):
    """Each signal codes the states of another draw, any of which could be the truth."""
    rng, test, covered = np.random.default_rng(0), prepared(small_fit), []
    for draw, signal in zip(
        rng.permutation(len(small_fit.matches))[:60], noise(small_fit, 60), strict=True
    ):
        levels = rng.normal(size=small_fit.n_states + 1)
        state = small_fit.matches[draw][small_fit.samples.pooled[draw].trial_labels()]
        for row in test(levels[state] + 0.3 * signal)[1]:
            true = levels[row["state"]] - levels[row["reference"]]
            covered.append(row["ci_low"] <= true <= row["ci_high"])
    assert np.mean(covered) >= 0.9


def test_what_cannot_be_tested_gets_a_reason(learner):
    def reason(test, signal):
        row, differences = test(signal)
        assert "p" not in row and not differences
        return row["reason"]

    (signal,), trial = noise(learner, 1), np.arange(len(learner.state))
    switch = np.flatnonzero(np.diff(learner.state[:400]))[0] + 1
    assert "never changes" in reason(prepared(learner, learner.state == 1), signal)
    across_a_gap = (abs(trial - switch) > 30) & (trial < switch + 100)
    assert "never changes" in reason(prepared(learner, across_a_gap), signal)
    assert "too few trials" in reason(prepared(learner, abs(trial - switch) < 20), signal)
    assert "no noise" in reason(prepared(learner), learner.animal.trials["reward"].to_numpy())
    sure = replace(learner, probabilities=np.eye(learner.n_states + 1)[learner.state - 1])
    copied = prepared(with_columns(sure, copy=learner.state), names=["copy"])
    assert "cannot be told from the states" in reason(copied, signal)


def test_a_difference_that_a_covariate_imitates_is_left_empty(learner):
    sure = replace(learner, probabilities=np.eye(learner.n_states + 1)[learner.state - 1])
    test = prepared(with_columns(sure, light=1.0 * (learner.state == 1)), names=["light"])
    effects = pd.DataFrame(test(noise(learner, 1)[0])[1])
    assert effects["difference"].isna().tolist() == (effects["reference"] == 1).tolist()
