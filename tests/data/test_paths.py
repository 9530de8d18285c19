"""Subjects and sessions from paths: right, or asked about with a line that makes them right."""

import pytest

from ioihsmm.errors import InputWarning

pytestmark = pytest.mark.filterwarnings("error")

DAY = "stimulus,choice\n1,right\n-1,left\n"
DATES = ("2024-03-01", "2024-03-02")


@pytest.fixture
def tree(save, tmp_path):
    def tree(pattern, animals=("m1", "m2"), days=DATES, content=DAY):
        for animal in animals:
            for day in days:
                save(content.format(a=animal, d=day), "study/" + pattern.format(a=animal, d=day))
        return tmp_path / "study"

    return tree


def names(animals):
    return {animal.subject: len(animal.sessions) for animal in animals}


@pytest.mark.parametrize(
    ("pattern", "days"),
    [
        ("{a}/{d}/trials.csv", DATES),
        ("{a}/{d}/trials.csv", ("Day 1", "Day 2")),
        ("{a}/{d}/trials.csv", ("20240301_0930", "20240301_1400")),
        ("{a}/{d}/001/trials.csv", DATES),
        ("{a}/{d}/{a}_{d}.csv", DATES),
        ("{a}/week1/{d}.csv", ("day1", "day2")),
        ("{a}/{d}/001/alf/task_00/#2024-05-06#/t.csv", DATES),
        ("{a}/2024-03-01/001/alf/{d}/t.csv", ("task_00", "task_01")),
        ("{a}/{a}_{d}.csv", DATES),
        ("{a}/{d}.csv", ("2024-03-01_1", "2024-03-01_2")),
        ("{a}/{d}.csv", ("2024-03-01_am", "2024-03-01_pm")),
        ("{a}/{d}.csv", ("190825", "190825b")),
        ("{a}/{d}.csv", ("stage1_2024-03-01", "stage2_2024-03-02")),
        ("{a}/{d}.csv", ("rig_2024-03-01_093000", "rig_2024-03-01_140000")),
        ("{a}/{d}.csv", ("day1_run1", "day1_run2")),
        ("{a}/{d}.csv", ("Mar_04", "Apr_04")),
        ("{a}/{d}_{a}.csv", ("Tag1", "Tag2")),
        ("{d}/{a}/{d}.csv", ("week1", "week2")),
    ],
)
def test_paths_that_can_be_read_in_one_way(pattern, days, tree, read):
    assert names(read(tree(pattern, days=days))) == {"m1": 2, "m2": 2}


@pytest.mark.parametrize(
    ("pattern", "animals", "days"),
    [
        ("{a}_{d}.csv", ("m1", "m2"), DATES),
        ("{a}_{d}.csv", ("CSHL_007", "CSHL_008"), DATES),
        ("{a}_{d}.csv", ("Ada", "Bo"), ("day1", "day2")),
        ("{a}_{d}.csv", ("101", "102"), ("240301", "240302")),
        ("{a}-{d}.csv", ("m1", "m2"), ("s1", "s2")),
        ("{a}_{d}.csv", ("m1", "m2"), ("1", "2")),
        ("{d}_{a}.csv", ("ZM_1097", "ZM_1098"), DATES),
        ("{d} {a}.csv", ("101", "102"), DATES),
        ("cohort1/{a}_{d}.csv", ("m1", "m2"), DATES),
        ("{d}/{a}.csv", ("m1", "m2"), DATES),
        ("{d}/{a}/trials.csv", ("m1", "m2"), DATES),
        ("{a}_{d}/trials.csv", ("m1", "m2"), DATES),
        ("{a}/{d}/trials.csv", ("m1", "m2"), ("1", "2")),
        ("{a}/training/{d}.csv", ("m1", "m2"), DATES),
        ("{a}_{d}.csv", ("Ada", "Bo"), ("Tag1", "Tag2")),
        ("{a}_{d}.csv", ("m1", "m2"), ("Mar04", "Mar05")),
        ("{a}_{d}.csv", ("m12", "m13"), ("24_03_04", "24_03_05")),
        ("{a}_{d}.csv", ("rat_12", "rat_13"), ("04-03-2024", "05-03-2024")),
        ("{a}_{d}.csv", ("小白", "小黑"), ("2024年3月4日", "2024年3月5日")),
        ("{a}/{d}/{a}_{d}.csv", ("Ada", "Bo"), ("jour1", "jour2")),
        ("{a}/{d}/trials.csv", ("KS014",), ("Tag1", "Tag2")),
        ("{d}/{a}.csv", ("KS014",), ("s1", "s2")),
        ("{d}/{a}.csv", ("Ada", "Bo"), ("240304", "240305")),
        ("{d}/{a}/trials.csv", ("101", "102"), DATES),
        ("{d}/{a}.csv", ("R1", "R2"), DATES),
        ("{d}_{a}.csv", ("1", "2"), DATES),
        ("{a}/{d}/{a}_log_20{d}0915.csv", ("fern",), ("230511", "230512")),
        ("{a}/{d}/beh/{a}_{d}_beh.tsv", ("sub-01", "sub-02"), ("ses-1", "ses-2")),
    ],
)
def test_paths_that_are_asked_about(pattern, animals, days, tree, answered):
    assert names(answered(tree(pattern, animals, days))) == dict.fromkeys(animals, 2)


