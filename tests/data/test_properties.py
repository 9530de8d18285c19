"""What holds for every table."""

import csv
import io
import tempfile
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ioihsmm.data.read import read_animals, read_cohort
from ioihsmm.data.sessions import session_order
from ioihsmm.errors import InputError
from ioihsmm.settings import Settings
from ioihsmm.settings.data import DataSettings
from ioihsmm.support.files import folder_name, read_table, write_table

pytestmark = pytest.mark.filterwarnings("ignore::ioihsmm.errors.InputWarning")
settings.register_profile("reader", derandomize=True, database=None, deadline=None)
seeded = settings.get_profile("reader")

HEADER = ["subject", "session", "trial", "stimulus", "choice"]
NAMES = ["007", "7", "NA", "../x", "a b", "Müller_1", "$x^$", "<b>", "=1+1", 'a"b', "a,b;c"]
SPELLINGS = {-1: ["left", "L", " Left "], 1: ["right", "r", "RIGHT"], 0: ["", "NA", "nan"]}

tables = st.dictionaries(
    st.tuples(st.sampled_from(NAMES), st.integers(0, 12), st.integers(0, 1200)),
    st.tuples(st.floats(-1, 1), st.sampled_from([-1, 1, 0])),
    min_size=1,
    max_size=12,
)


def read_bytes(content, reader):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "t.csv")
        path.write_bytes(content)
        return reader(path, Settings())


@settings(seeded, max_examples=60)
@given(tables, st.data())
def test_any_saving_of_any_table_gives_its_trials(table, data):
    def pick(*options):
        return data.draw(st.sampled_from(options))

    separator, decimal = pick(",.", "\t.", ";,")
    prefix = pick("", "day", "Session ")
    rows = [
        [name, f"{prefix}{session}", trial, repr(x).replace(".", decimal), pick(*SPELLINGS[choice])]
        for (name, session, trial), (x, choice) in table.items()
    ]
    columns = data.draw(st.permutations(range(len(HEADER))))
    text = io.StringIO()
    text.write(pick("", "\ufeff") + pick("", "Our mice, 2019\n\n"))
    writer = csv.writer(
        text,
        delimiter=separator,
        lineterminator=pick("\n", "\r\n", "\r\r\n"),
        quoting=pick(csv.QUOTE_MINIMAL, csv.QUOTE_ALL),
    )
    header = list(map(pick(str.lower, str.title, str.upper), HEADER))
    writer.writerows([row[column] for column in columns] for row in [header, *rows])

    animals, unfittable = read_bytes(text.getvalue().encode(), read_cohort)
    assert sum(len(a.x) for a in animals) + sum(each.trials for each in unfittable) == len(table)
    for animal in animals:
        expected = [
            [f"{prefix}{session}", trial, *values]
            for (name, session, trial), values in sorted(table.items())
            if name == animal.subject
        ]
        assert animal.trials[HEADER[1:]].to_numpy().tolist() == expected


@settings(seeded, max_examples=15)
@given(tables)
def test_an_animal_does_not_depend_on_the_others_or_on_the_order_of_rows(table):
    rows = [(*key, x, SPELLINGS[choice or 1][0]) for key, (x, choice) in table.items()]
    frame = pd.DataFrame(rows, columns=HEADER)
    animal = read_animals(frame, Settings())[-1]
    (alone,) = read_animals(frame[frame["subject"] == animal.subject][::-1], Settings())
    assert alone.digest() == animal.digest()


@settings(seeded, max_examples=120)
@given(
    st.lists(
        st.tuples(
            st.integers(0, 95),
            st.integers(0, 30),
            st.sampled_from([*(c.encode() for c in ',;\t\n\r"\0 .-%e9²٣'), b"", b"\xff"]),
        ),
        min_size=1,
        max_size=4,
    )
)
def test_a_damaged_file_is_read_soundly_or_refused(edits):
    content = b"subject,session,trial,stimulus,choice,reward\na,1,1,-1,left,1\na,1,2,0.5,,0\n"
    content += b"a,2,1,0,right,1\n"
    for start, length, insert in edits:
        content = content[:start] + insert + content[start + length**2 // 100 :]
    with suppress(InputError):
        for animal in read_bytes(content, read_animals):
            assert np.isfinite(animal.x).all()
            assert animal.trials["stimulus"].between(-1, 1).all()
            assert not animal.trials.duplicated(["session", "trial"]).any()


@settings(seeded, max_examples=300)
@given(
    st.dates(date(1995, 1, 1), date(2040, 1, 1)),
    st.sets(st.integers(0, 400), min_size=2, max_size=6),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%Y-%m-%d", "%d.%m.%y", "%m-%d-%y", "%y%m%d"])
    | st.sampled_from(["%d%m%y", "%m%d%Y", "%Y%m%d", "%d %B %Y", "%b %d, %y", "%a %d-%b-%y"]),
    st.sampled_from(["{}", "m1_{}", "{}_002", "{} 10:30", "m12-{}"]),
)
def test_dates_are_never_put_in_a_wrong_order(start, days, form, around):
    names = [around.format((start + timedelta(day)).strftime(form)) for day in sorted(days)]
    try:
        order = session_order({"m1": sorted(names)}, DataSettings())
    except InputError as error:
        assert "ambiguous" in str(error)
        parts = (part.lower() for part in form.replace("b", "m") if part in "dmyY")
        order = session_order({"m1": sorted(names)}, DataSettings(date_order="".join(parts)))
    assert order["m1"] == names


names = st.sampled_from(NAMES) | st.text(
    st.characters(codec="utf-8", exclude_characters="\0\r"), min_size=1
)


@settings(seeded, max_examples=100)
@given(names)
def test_a_folders_name_means_nothing_to_a_path_or_a_shell(name):
    folder = folder_name(name)
    assert all(character.isalnum() or character in "_.-" for character in folder)
    assert folder[0] not in ".-"
    assert len(folder.encode()) <= 255


@settings(seeded, max_examples=60)
@given(st.lists(names | st.sampled_from(["-x", "+1", "@a", " =a", "'a", "a\nb"]), min_size=1))
def test_names_come_back_from_a_table_that_holds_no_formula(subjects):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "t.csv")
        write_table(pd.DataFrame({"subject": subjects, "n": 1}), path)
        assert read_table(path)["subject"].tolist() == subjects
        with path.open(newline="", encoding="utf-8") as file:
            assert not any(row[0].lstrip().startswith(tuple("=+@")) for row in csv.reader(file))
