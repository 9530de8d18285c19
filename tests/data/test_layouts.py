"""Other names and codings than the default."""

import numpy as np
import pandas as pd
import pytest

from ioihsmm.data.checks import input_warnings
from ioihsmm.errors import InputWarning
from ioihsmm.settings.load import load_settings

NATIVE = """\
contrastLeft,contrastRight,choice,feedbackType
1,,1,1
,0.25,1,-1
,0,-1,1
0.5,,0,-1
"""


def test_defaults_of_the_optional_columns(read):
    (animal,) = read("session,stimulus,choice\n1,1,right\n1,1,left\n1,0,left\n2,-1\n2,-1,left\n")
    assert animal.subject == "m1"
    assert animal.trials["trial"].tolist() == [1, 2, 3, 1, 2]
    assert np.array_equal(animal.trials["reward"], [1, 0, np.nan, 0, 1], equal_nan=True)


def test_a_frame_without_subjects_takes_the_name_that_is_asked_for(frame, read):
    frame = frame.drop(columns="subject")
    assert read(frame)[0].subject == "animal"
    assert read(frame, subjects="m7")[0].subject == "m7"


def test_a_configured_layout(read):
    (animal,) = read(
        "Day No,contrast,pos,resp,outcome\n1,100,2,0,hit\n1,12.5,1,1.0,miss\n1,0,,9,\n",
        columns={
            "session": "day_no",
            "stimulus": "contrast",
            "side": "pos",
            "choice": "resp",
            "reward": "outcome",
        },
        full_strength=100,
        side={"left": 1, "right": 2},
        choice={"left": 1, "right": 0, "none": 9},
        reward={"rewarded": "Hit", "unrewarded": ["miss"]},
    )
    assert animal.trials["stimulus"].tolist() == [1, -0.125, 0]
    assert animal.choice.tolist() == [1, -1, 0]
    assert np.array_equal(animal.trials["reward"], [1, 0, np.nan], equal_nan=True)


@pytest.mark.parametrize("full", [1, 100])
def test_a_percent_sign_is_not_applied_twice(full, read):
    (animal,) = read("session,stimulus,choice\n1,-50%,left\n", full_strength=full)
    assert animal.trials["stimulus"].tolist() == [-0.5]


def test_a_side_alone_has_full_strength(read):
    (animal,) = read("session,cue,choice\n1,L,left\n1,right,left\n", columns={"side": "cue"})
    assert animal.trials["stimulus"].tolist() == [-1, 1]


def test_ibls_minus_one_is_right(save, read):
    (animal,) = read(save(NATIVE, "KS014/2019-08-06.csv"))
    assert (animal.subject, animal.sessions) == ("KS014", ["2019-08-06"])
    assert animal.trials["stimulus"].tolist() == [-1, 0.25, 0, -0.5]
    assert animal.choice.tolist() == [-1, -1, 1, 0]
    assert animal.trials["reward"].tolist() == [1, 0, 1, 0]


def test_ibls_coding_needs_all_of_ibls_columns(refusal):
    assert "never guessed" in refusal(NATIVE.replace("feedbackType", "outcome"))


def test_a_configured_coding_outranks_ibls(read):
    (animal,) = read(NATIVE, choice={"left": -1, "right": 1, "none": 0})
    assert animal.choice.tolist() == [1, 1, -1, 0]


def test_ibls_aggregate_is_in_the_order_of_time_not_of_ids(save, read):
    starts = pd.to_datetime(["2019-08-07 09:00"] * 2 + ["2019-08-06 10:35"] * 2)
    table = pd.read_csv(save(NATIVE)).assign(session=list("aabb"), session_start_time=starts)
    (animal,) = read(table)
    assert animal.trials["stimulus"].tolist() == [0, -0.5, -1, 0.25]


def aggregate(save, *sessions):
    """IBL's table of one mouse, from each session's id, day and protocol."""
    table = pd.read_csv(save(NATIVE, "native.csv"))
    parts = [
        table.assign(
            session=key, session_start_time=f"2021-05-0{day} 09:00", task_protocol=protocol
        )
        for key, day, protocol in sessions
    ]
    return save(pd.concat(parts).to_parquet(), "NY_12/#2024-01-01#/_ibl_subjectTrials.table.pqt")


