from itertools import product

import numpy as np
import pytest
from oracle.cohorts import BANDIT, bandit_agent
from population.handmade import FLAT, GOOD, ONE_SIDED, fit, measures_of, staged, table_of, tables_of
from scipy import stats

import ioihsmm
from ioihsmm.data.animal import CORRECT
from ioihsmm.errors import InputWarning
from ioihsmm.posterior.stages import type_of
from ioihsmm.settings import Settings


def choices(*correct):
    """Sessions of 100 trials with so many correct responses; None for no response at all."""
    hits = [np.zeros(100) if n is None else np.where(np.arange(100) < n, 1, -1) for n in correct]
    return np.concatenate(hits) * np.resize([-1, 1], 100 * len(correct))


def stages(sessions, silent=(), **analysis):
    return table_of("sessions", fit(sessions, silent=silent), **analysis)["stage"].tolist()


def test_a_threshold_belongs_to_the_higher_type():
    performance = np.array([0.2, 0.5999, 0.6, 0.7826, 0.7827, 1, np.nan])
    assert type_of(performance, Settings().analysis, 0.5).tolist() == [1, 1, 2, 2, 3, 3, 0]


def test_the_shares_of_the_types_are_means_over_the_draws():
    sessions = [[("c", 70, FLAT), ("a", 30, GOOD)], [("c", 100, ONE_SIDED)]]
    doubt = [[("b", 70, FLAT), ("c", 30, GOOD)], [("b", 100, GOOD)]]
    shares = table_of("sessions", fit(sessions, sessions, sessions, doubt)).filter(
        like="share_type"
    )
    np.testing.assert_allclose(shares, [[0.7, 0, 0.3], [0, 0.75, 0.25]])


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


@pytest.mark.parametrize(
    ("correct", "expected"),
    [
        ([35, 39, 34, 62], [1, 1, 1, 2]),
        ([60, 34, 39, 62], [1, 1, 1, 2]),
        ([60, 55, 45, 62], [2] * 4),
    ],
    ids=["mostly wrong", "one lucky session", "better than chance"],
)
def test_no_stage_starts_while_the_animal_mostly_errs(correct, expected):
    posterior = fit(staged(0, 4, 0), choice=choices(*correct))
    assert table_of("sessions", posterior)["stage"].tolist() == expected


@pytest.mark.filterwarnings("ignore::ioihsmm.ConvergenceWarning")
@pytest.mark.parametrize(("blind", "number"), [(True, 0), (True, 1), (True, 2), (False, 0)])
def test_luck_in_a_bandit_starts_no_stage(blind, number):
    table = bandit_agent(number, blind, sessions=12, trials=200)
    found = ioihsmm.fit(table, BANDIT, chains=1, sweeps=80, cores=1, progress=False)
    assert found.curves["performance"].max() > 0.6
    assert (table_of("subjects", found.posterior)["final_stage"].item() == 1) == blind


def test_a_better_side_that_hardly_changes_is_a_caution():
    settings = Settings(
        data={"columns": {"stimulus": False}},
        regressors={"use": ["history", "choice_1", "feedback", "bias"]},
    )
    posterior = fit(staged(2, 0, 0), settings=settings, stimulus=[0], **{CORRECT: [1]})
    with pytest.warns(InputWarning, match="The better response changes so rarely"):
        table_of("subjects", posterior)


def test_stages_and_times_follow_the_draws():
    posterior = fit(staged(2, 2, 1), staged(2, 2, 1), staged(1, 3, 1), staged(2, 3, 0))
    (animal,) = table_of("subjects", posterior).itertuples()
    lengths = animal.stage_1_sessions, animal.stage_2_sessions, animal.stage_3_sessions
    assert (*lengths, animal.p_learned, animal.learned) == (1.75, 2.5, 0.75, 0.75, True)
    time = measures_of(posterior).loc["sessions_to_stage_2"]
    assert time["value_low"] < time["value"] == 2.75 < time["value_high"]


def test_times_in_trials_run_to_the_end_of_the_first_session():
    rows = measures_of(fit([[("a", 30, FLAT)], [("b", 50, GOOD)], [("b", 70, GOOD)]]))
    assert rows.loc[["sessions_to_stage_3", "trials_to_stage_3"], "value"].tolist() == [2, 80]


@pytest.mark.parametrize(
    ("correct", "criterion", "session", "censored"),
    [
        ([90, 79, 80, 85, 60], {}, 3, False),
        ([90, 79, 80, 85, 60], {"sessions": 1}, 1, False),
        ([90, 79, 80, 85, 60], {"accuracy": 0.85}, 5, True),
        ([50, 90, None, 90, 60], {}, 2, False),
    ],
)
def test_the_criterion_is_judged_from_the_choices(correct, criterion, session, censored):
    rows = measures_of(fit(staged(5, 0, 0), choice=choices(*correct)), criterion=criterion)
    rows = rows.loc[["sessions_to_criterion", "trials_to_criterion"]]
    assert rows["value"].tolist() == [session, 100 * session]
    assert rows["censored"].tolist() == [censored] * 2


LENGTHS = np.array([(1, 2, 3), (2, 0, 1), (4, 3, 1), (3, 3, 2), (6, 4, 1), (2, 1, 4)])


def stage_correlations(lengths, **analysis):
    fits = [fit(staged(*row), subject=f"m{i}") for i, row in enumerate(lengths)]
    return tables_of(*fits, **analysis)["stage_correlations"]


def test_the_length_of_stage_3_counts_only_if_training_ended_at_a_criterion():
    assert stage_correlations(LENGTHS)["stage_b"].tolist() == [2]
    pairs = stage_correlations(LENGTHS, trained_to_criterion=True)
    assert len(pairs) == 3
    for pair in pairs.itertuples():
        assert pair.r == pytest.approx(
            stats.pearsonr(*LENGTHS.T[[pair.stage_a - 1, pair.stage_b - 1]])[0]
        )


def test_doubt_about_their_shared_boundary_does_not_relate_two_stages():
    """The true lengths are unrelated, and the fitted ones have an r of −0.8."""
    fits = [
        fit(*(staged(a + error + n, b - error - n, 2) for n in (-1, 1)), subject=f"m{i}")
        for i, (a, b, error) in enumerate(2 * [*product((2, 3), (2, 3), (-1, 1))])
    ]
    (pair,) = tables_of(*fits)["stage_correlations"].itertuples()
    assert pair.p > 0.5 and pair.ci_low < 0 < pair.ci_high


def test_stages_that_had_to_fit_into_the_training_are_not_correlated():
    (pair,) = stage_correlations([*LENGTHS, (6, 5, 0)]).itertuples()
    assert np.isnan([pair.r, pair.p]).all() and "Training ended before stage 3" in pair.reason


def test_sessions_too_short_to_judge_do_not_pass_for_a_failure_to_learn():
    with pytest.warns(InputWarning, match="3 of 3 sessions cannot start a stage"):
        subjects = tables_of(fit([[("a", 8, GOOD)]] * 3))["subjects"]
    assert "analysis.min_responses" in subjects["caution"].item()


def test_a_model_blind_to_the_stimulus_does_not_pass_for_a_failure_to_learn():
    blind = Settings(regressors={"use": ["choice_1", "choice_2", "history", "bias"]})
    with pytest.warns(InputWarning, match="No regressor follows the stimulus"):
        table_of("sessions", fit(staged(0, 0, 2), settings=blind))