def test_the_usual_reading_is_always_among_the_answers(tree, answered):
    assert names(answered(tree("{a}_{d}.csv", ("Ada", "Bo")), -1)) == {"study": 4}


@pytest.mark.parametrize("pattern", ["{a}_{d}.csv", "{a}/{d}/{a}_log_{d}.csv"])
@pytest.mark.parametrize(
    ("session", "days"), [("1", DATES), ("1", ("Tag1", "Tag2")), ("1", ("110523", "120523"))]
)
def test_files_of_a_day_that_all_say_session_1(pattern, session, days, tree, answered):
    folder = tree(pattern, days=days, content=f"session,stimulus,choice\n{session},1,R\n")
    assert names(answered(folder)) == {"m1": 2, "m2": 2}


@pytest.mark.parametrize("stages", [("shaping", "full"), ("2024-03", "2024-04")])
def test_folders_that_follow_one_another_may_be_stages(stages, tree, answered):
    tree("{a}/{d}.csv", stages[:1], ("day1", "day2"))
    assert names(answered(tree("{a}/{d}.csv", stages[1:], ("day3", "day10")))) == {"study": 4}


def test_files_that_repeat_their_folders_name_are_its_sessions(tree, read):
    folder = tree("{a}/{a}_{d}.csv", ("Ada", "W2"), ("shaping_20240301", "2afc_20240302"))
    assert names(read(folder)) == {"Ada": 2, "W2": 2}


def test_namesakes_in_two_groups(tree, answers):
    tree("wt/{a}/{d}.csv", ["m1"], ("day1", "day2"))
    assert len(answers(tree("ko/{a}/{d}.csv", ["m1"], ("day3", "day4")))) > 1


def test_runs_that_are_numbered_after_the_date(tree, read):
    days = ("2024-03-01_001", "2024-03-02_012", "2024-03-04_001")
    assert names(read(tree("{a}/{d}.csv", ("Ada", "IBL-T1"), days))) == {"Ada": 3, "IBL-T1": 3}


def test_a_session_may_be_named_by_several_folders(tree, answered):
    for run in "12":
        folder = tree("{a}/{d}/" + run + ".csv", days=("Tag1", "Tag2"))
    assert answered(folder)[1].sessions == ["Tag1_1", "Tag1_2", "Tag2_1", "Tag2_2"]


def test_a_folder_per_day_with_a_column_of_subjects(tree, read):
    folder = tree("{d}/{a}.csv", content="subject,stimulus,choice\n{a},1,R\n")
    assert names(read(folder)) == {"m1": 2, "m2": 2}


def test_animals_on_different_days_in_one_folder(save, refusal, tmp_path):
    for name in ("m1_2024-03-01", "m2_2024-04-01"):
        save(DAY, f"{name}.csv")
    assert "path_names" in refusal(tmp_path)


def test_names_that_may_be_animals_or_conditions(save, read, answered, tmp_path):
    for name in ("saline_2024-03-01", "drug_2024-03-02"):
        save(DAY, f"m1/{name}.csv")
        save(DAY, f"cohort/{name}.csv")
    assert names(read(tmp_path / "m1")) == {"m1": 2}
    assert names(answered(tmp_path / "cohort")) == {"cohort": 2}
    assert names(answered(tmp_path / "cohort", 1)) == {"drug": 1, "saline": 1}


