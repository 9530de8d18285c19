"""Tables of tasks that are not left against right: options, and go/no-go."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from ioihsmm.data.animal import ANOTHER, CUE
from ioihsmm.data.checks import input_warnings
from ioihsmm.data.join import fitted_rows
from ioihsmm.data.read import read as read_table
from ioihsmm.data.read import read_like
from ioihsmm.data.report import describe_table
from ioihsmm.data.write_back import with_responses
from ioihsmm.settings.load import load_settings

pytestmark = pytest.mark.filterwarnings("error")

HOLES = """\
session,lit,stimulus,choice,open_a,open_b,open_c,size_a,size_b,size_c,ioihsmm_cue
1,a,1,A,1,1,1,0.1,0.2,0.3,9
1,c,0.5,b,1,1,0,0.4,0.5,,9
1,,,c,no,1,1,,0.2,0.3,9
1,b,0.25,,1,1,1,0.1,0.2,0.3,9
2,b,0,c,1,1,1,0.1,0.2,0.3,9
"""
CUED = {"options": list("abc"), "columns": {"side": "lit"}}
MARKED = {**CUED, "columns": {"side": "lit", "available": "open_{option}"}}
TONES = """\
session,stimulus,level,choice
1,go,4,go
1,nogo,,nogo
1,go,0,nogo
1,nogo,,go
1,nogo,2,
"""
GO = {"choice": {"go": "go", "nogo": "nogo"}, "columns": {"side": "stimulus"}}


def checked(table, **config):
    """What `check` prints, and its warnings."""
    settings = load_settings(config)
    (animal,), _, layouts = read_table(table, settings)
    return describe_table(layouts, [animal], settings), " ".join(input_warnings(animal, settings))


def trained(codes, cues=None, accuracy=0.8, trials=600):
    rng = np.random.default_rng(0)
    lit = rng.choice(codes, trials, p=cues)
    choice = np.where(rng.random(trials) < accuracy, lit, rng.choice(codes, trials))
    return pd.DataFrame({"session": np.arange(trials) // 200, "lit": lit, "choice": choice})


def test_options_with_a_cue_marks_and_features(read):
    (animal,) = read(HOLES, ["stimulus", "size_{option}"], **MARKED)
    assert animal.choice.tolist() == [1, 2, 3, 0, 3]
    assert animal.trials[CUE].tolist() == [1, 3, 0, 2, 2]
    assert animal.correct_side.tolist() == [1, 3, 0, 2, 0]
    np.testing.assert_array_equal(animal.trials["reward"], [1, 0, np.nan, 0, np.nan])
    assert np.argwhere(~animal.available).tolist() == [[1, 2], [2, 0]]
    assert animal.x[1].T.tolist() == [[0, 0, 0.5], [0.4, 0.5, 0]]
    frame = pd.read_csv(io.StringIO(HOLES))
    assert fitted_rows(frame, animal, load_settings({"data": MARKED})).tolist() == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(
    ("correct", "expected"), [("best", [2, 3, 0, 1]), ("reward", [2, ANOTHER, 0, 0])]
)
def test_options_without_a_cue(correct, expected, read):
    table = "session,choice,best,reward\n1,1,1,1\n1,0,none,0\n1,None,,\n1,,0,0\n"
    columns = {"stimulus": False, "correct": correct}
    (animal,) = read(table, options=[0, 1, "none"], columns=columns)
    assert animal.choice.tolist() == [2, 1, 3, 0]
    assert animal.correct_side.tolist() == expected


@pytest.mark.parametrize(
    ("old", "new", "data", "message"),
    [
        ("0.5,b", "0.5,d", CUED, "row 3, column 'choice': expected one of the options"),
        ("1,c,", "1,left,", CUED, "row 3, column 'lit': expected a cue that is one of"),
        ("0.5,b", "-0.5,b", CUED, "row 3, column 'stimulus': expected the cue's strength"),
        ("0.5,b", ",b", CUED, "row 3, column 'stimulus': expected the stimulus's strength"),
        ("0.5,b", "0.5,c", MARKED, "row 3, column 'choice': expected an available option"),
        ("no,", ",", MARKED, "row 4, column 'open_a': expected whether 'a' was available"),
        ("2,b", "1,b", {**CUED, "repeats": False}, "row 6: expected an available option"),
        ("", "", {"options": list("abc")}, "expected the column of the cued option"),
        ("", "", {**CUED, "use": ["right"]}, "has no sides"),
        ("", "", {**CUED, "use": ["ioihsmm_cue"]}, "is reserved"),
        ("", "", {"use": ["size_{option}"]}, "data.options lists none"),
        ("", "", {**CUED, "positive": "left"}, "either options, or left and right"),
        ("", "", {**CUED, "columns": {"available": "open_a"}}, "expected {option}"),
    ],
)
def test_faults_among_options(old, new, data, message, refusal):
    assert message in refusal(HOLES.replace(old, new), **data)


def test_too_many_options(refusal):
    table = "session,stimulus,choice\n" + "".join(f"1,1,{n}\n" for n in range(14))
    assert "row 14, column 'choice': expected one of at most 12 options" in refusal(table)


def test_the_kind_of_task_is_offered(answers):
    table = "session,stimulus,choice\n1,b,b\n1,a,d\n1,c,c\n1,d,a\n"
    assert answers(table) == [{"options": list("abcd"), "columns": {"side": "stimulus"}}]
    assert answers(TONES)[0]["choice"] == {"go": ["go"], "nogo": ["nogo"]}
    licks = "session,stimulus,choice\n1,1,lick\n1,0,\n"
    assert answers(licks) == [{"choice": {"go": ["lick"], "nogo": [""]}}]


def test_a_go_is_called_for_however_weak_the_signal(read):
    columns = {"side": "stimulus", "stimulus": "level"}
    (animal,) = read(TONES, choice=GO["choice"], columns=columns, full_strength=4)
    assert animal.trials["stimulus"].tolist() == [1, 0, 0, 0, -0.5]
    assert animal.choice.tolist() == [1, -1, -1, 1, 0]
    assert animal.correct_side.tolist() == [1, -1, 1, -1, -1]
    assert animal.trials["reward"].tolist() == [1, 0, 0, 0, 0]


@pytest.mark.parametrize(
    ("nogo", "data"),
    [
        ("0", {"columns": {"reward": "water"}}),
        ("", {"columns": {"reward": "ok"}}),
        (
            "none",
            {"columns": {"stimulus": False, "side": "tone"}, "side": {"go": "S+", "nogo": "S-"}},
        ),
        ("NA", {"columns": {"stimulus": False, "reward": "ok", "correct": "ok"}}),
    ],
)
def test_a_correct_no_go_is_correct(nogo, data, read):
    rows = "1,1,S+,1,1,1\n1,1,S+,?,0,0\n1,0,S-,1,0,0\n1,0,S-,?,0,1\n".replace("?", nogo)
    table = "session,stimulus,tone,choice,water,ok\n" + rows
    (animal,) = read(table, choice={"go": 1, "nogo": nogo}, **data)
    assert animal.choice.tolist() == [1, -1, 1, -1]
    assert animal.correct_side.tolist() == [1, 1, -1, -1]


def test_columns_that_cannot_say_what_was_called_for(answers):
    table = trained([0, 1]).eval("reward = lit * choice").eval("ok = (lit == choice) * 1")
    codes = {"go": 1, "nogo": 0}
    offered = answers(table, choice=codes, columns={"side": "lit", "correct": "reward"})
    assert offered == [{"columns": {"correct": None}}]
    for column, is_outcome in (("ok", True), ("lit", False)):
        data = {"choice": codes, "columns": {"side": "lit", "correct": column}}
        assert ("follows the reward" in checked(table, data=data)[1]) == is_outcome


def test_check_among_options():
    table = trained(list("abc"), accuracy=0).eval("correct = lit")
    table.loc[::5, "choice"] = None
    report, warned = checked(table, data=CUED)
    assert f"'b' {(table['choice'] == 'b').sum()} (" in report
    assert "chance is 33%" in report and "model.omissions" in report
    assert not warned
    report, warned = checked(table, data=CUED, model={"omissions": True})
    assert "model.omissions" not in report and not warned

    table = trained(list("abc"))
    shifted = table.replace({"lit": {"a": "b", "b": "c", "c": "a"}})
    assert "below the 33% of chance" in checked(shifted, data=CUED)[1]
    alternating = table[table["choice"] != table["choice"].shift()]
    assert "set data.repeats to false" in checked(alternating, data=CUED)[1]
    assert not checked(alternating, data={**CUED, "repeats": False})[1]
    _, warned = checked(table, data=CUED, regressors={"use": ["cue", "stimulus", "bias"]})
    assert "'stimulus' is collinear with 'cue'" in warned


def test_check_of_go_and_no_go():
    data = {"choice": {"go": 1, "nogo": 0}, "columns": {"side": "lit"}}
    table = trained([0, 1], cues=[0.8, 0.2], accuracy=1)
    eager = table.assign(choice=np.where(table.index < 300, table["lit"], 1))
    report, warned = checked(eager.eval("correct = lit == choice"), data=data)
    assert "hits 100% early, 100% late; false alarms 0% early, 100% late" in report
    assert not warned
    assert "probably swapped" in checked(table.eval("choice = 1 - lit"), data=data)[1]


@pytest.mark.parametrize(
    ("data", "cues", "choices"),
    [
        ({"options": ["01", "02", "NA"]}, ["01", "02", "NA"], [3, 0, 1]),
        ({"choice": {"go": "lick", "nogo": ""}}, ["go", "nogo", "go"], [-1, 0, 1]),
    ],
)
def test_simulated_responses_are_read_back(data, cues, choices, read, save):
    data = {**data, "columns": {"side": "side"}}
    frame, settings = pd.DataFrame({"session": 1, "side": cues}), load_settings({"data": data})
    (like,) = read(frame.assign(choice=data.get("options", "lick")), **data)
    for table in (frame, save(frame.to_csv(index=False)))[: 1 + ("options" in data)]:
        design, rows = read_like(table, like, settings, need_choice=False)
        played = replace(design, trials=design.trials.assign(choice=choices, reward=0.0, state=1))
        (again,) = read(with_responses(table, rows, design, played, settings), **data)
        assert again.choice.tolist() == choices
        assert again.correct_side.tolist() == like.correct_side.tolist()
