"""One animal's curves, conditions and other columns, from draws whose right answer is known."""

import numpy as np
import pandas as pd
import pytest
from results.made import LEVELS, posterior, runs, table
from results.pages import assert_legible, texts
from scipy.special import expit

import ioihsmm
from ioihsmm.analysis.intervals import summaries

TABLE = table([100, 100, 100])
TWO = runs((0, 125), (1, 175))


def fitted(frame, labels=TWO, weights=None, **config):
    return ioihsmm.Fit(posterior(frame, [[(labels, weights)]] * 2, **config))


def test_a_curve_averages_each_draws_states_over_the_sessions_trials_whatever_their_labels():
    good, biased = np.array([3, -3, 0, 0]), np.array([0, 0, 1, 2])
    chains = [[(TWO, {0: biased, 1: good})], [(7 - 2 * TWO, {7: biased, 5: 2 * good})]]
    curves = ioihsmm.Fit(posterior(TABLE, chains)).curves
    assert curves["session"].tolist() == ["1", "2", "3"]
    np.testing.assert_allclose(curves["weight_bias"], [2, 0.5, 0])
    np.testing.assert_allclose(curves["weight_right"], [0, 0.75 * 4.5, 4.5])
    assert curves[["weight_right_low", "weight_right_high"]].iloc[2].tolist() == [3.075, 5.925]
    easy = expit(np.outer([3, 6], np.tanh(5 * np.array([0.5, 1])) / np.tanh(5))).mean()
    np.testing.assert_allclose(curves["performance"], [0.5, 0.125 + 0.75 * easy, easy], atol=1e-5)
    np.testing.assert_allclose(curves["bias"], [expit(2), expit(2) / 4 + 0.375, 0.5], atol=1e-5)
    own = TABLE[TABLE["stimulus"].abs() >= 0.5]
    correct = (own["choice"] == "right") == (own["stimulus"] > 0)
    np.testing.assert_allclose(
        curves["easy_accuracy"], correct.groupby(own["session"]).mean(), 1e-5
    )


def test_the_curves_of_a_fit_cover_a_simulated_mouses_own(small_fit, small_mouse):
    index, curves = small_mouse.animal.session_index, ioihsmm.Fit(small_fit).curves
    truth = pd.DataFrame(np.insert(small_mouse.trial_weights, [3, 3], 0, 1)).groupby(index).mean()
    low, high = (curves.filter(regex=f"^weight_.*_{end}$").to_numpy() for end in ("low", "high"))
    assert ((low <= truth) & (truth <= high)).mean(axis=None) > 0.85
    assert np.median(high - low) < 5.5  # half the prior's interval


def test_intervals_leave_out_missing_draws():
    draws = np.random.default_rng(0).normal(size=(50, 4))
    draws[:20, 1], draws[1:, 2], draws[:, 3] = np.nan, np.nan, np.nan
    found = np.array([*summaries({"x": draws}).values()])
    expected = [np.nanmean(draws[:, :3], 0), *np.nanquantile(draws[:, :3], [0.025, 0.975], 0)]
    np.testing.assert_allclose(found[:, :3], expected)
    assert np.isnan(found[:, 3]).all()


def test_states_get_their_omissions_and_the_columns_that_are_observed():
    time = np.where(TWO == 0, 1.0, 2.0)
    time[[0, 1, 2]] = np.nan, np.inf, 99
    frame = TABLE.assign(choice=TABLE["choice"].mask(TABLE.index >= 290), rt=time)
    states = fitted(frame, analysis={"observe": "rt"}).states
    assert states["no_response_share"].tolist() == [0, 0, 0, 0.1]
    assert states["mean_rt"].tolist() == [2, 1, 2, 2]
    assert states["median_rt"].tolist() == [1, 1, 2, 2]


def test_a_pmf_comes_with_the_states_own_choices_where_no_condition_is_on():
    frame = TABLE.assign(light=np.arange(300) % 3 == 0)
    use = {"use": ["right", "left", "light", "bias"]}
    pmf = fitted(frame, regressors=use).psychometrics.query("state == 2 and session == '2'")
    own = frame[125:200].query("not light").groupby("stimulus")["choice"]
    assert pmf["responses"].tolist() == own.size().tolist()
    np.testing.assert_allclose(pmf["observed"], own.agg(lambda c: (c == "right").mean()), 1e-5)


