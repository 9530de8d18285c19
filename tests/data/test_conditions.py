"""Text as a regressor, and products of regressors."""

import numpy as np
import pandas as pd
import pytest

from ioihsmm.data.read import read_animals, read_like
from ioihsmm.data.regressors import (
    RunningHistory,
    hidden_from_history,
    outside_design,
    references,
    stimulus_design,
)
from ioihsmm.errors import InputError
from ioihsmm.settings.load import load_settings

TABLE = pd.DataFrame(
    {
        "session": 1,
        "stimulus": [1, -0.5, 0.5, 1],
        "choice": ["R", "L", "R", "L"],
        "Drug": ["Saline", "CNO", "saline", "high"],
        "dose": [0, 2, 0, 5],
    }
)
USE = ["drug", "drug:stimulus", "dose:choice_1:rewarded_trace"]


def columns(animal):
    return dict(zip(animal.regressors, animal.x.T.tolist(), strict=True))


def configured(table, **regressors):
    return read_animals(table, load_settings({"regressors": regressors}))


def test_indicators_and_their_products(read):
    (animal,) = read(TABLE, use=["drug", "drug:stimulus", "dose:choice_1"])
    assert columns(animal) == {
        "drug=CNO": [0, 1, 0, 0],
        "drug=high": [0, 0, 0, 1],
        "drug=CNO:stimulus": [0, -0.5, 0, 0],
        "drug=high:stimulus": [0, 0, 0, 1],
        "dose:choice_1": [0, 2, 0, 5],
    }
    assert columns(read(TABLE, use=animal.regressors)[0]) == columns(animal)
    settings = load_settings({"regressors": {"use": USE}}).regressors
    assert references(animal.trials, settings) == {"drug": "Saline"}


def test_a_named_reference_also_makes_numbers_conditions():
    (animal,) = configured(TABLE, use=["drug", "dose"], reference={"drug": "cno", "dose": 0})
    assert animal.regressors == ("drug=high", "drug=Saline", "dose=2", "dose=5")
    with pytest.raises(InputError, match="found 'salin'"):
        configured(TABLE, use=["drug"], reference={"drug": "salin"})


def test_an_empty_cell_is_a_condition_only_if_it_is_the_reference(refusal):
    table = TABLE.assign(Drug=["", "CNO", "", ""])
    assert "reference: {Drug: ''}" in refusal(table, use=["drug"])
    (animal,) = configured(table, use=["drug"], reference={"drug": ""})
    assert columns(animal) == {"drug=CNO": [0, 1, 0, 0]}


def test_animals_share_their_reference(refusal):
    table = TABLE.assign(subject=list("aabb"), Drug=list("xyyz"))
    assert "1. regressors: {reference: {drug: x}}" in refusal(table, use=["drug"])
    one, other = configured(table, use=["drug"], reference={"drug": "y"})
    assert (one.regressors, other.regressors) == (("drug=x",), ("drug=z",))


def test_colons_in_values_and_in_a_columns_name(read):
    table = TABLE.assign(block=["20:80", "80:20"] * 2, **{"a:b": [1, 2, 3, 4]})
    assert columns(read(table, use=["block:stimulus", "a:b"])[0]) == {
        "block=80/20:stimulus": [0, -0.5, 0, 1],
        "a:b": [1, 2, 3, 4],
    }


def test_too_many_values(refusal):
    table = pd.concat([TABLE] * 10).assign(note=[f"n{i}" for i in range(40)])
    assert "39 regressors" in refusal(table, use=["note"])


def test_a_simulator_feeds_history_into_products(read):
    (animal,) = read(TABLE, use=USE)
    settings = load_settings().regressors
    history = RunningHistory(animal.regressors, settings)
    outside = outside_design(animal.trials, animal.regressors, settings)
    for row, trial in enumerate(animal.trials.itertuples()):
        np.testing.assert_allclose(history.fill(outside[row]), animal.x[row])
        history.record(trial.choice, trial.reward)
    assert animal.x[:, -1].any()


def test_a_psychometric_function_with_a_condition_on():
    names, settings = ["stimulus", "drug=CNO", "drug=CNO:stimulus"], load_settings().regressors
    assert stimulus_design(0.5, names, settings).tolist() == [0.5, 0, 0]
    assert stimulus_design(0.5, names, settings, {"drug=CNO": 1}).tolist() == [0.5, 1, 0.5]


def test_hidden_choices_leave_no_trace(read):
    (animal,) = read(TABLE, use=["choice_1"])
    hidden = hidden_from_history(animal, np.array([0, 1, 0, 0], bool), load_settings().regressors)
    assert hidden.x.ravel().tolist() == [0, 1, 0, 1]
    assert np.array_equal(hidden.choice, animal.choice)


def test_new_trials_get_the_fitted_regressors(read):
    (animal,) = read(TABLE, use=USE)
    settings = load_settings({"regressors": {"use": USE}})
    new = pd.DataFrame({"session": [3, 2], "stimulus": 1, "drug": ["cno", "high"], "dose": 0})
    later, rows = read_like(new.set_axis(["p", "q"]), animal, settings, need_choice=False)
    assert (later.regressors, rows.tolist()) == (animal.regressors, [1, 0])
    assert later.x[:, :2].tolist() == [[0, 1], [1, 0]]
    with pytest.raises(InputError, match="found 'low'"):
        read_like(new.assign(drug="low"), animal, settings, need_choice=False)