def test_a_pattern_that_does_not_fit(tree, refusal):
    folder = tree("{a}_x_y.csv")
    assert "in several ways" in refusal(folder, path_names="{subject}_{session}")
    assert "ends in" in refusal(folder, path_names="{subject}-{session}")
    assert "once each" in refusal(folder, path_names="{mouse}")


def test_text_files_count_if_they_are_tables(save, read, tmp_path):
    save(DAY, "m1/day1.csv")
    save(DAY, "m1/day1.txt")
    save(DAY.replace(",", "\t"), "m1/day2.txt")
    save("The choice column is new\nfrom today.\n", "m1/notes.txt")
    assert read(tmp_path)[0].sessions == ["day1", "day2"]


def test_a_session_in_a_format_that_is_not_read(save, read, tmp_path):
    for name in ("day1.csv", "day1.mat", "rig.json"):
        save(DAY, f"m1/{name}")
    read(tmp_path)
    save(DAY, "m1/day2.mat")
    with pytest.warns(InputWarning, match="day2.mat: it is a MATLAB file"):
        read(tmp_path)


@pytest.mark.parametrize("name", ["day2.log", "day2"])
def test_files_among_an_animals_sessions(name, save, read, tmp_path):
    for each in ("day1.csv", name):
        save(DAY, f"m1/{each}")
    with pytest.warns(InputWarning, match="not read"):
        read(tmp_path)


def test_a_folder_among_an_animals_sessions(save, refusal, tmp_path):
    for name in ("day1", "day2", "extra/day1", "extra/day4"):
        save(DAY, f"m1/{name}.csv")
    assert "extra lies within another animal's" in refusal(tmp_path)


def test_a_glob_that_misses_collections(tree, save, read):
    folder = tree("{a}/{d}/001/alf/t.csv")
    save(DAY, "study/m1/2024-03-03/001/alf/task_00/t.csv")
    assert names(read(f"{folder}/*/*/*/alf/**/t.csv")) == {"m1": 3, "m2": 2}
    with pytest.warns(InputWarning, match="misses 1 table"):
        read(f"{folder}/*/*/*/alf/t.csv")


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("t.mat", "writetable"),
        ("t.zip", "Unpack"),
        ("t.pkl", "read_pickle"),
        ("t.npy", "ibl.folder"),
    ],
)
def test_formats_that_are_not_read_are_named(name, advice, save, refusal, tmp_path):
    assert advice in refusal(save(b"\x80\x00", name))
    assert advice in refusal(tmp_path)


@pytest.mark.parametrize(
    ("pattern", "animals", "days", "content"),
    [
        ("{a}.csv", ("101", "102"), ("",), DAY),
        ("{a}.csv", ("s1", "s2"), ("",), DAY),
        ("box{a}/{d}.csv", ("",), ("2024-03-01_1", "2024-03-01_2", "2024-03-02_1"), DAY),
        ("{d}/box{a}.csv", ("1", "2"), DATES, DAY),
        ("Ada_{a}.csv", ("1", "3"), ("",), "session,stimulus,choice\n{a}1,1,R\n{a}2,-1,L\n"),
    ],
)
def test_numbered_files_may_be_animals_or_sessions(pattern, animals, days, content, tree, refusal):
    assert "do not say which files" in refusal(tree(pattern, animals, days, content))


def test_an_animal_and_its_day_without_a_gap(tree, answered):
    assert names(answered(tree("{a}d{d}.csv", days=(1, 2)))) == {"m1": 2, "m2": 2}


def test_a_column_that_names_one_animal_in_two_folders(tree, answered):
    folder = tree("{a}/{a}_{d}.csv", content="mouse,session,stimulus,choice\nAda,{a}{d},1,R\n")
    assert names(answered(folder, session_order="names")) == {"Ada": 4}


def test_a_table_of_subjects_beside_the_trials(tree, save, read):
    save("subject,sex\nm1,f\n", "study/subjects.csv")
    with pytest.warns(InputWarning, match="without trials left out: .*subjects.csv"):
        assert names(read(tree("{a}/{d}.csv"))) == {"m1": 2, "m2": 2}
