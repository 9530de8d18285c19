import numpy as np
import pandas as pd
import pytest
from population.handmade import FLAT, GOOD, ONE_SIDED, accuracy, fit, staged, table_of, tables_of
from scipy import stats

from ioihsmm.errors import InputWarning
from ioihsmm.posterior.usage import type_of
from ioihsmm.settings import Settings


def stages(sessions, silent=(), **analysis):
    return table_of("sessions", fit(sessions, silent=silent), **analysis)["stage"].tolist()


def test_a_threshold_belongs_to_the_higher_type():
    performance = np.array([0.2, 0.5999, 0.6, 0.7826, 0.7827, 1, np.nan])
    assert type_of(performance, Settings().analysis).tolist() == [1, 1, 2, 2, 3, 3, 0]


def test_a_state_has_a_type_in_each_session():
    sessions = [[("c", 70, FLAT), ("a", 30, GOOD)], [("c", 100, ONE_SIDED)]]
    doubt = [[("b", 70, FLAT), ("c", 30, GOOD)], [("b", 100, GOOD)]]
    types = table_of("types", fit(sessions, sessions, sessions, doubt))
    assert types[["session", "state", "trials", "type"]].to_numpy().tolist() == [
        ["1", 1, 70, 1],
        ["1", 2, 30, 3],
        ["2", 1, 100, 2],
    ]
    assert types["performance"].tolist() == pytest.approx([0.5, 0.9, 0.75])
    assert types["p_type_3"].tolist() == [0, 1, 0.25]


def test_a_stage_needs_over_half_of_the_trials():
    sessions = [[("a", 100 - n, FLAT), ("b", n, ONE_SIDED)] for n in (49, 50, 51)]
    assert stages(sessions) == [1, 1, 2]
    assert stages(sessions, stage_share=0.3) == [2, 2, 2]


def test_better_types_count_towards_a_stage():
    assert stages([[("a", 40, FLAT), ("b", 30, ONE_SIDED), ("c", 30, GOOD)]]) == [2]


def test_a_stage_never_goes_back_and_can_be_skipped():
    assert stages(staged(1, 0, 1) + staged(1, 1, 0)) == [1, 3, 3, 3]


def test_a_session_without_responses_starts_no_stage():
    assert stages(staged(1, 0, 1) + staged(1, 1, 0), silent=[2]) == [1, 1, 1, 2]


def test_a_stage_can_be_made_to_need_several_sessions_in_a_row():
    flat, one_sided, good = staged(1, 1, 1)
    sessions = [one_sided, flat, good, flat, one_sided, flat, good]
    assert stages(sessions, silent=[4], stage_sessions=2) == [1, 1, 2, 2, 2, 2, 2]
    assert stages([good, good], stage_sessions=3) == [1, 1]


def test_thresholds_are_those_of_the_analysis_and_not_of_the_fit():
    assert stages(staged(1, 1, 1), type_3_performance=0.65) == [1, 3, 3]


def test_intervals_of_stage_lengths_follow_the_draws():
    posterior = fit(staged(2, 2, 1), staged(2, 2, 1), staged(1, 3, 1), staged(2, 3, 0))
    lengths = table_of("stage_lengths", posterior)
    assert lengths["sessions"].tolist() == [2, 2, 1]
    assert lengths["sessions_low"].tolist() == [1, 2, 0]
    assert lengths["sessions_high"].tolist() == [2, 3, 1]
    assert lengths["p_reached"].tolist() == [1, 1, 0.75]
    assert lengths["p_censored"].tolist() == [0, 0.25, 1]


def test_stage_lengths_are_correlated_over_the_animals_that_ended_them():
    lengths = np.array([(1, 2, 3), (2, 0, 1), (4, 3, 1), (3, 3, 2), (6, 1, 0)])
    fits = [fit(staged(*row), subject=f"m{i}") for i, row in enumerate(lengths)]
    pairs = tables_of(*fits)["stage_correlations"]
    assert len(pairs) == 3
    for pair in pairs.itertuples():
        expected = stats.pearsonr(lengths[:4, pair.stage_a - 1], lengths[:4, pair.stage_b - 1])
        assert (pair.r, pair.p) == pytest.approx(expected)
        assert (pair.animals, pair.censored_animals) == (4, 1)


def test_sessions_too_short_to_judge_do_not_pass_for_a_failure_to_learn():
    with pytest.warns(InputWarning, match="3 of 3 sessions cannot start a stage"):
        subjects = tables_of(fit([[("a", 8, GOOD)]] * 3))["subjects"]
    assert "analysis.min_responses" in subjects["caution"].item()


def test_a_model_blind_to_the_stimulus_does_not_pass_for_a_failure_to_learn():
    blind = Settings(regressors={"use": ["choice_1", "choice_2", "history", "bias"]})
    with pytest.warns(InputWarning, match="No regressor follows the stimulus"):
        table_of("sessions", fit(staged(0, 0, 2), settings=blind))


def test_bias_is_averaged_over_the_trials_of_each_stage():
    sessions = [
        [("a", 75, accuracy(0.2, 0.8)), ("b", 25, accuracy(0.6, 0.4))],
        [("c", 80, accuracy(0.9, 0.5)), ("a", 20, accuracy(0.2, 0.8))],
        [("c", 100, accuracy(0.5, 0.9))],
        [("d", 100, GOOD)],
    ]
    (row,) = table_of("stage_bias", fit(sessions)).itertuples()
    assert (row.bias_stage_1, row.bias_stage_2, row.bias_stage_3) == pytest.approx((0.7, 0.55, 0.5))
    assert row.right_advantage == pytest.approx(-0.4)
    assert (row.early_side, row.first_side, row.censored) == ("right", "left", False)


def test_early_bias_is_tested_against_the_side_learned_first():
    early = {"L": accuracy(0.7, 0.3), "R": accuracy(0.3, 0.7), "-": FLAT}
    first = {"L": accuracy(0.9, 0.5), "R": ONE_SIDED, "-": FLAT}
    fits = [
        fit([[("a", 20, early[a])], [("b", 20, first[b])]], subject=f"m{i}")
        for i, (a, b) in enumerate(["LL", "LL", "RR", "RR", "RL", "-R", "L-"])
    ]
    (row,) = tables_of(*fits)["bias_prediction"].itertuples()
    assert (row.animals, row.censored_animals, row.same_side, row.other_side) == (6, 1, 4, 1)
    assert row.p_fisher == pytest.approx(stats.fisher_exact([[2, 0], [1, 2]]).pvalue)
    expected = pd.Series([-1, -1, 1, 1, 1, 0]).corr(pd.Series([-1, -1, 1, 1, -1, 1]))
    assert row.r == pytest.approx(expected, abs=1e-6)
