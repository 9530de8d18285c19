"""Sessions come in the order of time, or there is a message."""

import pandas as pd
import pytest

from ioihsmm.errors import InputWarning

pytestmark = pytest.mark.filterwarnings("error")


def table(sessions, subject="m1"):
    return pd.DataFrame({"subject": subject, "session": sessions, "stimulus": 1, "choice": "left"})


@pytest.mark.parametrize(
    "sessions",
    [
        ["-1", "2", "2.25", "2.5", "10"],
        ["day2", "Day 3", "day3b", "DAY_10"],
        ["a", "B", "c"],
        ["w1d2", "w1d10", "w2d1"],
        ["2019-8-25", "2019-09-01", "2019-10-01"],
        ["25/08/2019", "01/09/2019", "2/1/2020"],
        ["08/25/2019", "09/01/2019", "1/2/2020"],
        ["30.08.19", "01.09.19", "02.01.20"],
        ["01/02/2019", "02/02/2019", "03/02/2019"],
        ["25-Aug-19", "01-Sep-19", "02-Oct-19"],
        ["August 25th, 2019", "Sept 1, 2019", "Jan 2, 2020"],
        ["25Aug2019", "01Sep2019"],
        ["25-Aug", "1-Sep", "13-Oct"],
        ["Aug 25", "Sep 13", "Oct 1"],
        ["25082019", "01092019"],
        ["300819", "10919"],
        ["170709", "170710", "170710b", "170712", "170808"],
        ["8/25/2019 9:30 AM", "8/25/2019 12:05 PM", "8/25/2019 1:30 PM"],
        ["2019-08-25T09:00:59", "2019-08-25T10:00:01", "2019-08-25T10:00:02"],
        ["m12_30_08_19", "m12_31_08_19", "m12_01_09_19"],
        ["Tue Mar 05 14:00:00 2024", "Wed Mar  6 09:00:00 2024", "Mon Apr 01 08:00:00 2024"],
        ["Tue Dec 31 14:00:00 CET 2024", "Wed Jan 01 09:00:00 CET 2025"],
        ["Tue, 05 Mar 2024 14:00:00 +0100", "Wed, 06 Mar 2024 09:00:00 +0100"],
        ["14:00 25/08/2019", "9:00 01/09/2019", "11:00 01/09/2019"],
        ["30.1.", "31.1.", "1.2."],
        ["25.08", "01.09", "15.10"],
        ["30/1", "31/1", "1/2"],
        ["day1_saline", "day2_drug", "day10_saline"],
        ["03_05_2023 stage2 16_10", "04_05_2023 stage3 07_45", "04_05_2023 stage2 13_05"],
        ["log_20230511091500", "log_20230511131500", "log_20230601080000"],
        ["1st", "2nd", "3rd", "10th"],
        ["2023年12月30日", "2024年1月2日", "2024年10月1日"],
        ["1.1", "1.2", "2.1", "2.2", "3.1"],
        ["1_1", "1_2", "2_1", "4_1"],
        ["101", "102", "201", "202"],
        ["day -2", "day -1", "day 0", "day 1"],
        ["D-1", "D0", "D2"],
        ["day-1", "day-2", "day-10"],
        ["m1-1", "m1-2", "m1-10"],
        ["day1 morning", "day1 afternoon", "day1 evening", "day2 morning"],
        ["2024-03-01 morning", "2024-03-01 afternoon", "2024-03-02 morning"],
        ["day1_am", "day1_pm", "day2_am"],
        ["day1 9am", "day1 2pm", "day2 9am"],
        ["week1 Mon", "week1 Tue", "week1 Fri", "week2 Mon"],
        ["session2_day1", "session3_day2"],
        ["train_m1_25_08_2019", "test_m1_01_09_2019"],
    ],
    ids=lambda sessions: sessions[0],
)
def test_order(sessions, read):
    assert read(table(sessions[::-1]))[0].sessions == sessions


def test_dates_of_a_workbook_are_written_as_in_text(read, tmp_path):
    table(pd.to_datetime(["2019-09-01", "2019-08-25"])).to_excel(tmp_path / "t.xlsx")
    assert read(tmp_path / "t.xlsx")[0].sessions == ["2019-08-25", "2019-09-01"]


def test_day_or_month(read, refusal):
    days = ["01/09/2019", "02/08/2019"]
    assert "date_order: dmy" in refusal(table(days))
    assert read(table(days), date_order="dmy")[0].sessions == days[::-1]
    assert read(table(days), date_order="mdy")[0].sessions == days
    assert read(pd.concat([table(days), table(["25/08/2019"], "m2")]))[0].sessions == days[::-1]
    assert "data.date_order" in refusal(table([*days, "25/08/2019"]), date_order="mdy")


