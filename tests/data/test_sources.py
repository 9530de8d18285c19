"""Folders and globs, and the names that come from paths."""

import gzip
import json

import pytest

from ioihsmm.errors import InputWarning

DAY = "stimulus,choice\n1,right\n-1,left\n"
WHOLE = "session,stimulus,choice\n1,1,right\n2,-1,left\n"


def names(animals):
    return {animal.subject: animal.sessions for animal in animals}


@pytest.mark.parametrize("pattern", ["", "/*", "/*/day*", "/**/*.csv", "/**"])
def test_a_file_per_session(pattern, save, read, tmp_path):
    for name in ("m10/day1", "m2/day10", "m2/day2"):
        save(DAY, f"{name}.csv")
    for litter in ("m2/._day2.csv", "m2/~$day2.xlsx", "m2/notes.docx"):
        save("not a table", litter)
    animals = read(f"{tmp_path}{pattern}")
    assert list(names(animals).items()) == [("m2", ["day2", "day10"]), ("m10", ["day1"])]
    assert animals[0].trials["trial"].tolist() == [1, 2, 1, 2]


def test_a_file_per_session_that_says_which(save, read, tmp_path):
    save("session,stimulus,choice\n2,1,left\n", "m1/a.csv")
    save("session,stimulus,choice\n1,1,left\n", "m1/b.csv")
    assert names(read(tmp_path)) == {"m1": ["1", "2"]}


def test_a_file_per_animal(save, read, tmp_path):
    save(gzip.compress(WHOLE.encode()), "m1.2.csv.gz")
    save(WHOLE.replace(",", "\t"), "007.tsv")
    assert names(read(tmp_path)) == {"007": ["1", "2"], "m1.2": ["1", "2"]}


def test_animals_of_one_session_each(save, read, answers, tmp_path):
    for name in ("known/m1", "known/m2", "other/a", "other/b"):
        save("session,stimulus,choice\n1,1,left\n", f"{name}.csv")
    assert names(read(tmp_path / "known")) == {"m1": ["1"], "m2": ["1"]}
    assert {"path_names": "{subject}"} in answers(tmp_path / "other")


def test_the_working_directory_has_a_name(save, read, monkeypatch):
    monkeypatch.chdir(save(DAY, "m1/day1.csv").parent)
    assert names(read(".")) == names(read("*.csv")) == {"m1": ["day1"]}
    assert names(read("day1.csv", columns={"session": False})) == {"m1": ["day1"]}


def test_a_name_with_brackets_is_no_glob(save, read):
    assert names(read(save(WHOLE, "m[1].csv"))) == {"m[1]": ["1", "2"]}


@pytest.mark.parametrize("folder", ["exp [2024]", "exp [[]2024]"])
def test_a_glob_in_a_folder_with_brackets(folder, save, read, tmp_path):
    save(WHOLE, "exp [2024]/m1.csv")
    assert names(read(f"{tmp_path}/{folder}/*.csv")) == {"m1": ["1", "2"]}


@pytest.mark.parametrize("record", ["provenance.json", ".ioihsmm/cohort.json"])
def test_results_inside_the_folder_are_not_input(record, save, read, tmp_path):
    save(WHOLE)
    save("subject,state\nm1,1\n", "study/population/subjects.csv")
    save('{"ioihsmm_version": "0.2.0"}', f"study/{record}")
    assert names(read(tmp_path)) == {"m1": ["1", "2"]}


@pytest.mark.parametrize("source", ["", "m1"])
@pytest.mark.parametrize("listed", [{"files": ["curves.csv", "trials.csv"]}, {}])
def test_a_fit_hides_only_its_own_files(source, listed, save, read, tmp_path):
    for name in ("day1.csv", "day2.csv"):
        save(DAY, f"m1/{name}")
    for name in listed.get("files", ["states.csv", "trials.csv"]):
        save("subject,state\nm1,1\n", f"m1/{name}")
    save(json.dumps({"ioihsmm_version": "0.1.0", "subject": "m1", **listed}), "m1/provenance.json")
    assert names(read(tmp_path / source)) == {"m1": ["day1", "day2"]}


def test_another_programs_record_hides_nothing(save, read, tmp_path):
    save(DAY, "m1/day1.csv")
    save('{"rig": 3}', "m1/provenance.json")
    assert names(read(tmp_path)) == {"m1": ["day1"]}


@pytest.mark.parametrize("content", ["", "stimulus,choice\n"])
def test_the_file_of_an_aborted_session(content, save, read, tmp_path):
    for name, text in (("day1", DAY), ("day2", content), ("day3", DAY)):
        save(text, f"m1/{name}.csv")
    with pytest.warns(InputWarning, match="1 file without trials left out: .*day2.csv"):
        assert names(read(tmp_path)) == {"m1": ["day1", "day3"]}


def test_files_may_differ_in_their_other_columns(save, read, tmp_path):
    save("stimulus,choice,note\n1,left,7\n", "m1/1.csv")
    save("note;choice;stimulus;rt\nslow;right;0,5;2\n", "m1/2.csv")
    (animal,) = read(tmp_path)
    assert animal.trials["note"].tolist() == ["7", "slow"]
    assert animal.trials["stimulus"].tolist() == [1, 0.5]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"m1/day1.csv": DAY, "m1/day1.tsv": DAY}, "is both in"),
        ({"a/trials.csv": WHOLE, "b/trials.csv": WHOLE}, "path_names: '{subject}/*'"),
        ({"m1/day1.csv": DAY, "m1/day2.xls": DAY}, "day2.xls: save it as xlsx"),
        ({"m1/day2.csv": ""}, "day2.csv is empty"),
        ({"notes.docx": ""}, "found none"),
    ],
)
def test_no_file_is_lost_or_counted_twice(files, message, save, refusal, tmp_path):
    for name, content in files.items():
        save(content, name)
    assert message in refusal(tmp_path)


@pytest.mark.parametrize("source", ["nowhere.csv", "", "~nobody_at_all/t.csv"])
def test_a_wrong_path(source, refusal):
    assert "no such file" in refusal(source)


def test_something_that_is_no_table(refusal):
    assert "found dict" in refusal({"session": [1]})
