"""Folders and globs, and the names that come from paths."""

import gzip

import pytest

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


def test_animals_of_one_session_each(save, read, tmp_path):
    for name in "ab":
        save("session,stimulus,choice\n1,1,left\n", f"{name}.csv")
    assert names(read(tmp_path)) == {"a": ["1"], "b": ["1"]}


def test_the_working_directory_has_a_name(save, read, monkeypatch):
    monkeypatch.chdir(save(DAY, "m1/day1.csv").parent)
    assert names(read(".")) == names(read("*.csv")) == {"m1": ["day1"]}
    assert names(read("day1.csv", columns={"session": False})) == {"m1": ["day1"]}


def test_a_name_with_brackets_is_no_glob(save, read):
    assert names(read(save(WHOLE, "m[1].csv"))) == {"m[1]": ["1", "2"]}


def test_results_inside_the_folder_are_not_input(save, read, tmp_path):
    save(WHOLE)
    save("subject,state\nm1,1\n", "fits/m1/trials.csv")
    save("{}", "fits/m1/provenance.json")
    assert names(read(tmp_path)) == {"m1": ["1", "2"]}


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
        ({"a/trials.csv": WHOLE, "b/trials.csv": WHOLE}, "would both be the subject 'trials'"),
        ({"m1/day1.csv": DAY, "m1/day2.xls": DAY}, "day2.xls: save it as xlsx"),
        ({"m1/day1.csv": DAY, "m1/day2.csv": ""}, "day2.csv is empty"),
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