@pytest.mark.parametrize(
    ("sessions", "message"),
    [
        (["25/08/2019", "31/09/2019"], "31/09/2019"),
        (["25/08/2019", "08/26/2019"], "written in one way"),
        (["25/08/2019", "2019-01-09"], "written in one way"),  # what Excel makes of 01/09/2019
        (["20 Dec", "5 Jan"], "one year"),
        (["1.1", "1.10"], "one or two"),
        (["day1", "day01"], "one or two"),
        (["1.9", "1.11", "1.12"], "ambiguous"),
        (["1.8", "1.9", "1.10", "1.11"], "ambiguous"),
        (["30.12.", "31.12.", "2.1."], "one year"),
        (["m1_30-01", "m1_31-01", "m1_01-02"], "date_order: dmy"),
        (["12-30", "12-31", "1-2"], "date_order: mdy"),
        (["early", "late"], "no one pattern"),
        (["2024-03-01 stage4 0850", "2024-03-01 stage3 1520"], "as times"),
        (["30.1", "31.1", "1.2"], "date_order: dmy"),
        (["3001", "3101", "0102"], "date_order: dmy"),
        (["15-1", "3-2", "20-2"], "date_order: dmy"),
        (["run1_day1", "run2_day1", "run1_day2"], "last number"),
        (["Thu", "Fri", "Mon"], "Sunday"),
        (["rig2_day1", "rig1_day2", "rig2_day3"], "last number"),
        (["rig1_day2", "rig2_day1", "rig2_day3"], "last number"),
        (["Tag5_Woche1", "Tag1_Woche2"], "last number"),
        (["12月30日", "1月2日"], "one year"),
        (["1. März 2024", "28. Februar 2024"], "no one pattern"),
        (["pre", "post"], "no one pattern"),
        (["VIII", "IX"], "no one pattern"),
        (["28 févr. 2024", "1 mars 2024"], "no one pattern"),
        (["2024-03-01 saline", "2024-03-01 drug"], "no one pattern"),
    ],
)
def test_unclear_orders_are_asked_about(sessions, message, read, refusal, answers):
    assert message in refusal(table(sessions))
    assert sessions in [
        read(table(sessions), **each)[0].sessions for each in answers(table(sessions))
    ]
    assert read(table(sessions), session_order="rows")[0].sessions == sessions


def test_what_settles_an_order(read):
    days = ["30.1", "31.1", "1.2"]
    assert read(table(days[::-1]), date_order="dmy")[0].sessions == days
    assert read(table(["1.11", "1.9"]), session_order="names")[0].sessions == ["1.9", "1.11"]


def test_files_have_no_rows_to_go_by_so_a_list_is_offered(save, answers, answered, tmp_path):
    for name in ("pre", "post"):
        save("stimulus,choice\n1,left\n", f"m1/{name}.csv")
    assert answers(tmp_path)[1] == {"session_order": ["pre", "post"]}
    assert answered(tmp_path, 1)[0].sessions == ["pre", "post"]


def test_a_days_files_whose_last_number_may_be_the_time(save, read, answers, tmp_path):
    names = ["2024-03-01_b4_0850", "2024-03-01_b3_1520", "2024-03-02_b4_0900"]
    for name in names:
        save("stimulus,choice\n1,left\n", f"m1/{name}.csv")
    assert answers(tmp_path)[1] == {"session_order": names}


def test_several_columns_count_from_the_first(read):
    frame = table([3, 1, 3, 1]).assign(part=[5, 4, 2, 3])
    (animal,) = read(frame, columns={"session": ["session", "part"]})
    assert animal.sessions == ["1_3", "1_4", "3_2", "3_5"]


@pytest.mark.parametrize("form", ["%Y-%m-%d %H:%M:%S", "%d.%m.%Y %H:%M:%S", "%m/%d/%y %I:%M:%S %p"])
def test_each_trials_time_stamp_as_its_session(form, answered):
    stamps = pd.date_range("2023-01-31 11:59", periods=20, freq="9s")
    (animal,) = answered(table(stamps.append(stamps + pd.Timedelta(days=1)).strftime(form)))
    assert animal.session_starts.tolist() == [0, 20, 40]
    assert "31" in animal.sessions[0]


def test_spellings_of_one_session(read):
    (animal,) = read(table(["Day1", "day1", "day1", "day2"]))
    assert animal.trials["session"].tolist() == ["day1", "day1", "day1", "day2"]


def test_mixed_sessions_without_trial_numbers_get_a_warning(read):
    with pytest.warns(InputWarning, match="data.columns.trial"):
        (animal,) = read(table([1, 2, 1]))
    assert animal.trials["trial"].tolist() == [1, 2, 1]
