"""Tasks without a stimulus, the side of positive stimuli, and the choice of rows."""

import numpy as np
import pandas as pd
import pytest

from ioihsmm.cli.check import check
from ioihsmm.data.checks import input_warnings
from ioihsmm.errors import InputWarning
from ioihsmm.settings.load import load_settings
from ioihsmm.store.trials import read_trials, write_trials

BANDIT = "session,choice,reward,best\n1,R,1,R\n1,L,0,R\n1,,0,L\n1,L,1,\n"
NONE = {"stimulus": False}
PHASES = """\
subject,session,phase,free,stimulus,choice
a,1,habituation,1,?,
a,2,Training,0,1,left
a,2,training,1,-1,left
a,2,training,1,1,right
b,1,habituation,1,?,
"""


def test_a_bandit_has_regressors_that_suit_it(read):
    (animal,) = read(BANDIT, columns=NONE)
    assert animal.regressors == ("rewarded_trace", "history", "choice_1", "feedback", "bias")
    d = np.exp(-0.25)
    np.testing.assert_allclose(animal.x[:, 0], (1 - d) * np.array([0, 1, d, d * d]))
    assert not animal.has_stimulus
    assert not animal.correct_side.any()
    assert read(BANDIT, columns=NONE, use=["feedback"])[0].regressors == ("feedback",)


def test_the_better_side_is_stored_and_stands_in_for_rewards(read, tmp_path):
    (animal,) = read(BANDIT, columns=NONE | {"correct": "best", "reward": False})
    write_trials(animal, tmp_path / "t.parquet")
    again = read_trials(tmp_path / "t.parquet", load_settings({"data": {"columns": NONE}}))
    assert again.correct_side.tolist() == [1, 1, -1, 0]
    assert np.array_equal(again.trials["reward"], [1, 0, 0, np.nan], equal_nan=True)
    assert again.digest() == animal.digest()


def test_a_rule_that_shows_only_in_the_rewards(read):
    (animal,) = read(BANDIT, columns=NONE | {"correct": "reward"})
    assert animal.correct_side.tolist() == [1, 1, 0, -1]


def test_a_column_called_correct_is_read_only_if_named(read):
    (animal,) = read("session,stimulus,choice,correct\n1,-1,L,1\n1,0,L,0\n")
    assert animal.correct_side.tolist() == [-1, 0]
    assert animal.column("Correct", "analysis.observe").tolist() == [1, 0]


def test_rewards_in_several_columns(read):
    table = "session,choice,l,r\n1,L,True,False\n1,R,0,1\n1,R,,0\n1,,,\n"
    (animal,) = read(table, columns=NONE | {"reward": ["l", "r"]})
    assert np.array_equal(animal.trials["reward"], [1, 1, 0, np.nan], equal_nan=True)


def test_what_a_task_without_a_stimulus_cannot_do_without(refusal):
    assert "`stimulus: false`" in refusal(BANDIT)
    assert "has 'right'" in refusal(BANDIT, columns=NONE, use=["right", "bias"])
    assert "column 'reward'" in refusal("session,choice\n1,L\n", columns=NONE)
    table = "session,choice,hit\n1,L,1\n"
    assert "the better side" in refusal(table, columns=NONE | {"correct": "hit"})


def test_correct_choices_are_not_taken_for_a_bandits_rewards(read, answers):
    table, columns = "session,choice,best\n1,R,R\n1,L,R\n", NONE | {"correct": "best"}
    assert answers(table, columns=columns) == [{"columns": {"reward": False}}]
    assert len(read(table, columns=columns, use=["history", "bias"])) == 1


def test_a_no_go_that_is_an_empty_cell(read):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"session": 1, "stimulus": rng.choice([-1, 0.5, 1], 80)})
    table["choice"] = rng.choice(["go", ""], 80)
    for left, silent in (("nogo", True), ("", False)):
        (animal,) = read(table, choice={"left": left, "right": "go"})
        assert (animal.choice == 0).any() == silent
        assert ("is a no-go" in "".join(input_warnings(animal, load_settings()))) == silent


def test_correctness_given_for_the_better_side_gets_a_warning(read):
    rng = np.random.default_rng(0)
    best, hit = rng.integers(2, size=400), rng.random(400) < 0.7
    table = pd.DataFrame({"session": 1, "choice": np.where(hit, best, 1 - best), "best": best})
    table = table.assign(hit=hit * 1, reward=hit & (rng.random(400) < 0.8))
    for name, expected in (("best", 0), ("hit", 1)):
        data = {"columns": NONE | {"correct": name}, "choice": {"left": 0, "right": 1}}
        warned = input_warnings(read(table, **data)[0], load_settings({"data": data}))
        assert sum("follows the reward" in text for text in warned) == expected


def test_check_of_a_bandit(save, capsys):
    config = save("data: {columns: {stimulus: false}}\nregressors: {use: bias}", "c.yaml")
    check(str(save(BANDIT)), config)
    out = capsys.readouterr().out
    assert "stimuli   none\n  accuracy  unknown without data.columns.correct\n  rewards   2" in out


def test_positive_stimuli_on_the_left(read, refusal):
    table = "session,stimulus,cue,choice\n1,0.5,left,left\n1,-1,right,right\n"
    assert "positive: left" in refusal(table, columns={"side": "cue"})
    for columns in ({}, {"side": "cue"}):
        (animal,) = read(table, positive="left", columns=columns)
        assert animal.trials["stimulus"].tolist() == [-0.5, 1]
        assert animal.choice.tolist() == [-1, 1]


def test_rows_that_are_kept_keep_their_numbers(read):
    with pytest.warns(InputWarning, match="leaves out 3 of 5 rows. No row is left of 'b'"):
        (animal,) = read(PHASES, keep={"Phase": ["training"], "free": True})
    assert animal.trials[["trial", "stimulus"]].to_numpy().tolist() == [[2, -1], [3, 1]]


def test_values_to_keep_that_do_not_occur(read, refusal):
    assert "No row has 'train' in 'phase'" in refusal(PHASES, keep={"phase": "train"})
    assert "Did you mean 'phase'" in refusal(PHASES, keep={"phases": "training"})
    with pytest.warns(InputWarning, match="No row has 'tset'"):
        read(PHASES, keep={"phase": ["training", "tset"]})
