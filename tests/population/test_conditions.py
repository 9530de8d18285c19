"""Conditions within an animal, which time must not imitate."""

import numpy as np
import pytest
from population.handmade import FLAT, GOOD, fit, table_of, tables_of

from ioihsmm.analysis.columns import check_columns
from ioihsmm.analysis.conditions import switch_weights
from ioihsmm.errors import InputError
from ioihsmm.plots.population import population_figure
from ioihsmm.settings import Settings

SESSION = np.repeat(np.arange(6), 10)


def days(text):
    return np.repeat([{"d": "cno", "s": "saline", "-": ""}[day] for day in text], 100)


@pytest.mark.parametrize(
    "side",
    [np.repeat([-1, -1, -1, 1, 1, -1], 10), np.tile([-1, -1, -1, 1, 1, 1, -1, -1, -1, 0], 6)],
    ids=["late sessions", "the middle of each session"],
)
def test_a_trend_cancels_and_an_effect_stays(side):
    weights, _ = switch_weights(side, SESSION)
    assert (weights * side) @ np.arange(60) == pytest.approx(0)
    assert (weights * side) @ (3 * (side > 0) + 7) == pytest.approx(3)


@pytest.mark.parametrize(
    "side",
    [
        np.repeat([-1, 1], 30),
        np.tile(np.repeat([-1, 1], 5), 6),
        np.ones(60, int),
        np.zeros(60, int),
    ],
    ids=["before and after", "always the second half", "always", "never"],
)
def test_a_condition_that_cannot_be_told_from_time_is_not_compared(side):
    weights, switches = switch_weights(side, SESSION)
    assert not weights.any() and not switches


def test_only_trials_near_a_switch_within_a_session_count():
    weights, _ = switch_weights(np.repeat([-1, 1, -1], 200), np.zeros(600, int))
    assert np.flatnonzero(weights).tolist() == [*range(150, 250), *range(350, 450)]


def drugged(schedule, lapses, subject="m1"):
    lapsing = [("a", 100 - lapses, GOOD), ("b", lapses, FLAT)]
    sessions = [lapsing if day == "d" else [("a", 100, GOOD)] for day in schedule]
    return fit(sessions, subject=subject, drug=days(schedule))


def test_occupancy_is_compared_with_the_control_and_by_state():
    posterior = drugged("sd-s", 30)
    rows = table_of("conditions", posterior, conditions="Drug").set_index("quantity")
    assert rows[["level", "reference", "switches"]].iloc[0].tolist() == ["cno", "saline", 2]
    shares = rows.loc[["share_type_1", "share_type_2", "share_type_3", "accuracy"]]
    assert shares["difference_posterior"].tolist() == pytest.approx([0.3, 0, -0.3, 0])
    states = table_of("condition_states", posterior, conditions="drug").set_index("level")
    assert states.loc["cno", "share"].tolist() == pytest.approx([0.7, 0.3, 0])


def test_the_animal_is_the_unit_and_one_that_never_switches_back_keeps_its_rows():
    fits = [drugged("sds", 10 + i, f"m{i}") for i in range(9)] + [drugged("ssd", 90, "late")]
    analysis = {"conditions": ["drug"], "groups": {"permutations": 1999}}
    tables = tables_of(*fits, **analysis)
    test = tables["condition_tests"].set_index("quantity").loc["share_type_1"]
    assert (test["animals"], test["difference"]) == pytest.approx((9, 0.14))
    assert test["p"] == pytest.approx(2 / 2**9, abs=0.004)
    assert (
        tables["conditions"].query("subject == 'late'")["difference"].isna().tolist() == [True] * 7
    )
    assert "cno against saline (drug) changed" in " ".join(tables["summary"]["text"])
    figure, _ = population_figure("conditions", tables, Settings(analysis=analysis).analysis)
    assert figure.axes[0].get_title("left") == "drug: cno less saline"


def test_a_state_that_met_only_the_drug_is_judged_with_it():
    """The same behaviour throughout. Without the drug, the middle state's weights would be flat."""
    settings = Settings(regressors={"use": ["right", "left", "drug", "bias"]})
    ridge = np.array([0, 0, 6, -6])
    sessions = [[("a", 100, GOOD)], [("b", 100, GOOD + ridge)], [("a", 100, GOOD)]]
    posterior = fit(sessions, settings=settings, drug=days("sds"))
    rows = table_of("conditions", posterior, conditions="drug").set_index("quantity")
    assert rows.loc["share_type_3", "value_posterior"] == pytest.approx(1)
    assert rows["difference_posterior"].tolist() == pytest.approx([0] * 7, abs=1e-6)
    assert table_of("curves", posterior)["weight_drug=cno"].isna().all()


def test_a_weight_does_not_change_where_its_condition_is_absent():
    settings = Settings(regressors={"use": ["right", "left", "drug", "bias"]})
    sessions = [[("a", 100, np.array([1, -1, weight, 0]))] for weight in (0, 1, 5)]
    posterior = fit(sessions, settings=settings, drug=days("sds"))
    changes = (
        table_of("weight_changes", posterior).query("kind == 'gradual'").set_index("regressor")
    )
    assert np.isnan(changes.loc["drug=cno", "size"])
    assert changes.loc["right", "size"] == pytest.approx(0, abs=1e-6)
    assert table_of("curves", posterior)["weight_drug=cno"].tolist() == pytest.approx(
        [np.nan, 1, np.nan], nan_ok=True
    )


@pytest.mark.parametrize(
    ("analysis", "message"),
    [
        ({"conditions": "dose"}, "analysis.conditions: expected a column.*'dose'"),
        ({"conditions": "trial"}, "up to 6 values in 'trial'"),
        ({"observe": "drug"}, "expected numbers in 'drug', found 'saline'"),
    ],
)
def test_a_column_of_the_wrong_kind_is_refused(analysis, message):
    with pytest.raises(InputError, match=message):
        check_columns([drugged("sd", 5).animal], Settings(analysis=analysis))