def test_an_aggregate_is_named_after_its_folder_and_says_what_is_not_training(save, read):
    names = ["trainingChoiceWorld", "biasedChoiceWorld", "trainingChoiceWorld"]
    path = aggregate(save, *zip("abc", (1, 2, 3), names, strict=True))
    (animal,) = read(path)
    assert animal.subject == "NY_12"
    warned = "".join(input_warnings(animal, load_settings()))
    assert "does not include 2 sessions ('2021-05-02 09:00', '2021-05-03 09:00')" in warned


def test_aggregates_in_one_folder_are_several_mice(save, read):
    path = aggregate(save, ("a", 1, ""), ("b", 2, ""))
    path.with_suffix(".f3a9.pqt").write_bytes(path.read_bytes())
    assert [len(animal.sessions) for animal in read(path.parent)] == [2, 2]


def test_a_session_that_was_registered_twice(save, refusal, answered):
    path = aggregate(save, ("e1", 1, ""), ("e2", 2, ""), ("e3", 2, ""))
    assert "session of 2021-05-02 09:00 is registered as 'e2', 'e3'" in refusal(path)
    with pytest.warns(InputWarning, match="leaves out 4 rows"):
        assert answered(path)[0].session_starts.tolist() == [0, 4, 8]
    assert answered(path, -1)[0].session_starts.tolist() == [0, 4, 8, 12]


def test_of_ones_revisions_the_last_counts(save, read, tmp_path):
    for rows, folder in ((5, ""), (3, "#2023-02-20#/"), (4, "#2021-01-01#/")):
        text = "".join(NATIVE.splitlines(keepends=True)[:rows])
        save(text, f"m1/2019-08-06/001/alf/{folder}_ibl_trials.table.csv")
    for source in (tmp_path, f"{tmp_path}/*/*/*/alf/**/*.csv"):
        assert len(read(source)[0].trials) == 2


def test_ones_cache(save, read, tmp_path):
    for path in ("KS014/2019-08-07/001/alf", "KS014/2019-08-06/002/alf", "KS01/2019-08-06/1/alf"):
        save(NATIVE, f"lab/Subjects/{path}/_ibl_trials.table.csv")
    assert {animal.subject: animal.sessions for animal in read(tmp_path)} == {
        "KS01": ["2019-08-06_1"],
        "KS014": ["2019-08-06_002", "2019-08-07_001"],
    }


def test_chosen_subjects_are_read_whatever_the_others_hold(clean, read, refusal):
    faulty = clean.replace("0.5,right", "50,up")
    assert [animal.subject for animal in read(faulty, subjects="007")] == ["007"]
    assert "('007', 'Müller_1'), found '7'" in refusal(clean, subjects=7)


@pytest.mark.parametrize(
    ("table", "role", "name"),
    [
        ("Mouse ID,session,stimulus,choice\na,1,1,left\nb,2,1,left\n", "subject", "Mouse ID"),
        ("trial_num,session,stimulus,choice\n3,1,1,left\n2,1,1,right\n", "trial", "trial_num"),
        ("date,contrastLeft,contrastRight,choice\n1,1,,left\n2,1,,left\n", "session", "date"),
    ],
)
def test_a_column_that_would_change_the_result_is_not_passed_over(table, role, name, answers):
    assert answers(table) == [{"columns": {role: name}}, {"columns": {role: False}}]


def test_a_strength_beside_the_side_is_not_passed_over(answered):
    table = "session,cue,contrast,choice\n1,L,1,left\n1,R,0.5,left\n"
    assert answered(table, columns={"side": "cue"})[0].trials["stimulus"].tolist() == [-1, 0.5]


def test_trial_numbers_under_another_name_that_agree_with_the_rows_need_no_setting(read):
    table = "trial_num,session,stimulus,choice\n1,1,1,left\n2,1,1,left\n1,2,1,left\n"
    assert read(table)[0].trials["trial"].tolist() == [1, 2, 1]
