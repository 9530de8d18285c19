import numpy as np
import pytest
from population.handmade import FLAT, GOOD, fit, staged, table_of, tables_of

ONE, TWO = [("a", 100, FLAT)], [("a", 50, FLAT), ("b", 50, GOOD)]


def test_a_state_is_in_use_with_over_five_percent_of_the_trials():
    sessions = [[("a", 100 - n, FLAT), ("b", n, GOOD)] for n in (5, 6)]
    sessions.append([("b", 3, GOOD), ("a", 94, FLAT), ("b", 3, GOOD)])
    assert table_of("sessions", fit(sessions))["states_in_use"].tolist() == [1, 2, 2]


def test_sessions_fill_equal_shares_of_the_timeline():
    timeline = tables_of(fit([ONE, TWO, ONE]), fit([TWO], subject="m2"))["timeline"]
    counts = timeline.pivot(index="subject", columns="position", values="states_in_use")
    assert counts.to_numpy().tolist() == [[1] * 50 + [2] * 50 + [1] * 50, [2] * 150]
    assert counts.columns.tolist() == np.linspace(0, 1, 150).tolist()


def test_the_mean_and_the_shares_are_over_animals():
    fits = fit([ONE, TWO]), fit([ONE] * 8, subject="m2", converged=False)
    tables = tables_of(*fits, timeline_points=4)
    means = tables["timeline_means"].set_index("quantity")
    assert means.loc["states_in_use", "mean"].tolist() == [1, 1, 1.5, 1.5]
    assert means.loc["states_in_use", "sem"].tolist() == pytest.approx([0, 0, 0.5, 0.5])
    assert means.loc["states_in_use_converged", "mean"].tolist() == [1, 1, 2, 2]
    assert means.loc["share_type_3", "mean"].tolist() == [0, 0, 0.25, 0.25]
    shares = tables["timeline_shares"].set_index("states_in_use")["share"]
    assert (shares[1].tolist(), shares[2].tolist()) == ([1, 1, 0.5, 0.5], [0, 0, 0.5, 0.5])


def test_a_draw_with_a_state_of_its_own_widens_the_interval():
    (row,) = table_of("sessions", fit([ONE], [TWO])).itertuples()
    assert (row.states_in_use, row.states_in_use_low, row.states_in_use_high) == (1, 1, 2)


def test_new_states_are_placed_in_training_and_in_their_session():
    sessions = [ONE, [("a", 30, FLAT), ("c", 10, GOOD)], [("b", 60, GOOD), ("c", 40, GOOD)], ONE]
    tables = tables_of(fit(sessions), fit(staged(1, 0, 1), subject="m2"))
    new = tables["introductions"].query("new and subject == 'm1'")
    assert new[["state", "session", "trial"]].to_numpy().tolist() == [[2, "2", 31], [3, "3", 1]]
    assert new["position_in_session"].tolist() == [0.75, 0]
    assert new["position_in_training"].tolist() == [1.75 / 4, 0.5]
    counts = tables["introduction_counts"].set_index("over")["states"]
    assert counts["training"].tolist() == [0, 0, 0, 0, 1, 2, 0, 0, 0, 0]
    assert counts["session"].tolist() == [2] + [0] * 14 + [1] + [0] * 4
