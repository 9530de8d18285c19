import pandas as pd
import pytest

from ioihsmm.analysis.subjects import read_subjects
from ioihsmm.errors import InputError, InputWarning
from ioihsmm.settings.analysis import GroupSettings

ANIMALS = ["007", "m2", "NA", "m4"]
CLEAN = "subject,genotype,lab\n007,null,x\nm2,+/+,x\nNA,null,y\nm4,+/+,y\n"


@pytest.fixture
def read(tmp_path):
    def read(text, **settings):
        (tmp_path / "subjects.csv").write_bytes(text.encode())
        return read_subjects(tmp_path / "subjects.csv", GroupSettings(**settings), ANIMALS)

    return read


def test_every_column_but_the_strata_is_a_grouping(read):
    assert read(CLEAN)["grouping"].tolist() == ["genotype"] * 4 + ["lab"] * 4
    assert read(CLEAN, strata="Lab").to_dict("list") == {
        "subject": ANIMALS,
        "grouping": ["genotype"] * 4,
        "group": ["null", "+/+"] * 2,
        "stratum": [*"xxyy"],
    }


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n").replace(",", ";"),
        CLEAN.replace(",", " , ").replace("subject", "Subject"),
        "Colony of 2024,,\n,,\n" + CLEAN + ",,\n",
        CLEAN + "other,third,z\nother,third,z\n",
    ],
    ids=["Excel", "spaces", "title", "other animals"],
)
def test_a_table_as_people_save_it(read, text):
    pd.testing.assert_frame_equal(read(text), read(CLEAN))


@pytest.mark.parametrize("empty", ["", "NA", "#N/A"])
def test_an_empty_cell_is_no_group(read, empty):
    members = read(CLEAN.replace("m4,+/+", f"m4,{empty}"), by="genotype")
    assert members["subject"].tolist() == ANIMALS[:3]


def test_numbers_with_gaps_name_groups_as_they_were_typed():
    frame = pd.DataFrame({"subject": ANIMALS, "dose": [0, 5, None, 5]})
    assert read_subjects(frame, GroupSettings(), ANIMALS)["group"].tolist() == ["0", "5", "5"]


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        (CLEAN.replace("subject", "mouse"), {}, "needs a column 'subject'"),
        (CLEAN.replace("007", "07"), {}, "none for '007'. Is '07' meant"),
        (CLEAN + "m2,null,x\n", {}, "several for 'm2'"),
        (CLEAN, {"by": "sex"}, "needs a column 'sex' for analysis.groups.by"),
        ("subject\n" + "\n".join(ANIMALS), {}, "needs a column of groups"),
        (CLEAN.replace("null", "+/+"), {"by": "genotype"}, "expected two groups or more"),
        (CLEAN.replace("+/+,y", "+/+,"), {"strata": "lab"}, "empty for 'm4'"),
        (CLEAN, {"by": "lab", "strata": "lab"}, "cannot be told apart"),
    ],
)
def test_mistakes_are_named(read, text, settings, message):
    with pytest.raises(InputError, match=message):
        read(text, **settings)


def test_groups_without_a_table_are_a_mistake():
    assert read_subjects(None, GroupSettings(), ANIMALS) is None
    with pytest.raises(InputError, match="there is none"):
        read_subjects(None, GroupSettings(by="genotype"), ANIMALS)


def test_a_column_that_holds_no_groups_is_passed_over_with_a_warning():
    frame = pd.DataFrame({"subject": ANIMALS, "sex": [*"FMFM"], "grams": [21, 22.5, 19, 24]})
    with pytest.warns(InputWarning, match="'grams' is not compared"):
        assert set(read_subjects(frame, GroupSettings(), ANIMALS)["grouping"]) == {"sex"}


def test_groups_that_differ_only_in_case_stay_apart_with_a_warning():
    frame = pd.DataFrame({"subject": ANIMALS, "genotype": ["AA", "Aa", "AA", "Aa"]})
    with pytest.warns(InputWarning, match="differ only in case"):
        assert read_subjects(frame, GroupSettings(), ANIMALS)["group"].nunique() == 2
