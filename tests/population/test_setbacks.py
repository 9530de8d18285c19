import numpy as np
import pytest
from population.handmade import FLAT, GOOD, accuracy, fit, table_of, tables_of

LAPSING = accuracy(0.7, 0.7)


def performing(*levels):
    return [[("a", 60, accuracy(p, p)), ("b", 40, accuracy(0.99, 0.99))] for p in levels]


def test_a_regression_falls_behind_the_best_dominant_state_so_far():
    tables = tables_of(fit(performing(0.6, 0.8, 0.78, 0.77, 0.7, 0.9)))
    assert tables["sessions"]["regression"].tolist() == [False] * 3 + [True] * 2 + [False]
    (row,) = tables["regressions"].itertuples()
    assert (row.regressions, row.share, row.shortfall) == pytest.approx((2, 1 / 3, 0.065), abs=1e-6)


def test_a_session_without_responses_is_neither_a_record_nor_a_regression():
    (row,) = table_of(
        "regressions", fit(performing(0.7, 0.9, 0.7, 0.5), silent=[2, 4])
    ).itertuples()
    assert (row.regressions, row.sessions) == (0, 2)


def test_disengagement_is_counted_and_placed_in_the_last_sessions():
    early = [("b", 50, LAPSING), ("a", 50, GOOD)]
    late = [("a", 75, GOOD), ("b", 25, LAPSING)]
    brief = [("a", 96, GOOD), ("b", 4, LAPSING)]
    tables = tables_of(fit([early, late, brief, late]), session_bins=5)
    (row,) = tables["disengagement"].itertuples()
    assert (row.sessions, row.session_share, row.trial_share) == pytest.approx((3, 2 / 3, 1 / 6))
    assert (row.performance_drop, row.extra_bias) == pytest.approx((0.2, 0), abs=1e-6)
    profile = tables["disengagement_profile"]["mean"].tolist()
    assert profile == pytest.approx([0, 0, 0, 2 / 3 * 0.25, 2 / 3])


@pytest.mark.parametrize(
    ("other", "share"),
    [(accuracy(0.8, 0.98), 0.4), (accuracy(0.88, 0.9), 0)],
    ids=["bias", "alike"],
)
def test_a_state_that_performs_as_well_is_disengaged_only_if_more_biased(other, share):
    posterior = fit([[("a", 60, GOOD), ("b", 40, other)]])
    assert table_of("disengagement", posterior)["trial_share"].item() == share


def test_an_animal_that_never_learned_has_an_empty_share_and_not_zero():
    (row,) = table_of("disengagement", fit([[("a", 70, FLAT), ("b", 30, GOOD)]])).itertuples()
    assert row.sessions == 0
    assert np.isnan([row.trial_share, row.session_share]).all()


def test_a_regression_is_credible_only_behind_one_session_in_nearly_all_draws():
    # The third session is behind the first or the second in every draw, but behind neither in all.
    draws = performing(0.8, 0.7, 0.7, 0.6), performing(0.7, 0.8, 0.7, 0.6)
    sessions = table_of("sessions", fit(*draws))
    assert sessions["p_regression"].tolist() == [0, 0.5, 1, 1]
    assert sessions["credible_regression"].tolist() == [False, False, False, True]
    assert sessions["credible_shortfall"][3] == pytest.approx(0.15)


@pytest.mark.parametrize("slower", [0, 1])
def test_a_late_state_is_slow_only_beyond_what_time_and_errors_explain(slower):
    position, rng = np.tile(np.arange(400), 3), np.random.default_rng(0)
    tired = position >= 300
    error = rng.random(1200) < np.where(tired, 0.3, 0.1)
    posterior = fit(
        [[("a", 300, GOOD), ("b", 100, LAPSING)]] * 3,
        choice=np.resize([-1, 1], 1200) * np.where(error, -1, 1) * (position != 399),
        time=np.exp(position / 400 + error + 2 * slower * tired + rng.normal(0, 0.3, 1200)),
    )
    signs = table_of("disengagement_signs", posterior, observe="time").set_index("column")
    assert signs.loc["no_response", ["engaged", "disengaged"]].tolist() == pytest.approx([0, 0.01])
    time = signs.loc["time"]
    assert time["disengaged"] > 1.5 * time["engaged"]
    assert time["excess"] > 0.02 if slower else abs(time["excess"]) < 0.01
