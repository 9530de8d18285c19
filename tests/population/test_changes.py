import numpy as np
import pytest
from population.handmade import FLAT, GOOD, ONE_SIDED, fit, staged, table_of, tables_of


def history(weight):
    return np.array([0, 0, weight, 0])


def changes_of(sessions):
    return table_of("weight_changes", fit(sessions)).set_index(["regressor", "kind"])


def test_jumps_lead_into_new_states_and_drift_spans_a_state():
    changes = changes_of(
        [
            [("a", 50, history(0))],
            [("a", 20, history(0.5)), ("b", 20, history(3.5)), ("a", 10, history(0.5))],
            [("c", 20, history(-0.5)), ("a", 20, history(0.2))],
            [("b", 50, history(2.5))],
        ]
    )
    # Jumps of +3 and −1; drifts of +0.2 and −1, and none of c, which has one session.
    assert changes.loc["history", "change"].tolist() == pytest.approx([1, -0.4])
    assert changes.loc["history", "size"].tolist() == pytest.approx([2, 0.6])
    assert changes.drop("history", level=0)["size"].max() < 1e-9


def test_a_state_of_a_few_trials_is_no_jump():
    changes = changes_of([[("a", 50, history(0)), ("b", 2, history(9)), ("c", 48, history(1))]])
    assert changes.loc["history", "size"].tolist() == pytest.approx([1, np.nan], nan_ok=True)


def test_a_change_that_alters_no_choice_does_not_count():
    same_choices = GOOD + np.array([2, 2, 0, -2])  # at one strength, right + left = bias
    changes = changes_of([[("a", 50, GOOD), ("b", 50, same_choices)]])
    assert changes.xs("sudden", level="kind")["size"].tolist() == pytest.approx([0] * 4, abs=1e-6)


ROUTES = {
    "new_state": staged(1, 1, 0),
    "drift": [[("a", 100, FLAT)], [("a", 100, ONE_SIDED)]],
    "from_start": staged(0, 0, 2),
    "censored": [[("a", 96, FLAT), ("b", 4, GOOD)]],
}


@pytest.mark.parametrize("route", ROUTES)
def test_the_route_to_a_type(route):
    row = table_of("type_arrivals", fit(ROUTES[route])).set_index("type").loc[2]
    assert [name for name in ROUTES if row[name]] == [route]
    assert row[f"p_{route}"] == 1


def test_the_first_state_to_arrive_in_a_session_decides_the_route():
    drifted, new = ("a", 50, ONE_SIDED), ("b", 50, ONE_SIDED)
    for second, by_drift in (([drifted, new], True), ([new, drifted], False)):
        arrivals = table_of("type_arrivals", fit([[("a", 100, FLAT)], second]))
        assert arrivals["drift"].tolist() == [by_drift, False]


def test_routes_are_counted_and_changes_averaged_over_animals():
    fits = [fit(sessions, subject=route) for route, sessions in ROUTES.items()]
    tables = tables_of(*fits)
    counts = tables["arrival_counts"].set_index("type")["animals"]
    assert (counts[2].tolist(), counts[3].tolist()) == ([1, 1, 1, 1], [0, 0, 1, 3])
    means = tables["weight_change_means"].query("quantity == 'change' and regressor == 'right'")
    assert means["animals"].tolist() == [1, 2]
    seen = np.log(9) * 2 / 3  # a third of a change in `right` alone alters no choice
    assert means["mean"].tolist() == pytest.approx([seen, seen / 2])
