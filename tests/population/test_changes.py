import numpy as np
import pytest

from population.handmade import FLAT, GOOD, ONE_SIDED, fit, staged, table_of, tables_of


def test_jumps_lead_into_new_states_and_drift_spans_a_state():
    def bias(weight):
        return np.array([0, 0, 0, weight])

    sessions = [
        [("a", 50, bias(0))],
        [("a", 20, bias(0.5)), ("b", 20, bias(3.5)), ("a", 10, bias(0.5))],
        [("c", 20, bias(-0.5)), ("a", 20, bias(0.2))],
        [("b", 50, bias(2.5))],
    ]
    changes = table_of("weight_changes", fit(sessions)).set_index(["regressor", "kind"])
    # Jumps of +3 and −1; drifts of +0.2 and −1, and none of c, which has one session.
    assert changes.loc[("bias", "sudden"), ["change", "size"]].tolist() == pytest.approx([1, 2])
    assert changes.loc[("bias", "gradual"), ["change", "size"]].tolist() == pytest.approx(
        [-0.4, 0.6]
    )
    assert changes.drop("bias", level=0)["size"].eq(0).all()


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
    assert means["animals"].tolist() == [2, 2]
    assert means["mean"].tolist() == pytest.approx([np.log(9), np.log(9) / 2])
