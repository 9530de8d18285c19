"""A user's own rows find their fitted trials, whatever pandas has made of the keys."""

import pandas as pd
import pytest

from ioihsmm.data.join import fitted_rows
from ioihsmm.errors import InputError, InputWarning
from ioihsmm.settings.load import load_settings

DAYS = "day,stimulus,choice,free\n02/09/2019,1,R,1\n02/09/2019,1,L,0\n25/08/2019,1,L,1\n"
COLUMNS = {"session": "day"}


def rows(frame, animal, **data):
    return fitted_rows(frame, animal, load_settings({"data": data})).tolist()


def test_numbers_for_names_and_rows_in_any_order(clean, save, read):
    frame, animal = pd.read_csv(save(clean)), read(clean)[0]
    assert rows(frame, animal) == [0, 1, 2, 3, 4, -1, -1]
    numeric = frame[:5].astype({"subject": int, "session": float})
    assert rows(numeric.iloc[[4, 0]].set_index(["session", "trial"]), animal) == [4, 0]
    with pytest.warns(InputWarning, match="lacks 1 row"):
        assert rows(numeric.assign(trial=[1, 2, 9, 1, 2]), animal) == [0, 1, -1, 3, 4]


def test_parsed_dates_and_no_trial_numbers(save, read):
    (animal,) = read(DAYS, columns=COLUMNS)
    frame = pd.read_csv(save(DAYS), parse_dates=["day"], dayfirst=True)
    assert rows(frame, animal, columns=COLUMNS) == [1, 2, 0]
    with pytest.raises(InputError, match="the choice that was fitted"):
        rows(frame[::-1], animal, columns=COLUMNS)
    with pytest.raises(InputError, match="all 2 rows"):
        rows(frame[1:], animal, columns=COLUMNS)


def test_rows_that_a_clock_and_the_days_of_their_stamps_put_in_order(read):
    stamps = ["2024-03-02 09:00:00", "2024-03-01 09:00:07", "2024-03-01 09:00:00"]
    frame = pd.DataFrame(
        {"session": stamps, "t": [0, 7.5, 0], "stimulus": 1, "choice": list("LRL")}
    )
    data = {"daily_sessions": True, "columns": {"time": "t"}}
    assert rows(frame, read(frame, **data)[0], **data) == [2, 1, 0]


def test_rows_that_were_not_kept(save, read):
    data = {"columns": COLUMNS, "keep": {"free": 1}}
    with pytest.warns(InputWarning, match="data.keep"):
        (animal,) = read(DAYS, **data)
    assert rows(pd.read_csv(save(DAYS)), animal, **data) == [1, -1, 0]


def test_rows_of_something_else(frame, read):
    animal = read(frame)[0]
    for other, message in (
        (frame[5:], "Expected rows of '007'"),
        (frame.assign(session=5), "No row"),
        (frame.drop(columns="session"), "a column 'session'"),
    ):
        with pytest.raises(InputError, match=message):
            rows(other, animal)
