"""Each message names the place, what was expected and what was found."""

import gzip
import re

import pytest

from ioihsmm.data.read import read_cohort
from ioihsmm.settings.load import load_settings

FAULTS = {
    "missing column": ("stimulus", "stim", "expected the column 'stimulus', found .*'stim'"),
    "missing session": ("session", "block", "session: YOUR_COLUMN.*session: false"),
    "column twice": ("reward", "Choice", "one column 'choice', found 'choice', 'Choice'"),
    "third response": ("0,right", "0,up", "row 4, column 'choice'.*'up'.*none: .up"),
    "percent": ("0.25", "25", "row 3, column 'stimulus'.*'25'.*full_strength: 100"),
    "empty stimulus": ("0.25", "", "row 3, column 'stimulus'.*an empty cell"),
    "infinite stimulus": ("0.25", "1e999", "row 3, column 'stimulus'.*'1e999'"),
    "side for a stimulus": ("0.25", "left", "row 3.*data.columns.side"),
    "trial twice": (
        "2,3,0",
        "2,1,0",
        "007: trial 1 of the session '2'.*row 2.*row 4.*trial: false",
    ),
    "half a trial": ("2,3,0", "2,2.5,0", "row 4, column 'trial'.*whole number.*'2.5'"),
    "huge trial": ("2,3,0", "2,1e30,0", "row 4, column 'trial'"),
    "empty session": ("007,10,2", "007,,2", "row 6, column 'session'.*an empty cell"),
    "NA for a session": ("007,10,2", "007,NA,2", "row 6, column 'session'.*'NA'"),
    "totals": ("007,10,2,1,right", "007,Total,2,1,", "row 6.*remove the row"),
    "empty subject": ("007,10,2", ",10,2", "row 6, column 'subject'"),
    "unknown outcome": ("left,0", "left,2", "row 3, column 'reward'.*'2'.*rewarded:"),
    "folders collide": ("007", "müller_1", "'Müller_1' and 'müller_1'.*one folder"),
    "bare decimal comma": ("0.25", "0,25", "row 3: expected no more cells"),
    "open quote": ("0.25", '"0.25', "row 3: a cell opens with a quote"),
    "zero byte": ("0.25", "0\0.25", "zero bytes"),
    "no response": (r"(?<=\.5,)right", "", "'Müller_1': no trial has a response.*data.subjects"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_fault(fault, clean, refusal):
    old, new, message = FAULTS[fault]
    assert re.search(message, refusal(re.sub(old, new, clean)), re.DOTALL)


def test_rows_are_counted_as_a_spreadsheet_shows_them(clean, frame, refusal, tmp_path):
    faulty = "Title\n\n" + clean.replace("0.25", "25").replace("left,1\n", "left,1\n\n")
    assert "m1.csv, row 6," in refusal(faulty)
    frame.loc[1, "stimulus"] = 25
    frame.to_excel(tmp_path / "t.xlsx", startrow=2)
    assert "t.xlsx, row 5," in refusal(tmp_path / "t.xlsx")
    assert "The DataFrame, row 1," in refusal(frame)


def test_numeric_choices_are_never_guessed(refusal):
    message = refusal("session,stimulus,choice\n1,1,1\n1,-1,-1\n")
    assert re.search(r"left: '-1', right: '1'}}\n.*accuracy 100%", message)
    assert re.search(r"left: '1', right: '-1'}}\n.*accuracy 0%", message)


def test_zero_is_a_third_response_until_it_is_named(refusal):
    table = "session,stimulus,choice\n1,1,1\n1,-1,0\n"
    assert "row 3" in refusal(table, choice={"left": -1, "right": 1})


@pytest.mark.parametrize("extra", [",5", ",5,6", ",,,7"])
def test_a_long_row_far_down(extra, refusal):
    table = "session,stimulus,choice\n" + "1,1,left\n" * 500 + f"1,1,left{extra}\n"
    assert "row 502: expected no more cells" in refusal(table)


def test_ditto_marks_do_not_swallow_trials(refusal):
    table = 'session,stimulus,choice,note\n1,1,left,slow\n1,1,left,"\n1,1,left,"\n1,1,left,\n'
    assert "row 3: a cell opens with a quote" in refusal(table)


@pytest.mark.parametrize("rest", ["\n", "\n\n,,\n"])
def test_a_header_without_rows(rest, refusal):
    assert "expected rows below the header" in refusal(f"session,stimulus,choice{rest}")


@pytest.mark.parametrize("value", ["", "NaN", "inf", "1e999", "slow", "1e7"])
def test_a_regressor_that_is_not_finite(value, refusal):
    table = f"session,stimulus,choice,pupil\n1,1,left,1\n1,1,left,{value}\n"
    assert "row 3, column 'pupil'" in refusal(table, use=["pupil"])


@pytest.mark.parametrize(("separator", "number"), [("\t", "1,250"), (";", "1.250")])
def test_decimals_or_thousands(separator, number, refusal):
    table = "session stimulus choice rt\n1 1 left 980\n1 1 left N\n".replace(" ", separator)
    assert re.search("row 3.*\n.*thousands", refusal(table.replace("N", number), use=["rt"]))


def test_regressors_that_cannot_be(refusal):
    table = "session,stimulus,resp,pupil\n1,1,left,1\n"
    columns = {"choice": "resp"}
    assert "Did you mean 'pupil'?" in refusal(table, use=["pupils"], columns=columns)
    assert "give away" in refusal(table, use=["Resp"], columns=columns)
    assert "both stimulus and choice" in refusal(table, columns={"choice": "stimulus"})


@pytest.mark.parametrize(
    ("row", "message"),
    [(",,1,1", "a contrast here or"), ("1,0.5,1,1", "both sides"), ("-1,,1,1", "0 or more")],
)
def test_faults_in_ibls_contrasts(row, message, refusal):
    assert message in refusal(f"contrastLeft,contrastRight,choice,feedbackType\n{row}\n")


def test_a_sign_that_contradicts_the_side(refusal):
    table = "session,stimulus,cue,choice\n1,-1,left,left\n1,-1,right,left\n"
    assert "row 3" in refusal(table, columns={"side": "cue"})


@pytest.mark.parametrize("name", ["t.csv.gz", "t.xlsx", "t.parquet"])
def test_damaged_files(name, clean, frame, save, refusal):
    path = save(gzip.compress(clean.encode()), name)
    if writer := {"t.xlsx": frame.to_excel, "t.parquet": frame.to_parquet}.get(name):
        writer(path)
    for content in (path.read_bytes()[:-30], clean):
        assert re.match(f"Cannot read .*{name}: it is damaged", refusal(save(content, name)))


def test_a_cohort_goes_on_without_an_animal_that_never_responds(frame):
    frame.loc[frame["subject"] == "007", "choice"] = None
    animals, (left_out,) = read_cohort(frame, load_settings())
    assert [animal.subject for animal in animals] == ["Müller_1"]
    assert (left_out.subject, left_out.sessions, left_out.trials) == ("007", 2, 5)