DRUG = TABLE.assign(drug=np.where(TABLE["session"] == 3, "cno", "saline"))
WITH_DRUG = {"use": ["stimulus", "bias", "drug", "drug:stimulus"]}


def flags(fit, name):
    return fit.states[f"uninformed_{name}"].tolist()


def test_a_weight_is_uninformed_in_a_state_that_met_only_one_value_of_its_condition():
    fit = fitted(DRUG, regressors=WITH_DRUG)
    assert flags(fit, "drug=cno") == flags(fit, "drug=cno:stimulus") == [True, True, False, False]
    assert flags(fit, "bias") == flags(fit, "stimulus") == [False] * 4
    assert fit.curves["uninformed_drug=cno"].tolist() == [True, True, False]
    (line,) = (n for n in fit.plot_curves("weights").axes[0].lines if n.get_label() == "drug=cno")
    assert np.isnan(line.get_ydata()).tolist() == [True, True, False]

    only_on_drug = fitted(DRUG, runs((0, 200), (1, 100)), regressors=WITH_DRUG)
    assert flags(only_on_drug, "drug=cno") == flags(only_on_drug, "drug=cno:stimulus") == [True] * 3


def test_a_weight_is_uninformed_if_it_is_nearly_as_wide_as_its_prior():
    sd = np.sqrt(8 * np.array([0.9, 0.7, 0, 0]))
    fit = ioihsmm.Fit(posterior(TABLE, [[(TWO, {0: sd})], [(TWO, {0: -sd})]]))
    assert flags(fit, "right") == [True, True, False, False]
    assert flags(fit, "left") == [False] * 4


def test_conditions_give_pmfs_on_and_off_and_none_for_a_state_that_never_met_one():
    fit = fitted(DRUG, weights={0: (0, 0, 9, 9), 1: (4, 0, 1, -2)}, regressors=WITH_DRUG)
    rows = fit.conditions("drug")
    assert rows["level"].unique().tolist() == ["saline", "cno"]
    pmfs = rows.query("measure == 'p_right'").dropna(subset="state").groupby(["state", "level"])
    assert set(pmfs.groups) == {(1, "saline"), (2, "saline"), (2, "cno")}
    levels = np.array(LEVELS)
    np.testing.assert_allclose(pmfs.get_group((2, "saline"))["p"], expit(4 * levels), atol=1e-5)
    np.testing.assert_allclose(pmfs.get_group((2, "cno"))["p"], expit(1 + 2 * levels), atol=1e-5)
    scores = rows.query("measure == 'performance'").dropna(subset="session")
    assert scores[["level", "session"]].sum(axis=1).tolist() == ["saline1", "saline2", "cno3"]
    assert scores["p"].iloc[0] == 0.5
    figure = fit.plot_conditions("drug")
    assert "no cno" in texts(figure)
    assert_legible(figure)
    with pytest.raises(ioihsmm.InputError, match=r"analysis\.conditions"):
        fit.plot_conditions()


def test_join_keeps_the_users_rows_order_index_and_types():
    frame = TABLE.assign(trial=np.tile(np.arange(100) + 1, 3), state="awake")
    fit = fitted(frame)
    mine = frame.sample(frac=1, random_state=0).set_axis([5] * 300)
    joined = fit.join(mine)
    pd.testing.assert_frame_equal(joined.iloc[:, :6], mine.rename(columns={"state": "input_state"}))
    assert joined.columns[6:].tolist() == ["state", "p_state_1", "p_state_2", "p_other", "p_right"]
    late = 100 * (mine["session"] - 1) + mine["trial"] > 125
    assert joined["state"].tolist() == (1 + late).tolist()

    both = fit.join(pd.concat([frame.assign(subject="other"), frame]))
    assert both["state"].isna().tolist() == [True] * 300 + [False] * 300
    assert both["state"][300:].tolist() == (TWO + 1).tolist()
