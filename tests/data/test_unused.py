"""Columns without a role: those that would change the result are asked about, and no others."""

import re

import numpy as np
import pandas as pd
import pytest

from ioihsmm.errors import InputWarning

pytestmark = pytest.mark.filterwarnings("error")

N = 20
DAYS = ["2024-03-01", "2024-03-02", "2024-03-03", "2024-03-04"]
COUNT = np.tile(np.arange(1, N + 1), 4)
CLOCK = COUNT * 5.25
JITTER = np.cumsum(np.random.default_rng(3).uniform(3, 6, 80))


def runs(*values):
    return np.repeat(values, 4 * N // len(values))


def table(session, **columns):
    rng = np.random.default_rng(0)
    stimulus = rng.choice([-1, -0.5, 0.5, 1], 4 * N)
    choice = np.where((stimulus > 0) == (rng.random(4 * N) < 0.6), "R", "L")
    return pd.DataFrame({"session": session, "stimulus": stimulus, "choice": choice, **columns})


def shape(animals):
    return [len(animal.sessions) for animal in animals]


TWO_ANIMALS = {
    "sessions repeat": table(runs(1, 2, 1, 2), who=runs("a", "b")),
    "numbers for names": table(runs(1, 2, 1, 2), who=runs(17.0, 23.0)),
    "named once, then blank": table(runs(1, 2, 1, 2), who=["a", *[""] * 39, "b", *[""] * 39]),
    "trials restart": table(runs(1, 2), who=runs("a", "b", "a", "b"), trial=COUNT),
    "rows are counted through": table(runs(1, 2, 1, 2), who=runs("a", "b"), trial=range(80)),
    "another count restarts": table(runs(1, 2), who=runs("a", "b", "a", "b"), k=COUNT),
    "a clock restarts": table(runs(1, 2), who=runs("a", "b", "a", "b"), t=CLOCK),
    "each day in turn": table(runs(1, 2), who=runs("Ada", "Bo", "Ada", "Bo")),
    "each day in turn, by number": table(runs(1, 2), who=runs(17, 23, 17, 23)),
    "one after the other": table(runs(*DAYS), who=runs("KS014", "ZM_1097")),
    "at their own times of day": table(
        runs(*(f"{day} {hour}:00" for day in DAYS[:2] for hour in (9, 10))),
        who=runs("A12", "B7", "A12", "B7"),
    ),
    "codes": table(runs(*DAYS), who=runs("A12", "B7")),
    "each day in turn, counted": table(runs(1, 2), who=runs(1, 2, 1, 2)),
    "numbered within cohorts": table(runs(1, 2, 1, 2), subject=1, who=runs("a", "b")),
}


@pytest.mark.parametrize("case", TWO_ANIMALS)
def test_animals_under_any_name(case, refusal, answered):
    frame = TWO_ANIMALS[case]
    assert "'who'" in refusal(frame)
    if "blank" not in case:
        assert shape(answered(frame, int("subject" in frame))) == [2, 2]


def test_animals_in_the_names_of_sessions(read, refusal):
    frame = table(runs("m1_day1", "m1_day2", "m2_day1", "m2_day2"))
    assert "sessions hold 'm1', 'm2'" in refusal(frame)
    assert shape(read(frame, columns={"subject": False}, session_order="rows")) == [4]


def test_animals_of_one_session_each(answered):
    frame = table(1, who=runs(*"abcd"), k=COUNT).drop(columns="session")
    assert shape(answered(frame, columns={"session": False})) == [1] * 4


@pytest.mark.parametrize(
    "name",
    [
        "Subject.ID",
        "ID",
        "sub",
        "pid",
        "animal_code",
        "subject_uuid",
        "MouseName",
        "Rat #",
        "RFID",
        "worker_id",
    ],
)
def test_animals_on_different_days_are_known_by_name(name, answered):
    frame = table(runs(*DAYS), **{name: runs("a", "b")})
    assert [shape(answered(frame, number)) for number in (0, 1)] == [[2, 2], [4]]


def test_animals_on_alternate_days(refusal):
    frame = table(runs(*DAYS[::2], *DAYS[1::2]), who=runs("a", "b"))
    assert "go back in time" in refusal(frame)


def test_an_animals_column_that_is_constant_in_each_file(save, refusal, tmp_path):
    for day, rows in table(runs(*DAYS), mouse=runs("a", "b")).groupby("session"):
        save(rows.drop(columns="session").to_csv(index=False), f"all/{day}.csv")
    assert "1. data: {columns: {subject: mouse}}" in refusal(tmp_path / "all")


FOUR_DAYS = {
    "dates": table(1, x=runs(*DAYS)),
    "dates, trials counted through": table(1, x=runs(*DAYS), trial=range(80)),
    "dates as numbers": table(1, x=runs(20240301, 20240302, 20240304, 20240305)),
    "dates with the day first": table(1, x=runs("29/02/2024", "1/3/2024", "2/3/2024", "4/3/2024")),
    "start times": table(1, x=pd.to_datetime(runs(*DAYS)) + pd.Timedelta(hours=9)),
    "twice a day": table(runs(1, 2, 1, 2), x=runs(1, 2), subject="m1"),
    "a count restarts": table(1, x=runs(1, 2, 3, 4), trial_num=COUNT, subject="m1"),
    "counted in any language": table(1, Tag=runs(1, 2, 3, 4), subject="m1"),
    "Japanese dates": table(
        1, x=runs("2024年2月29日", "2024年3月1日", "2024年3月2日", "2024年3月4日")
    ),
    "dates without a year": table(1, x=runs("Feb 28", "Mar 1", "Mar 2", "Mar 4"), trial=range(80)),
    "Excel's numbers of days": table(1, x=runs(45355, 45356, 45357, 45359), trial=range(80)),
    "Unix times": table(1, x=1709542800 + 86400 * runs(0, 1, 2, 4), trial=range(80)),
    "am and pm": table(runs(1, 2), x=runs("AM", "PM", "AM", "PM"), subject="m1"),
    "named like a day": table(1, Day=runs(1, 2, 3, 4)),
}


@pytest.mark.parametrize("case", FOUR_DAYS)
def test_days_under_any_name(case, answered):
    (animal,) = answered(FOUR_DAYS[case])
    assert animal.session_starts.tolist() == [0, 20, 40, 60, 80]
    assert animal.trials["stimulus"].equals(FOUR_DAYS[case]["stimulus"])


STAMPS = pd.to_datetime(runs(*DAYS)) + pd.to_timedelta(9 * 3600 + 7 * COUNT, "s")


@pytest.mark.parametrize(
    "stamps",
    [STAMPS, STAMPS.strftime("%d.%m.%Y %H:%M:%S"), (STAMPS - pd.Timestamp(0)).total_seconds()],
    ids=["ISO", "day first", "Unix"],
)
def test_days_that_only_the_trials_times_show(stamps, read, refusal, answered):
    assert "pause of 24 hours" in refusal(table(1, t=stamps))
    assert [shape(answered(table(1, t=stamps), number)) for number in (0, 1)] == [[4], [1]]
    assert shape(read(table(runs(1, 2, 3, 4), t=stamps))) == [4]


@pytest.mark.parametrize("dates", [runs(*DAYS), STAMPS], ids=["dates", "each trial's time"])
def test_keys_of_sessions_whose_order_the_dates_contradict(dates, answered):
    frame = table(runs(9041, 2210, 7733, 1002), x=dates)
    assert answered(frame)[0].sessions == ["9041", "2210", "7733", "1002"]
    assert answered(frame, -1)[0].sessions == ["1002", "2210", "7733", "9041"]


def test_two_sessions_on_the_date_that_names_them(answered):
    frame = table(runs(1, 2, 1, 2), date=runs(*DAYS[:2]))
    assert [shape(answered(frame, n, columns={"session": "date"})) for n in (0, 1)] == [[4], [2]]


ONE_ANIMAL = {
    "blocks": {"block": runs(*"abababab")},
    "trials counted in blocks": {"block": runs(*range(8)), "k": np.tile(range(10), 8)},
    "blocks of any name": {"context": runs(*"abababab"), "t": CLOCK, "k": np.tile(range(10), 8)},
    "trials since a switch": {"p_left": runs(*[0.2, 0.8] * 4), "k": np.tile(range(10), 8)},
    "halves of a session": {"x": runs(*["first", "second"] * 4), "t": CLOCK},
    "a light in the second half": {"x": runs(*[0, 1] * 4)},
    "a region by day": {"region": runs("M1", "M2")},
    "the stage's code": {"x": runs("stage1", "stage2")},
    "odds by block": {"odds": runs(*["10/10", "10/1"] * 4), "trial": COUNT},
    "a reward's size by block": {"reward_volume": runs(*[2, 4] * 4)},
    "two sessions a day": {"date": runs(*DAYS[:2])},
    "a drug by day": {"drug": runs("saline", "cno", "saline", "cno")},
    "a weight by day": {"mouse_weight": runs(21.5, 21.0, 20.5, 21.2)},
    "a key for each session": {"id": runs("f3", "a9", "c1", "07")},
    "a key that is named like one": {"SessionID": runs(31, 32, 33, 34)},
    "a time to respond": {"response_time": np.random.default_rng(2).lognormal(0, 1, 80)},
    "shuffled delays": {"iti": np.random.default_rng(2).permutation(np.linspace(1, 3, 80))},
    "a clock with two wrong values": {"onset": JITTER[np.r_[2:9, 0, 9:15, 1, 15:80]]},
    "a clock for each block": {
        "block": runs(*range(8)),
        "time": JITTER - runs(*JITTER[::10]) + runs(*range(8)) / 9,
    },
    "a key for each row": {"ID": range(80)},
    "the date beside its session": {"date": runs(*DAYS)},
    "when each block began": {
        "began": pd.to_datetime(runs(*DAYS)) + pd.to_timedelta(COUNT // 11, "h")
    },
    "the animal's response time": {"animal_rt": np.random.default_rng(1).random(80)},
    "a staircase": {"level": np.tile([1, 2, 3, 4, 5], 16)},
    "the size of the reward on offer": {"reward_size": np.tile([1, 2], 40)},
    "feedback by day": {"feedback": runs("on", "off")},
}


@pytest.mark.parametrize("case", ONE_ANIMAL)
def test_ordinary_columns_change_nothing(case, read):
    (animal,) = read(table(runs(1, 2, 3, 4), **ONE_ANIMAL[case]), use=["feedback"])
    assert animal.digest() == read(table(runs(1, 2, 3, 4)), use=["feedback"])[0].digest()


@pytest.mark.parametrize("column", [runs(*"abababab"), np.tile([0, 1], 40)])
def test_a_table_sorted_by_a_condition_is_put_in_order_by_its_trials(column, read):
    frame = table(runs(1, 2, 3, 4), trial=COUNT, laser=column)
    assert read(frame.sort_values("laser", kind="stable"))[0].digest() == read(frame)[0].digest()


def test_a_session_past_midnight(answered):
    assert shape(answered(table(1, trial=range(80), date=runs(*DAYS[:2])), -1)) == [1]


@pytest.mark.parametrize(
    ("name", "clock"),
    [
        *((name, COUNT) for name in ("Trial.No", "trialIdx", "nTrial")),
        ("x", JITTER),
        ("x", (1000 * JITTER).round()),
        ("start_time", np.cumsum(np.random.default_rng(3).exponential(5, 80))),
        ("x", STAMPS.strftime("%H:%M:%S")),
    ],
)
@pytest.mark.parametrize("by", [["session", "choice"], None], ids=["sorted", "newest first"])
def test_rows_in_another_order_than_a_count_or_clock(name, clock, by, read, answered):
    frame = table(runs(1, 2, 3, 4), **{name: clock})
    other = frame.sort_values(by, kind="stable") if by else frame[::-1]
    assert answered(other)[0].digest() == read(frame)[0].digest() != answered(other, 1)[0].digest()


def test_trial_numbers_that_start_again(answers):
    assert answers(table(runs(1, 2), trial=COUNT)) == [{"columns": {"trial": False}}]
    assert answers(pd.concat([table(runs(1, 2, 3, 4), trial=COUNT)] * 2)) == []


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (table(runs(1, 2, 3, 4), k=COUNT).sort_values(["session", "choice"]), "out of order"),
        (table(runs(1, 2), trial_num=COUNT), "starts again"),
        (table(runs(1, 2), t=CLOCK), "starts again"),
        (table(runs(1, 2, 3, 4)).sort_values(["session", "stimulus"]), "sorted by the stimulus"),
    ],
    ids=["a count of any name", "a count restarts", "a clock restarts", "sorted"],
)
def test_an_order_that_another_column_speaks_against(frame, message, read):
    with pytest.warns(InputWarning, match=message):
        read(frame)
    read(frame, columns={"trial": False})


@pytest.mark.parametrize(
    ("name", "coded"),
    [
        ("rewarded", lambda r: r * 1),
        ("x", lambda r: np.where(r, "b", "a")),
        ("ul", lambda r: r * CLOCK),
        ("valve", lambda r: np.where(r, "open", "")),
        ("drop_at", lambda r: np.where(r, np.cos(CLOCK + runs(1, 2, 3, 4)), np.nan)),
    ],
)
def test_rewards_that_are_withheld(name, coded, read, answered):
    frame = table(runs(1, 2, 3, 4))
    correct = ((frame["stimulus"] > 0) == (frame["choice"] == "R")).to_numpy()
    read(frame.assign(**{name: coded(correct)}), use=["feedback"])
    frame[name] = coded(correct & (COUNT % 4 > 0))
    assert np.array_equal(answered(frame)[0].trials["reward"], correct & (COUNT % 4 > 0))
    with pytest.warns(InputWarning, match="data.columns.reward"):
        read(frame, use=["bias"])
    read(frame, use=["feedback"], columns={"reward": False})


def test_rewards_that_follow_another_rule(refusal):
    frame = table(runs(1, 2, 3, 4))
    frame["Outcome"] = frame["choice"].map({"R": "hit", "L": "miss"})
    assert "reward: Outcome" in refusal(frame, use=["feedback"])


@pytest.mark.parametrize(
    "against", [COUNT % 7 == 0, runs(0, 0, 1, 1)], ids=["by chance", "reversed"]
)
def test_rewards_of_any_name_that_go_closely_with_correct_choices(against, read, refusal):
    frame = table(runs(1, 2, 3, 4))
    frame["Belohnung"] = ((frame["stimulus"] > 0) == (frame["choice"] == "R")) != against
    assert "reward: Belohnung" in refusal(frame, use=["feedback"])
    read(frame, use=["bias"])


def test_a_count_that_goes_with_correct_choices_is_no_reward(read):
    frame = table(runs(1, 2, 3, 4))
    correct = (frame["stimulus"] > 0) == (frame["choice"] == "R")
    frame["licks"] = np.where(correct, 2 + COUNT % 6, COUNT % 7 == 0)
    assert shape(read(frame, use=["feedback"])) == [4]


@pytest.mark.parametrize("clock", [CLOCK, COUNT, STAMPS, STAMPS.strftime("%I:%M:%S %p")])
@pytest.mark.parametrize("copies", [[*range(80), *range(80)], [*range(80), 79], [0, *range(80)]])
def test_rows_that_were_written_twice(clock, copies, read):
    frame = table(runs(1, 2, 3, 4), t=clock)
    with pytest.warns(InputWarning, match=f"left out {len(copies) - 80} row"):
        (animal,) = read(frame.iloc[copies])
    assert animal.digest() == read(frame)[0].digest()


def test_trials_that_went_alike_are_no_copies(read):
    frame = table(1, rt=np.tile([0.25, 0.5, 0.75, 1.5], 20), t=COUNT // 2 + 0.5)
    assert len(read(frame[:20])[0].x) == 20


@pytest.mark.parametrize(
    "row", ["Grand Total,0.5,,", "Gesamt,0.5,,", "m1 mean,0,,", "4,0.5,,Average"]
)
def test_a_last_row_that_is_no_trial(row, refusal):
    text = table(runs(1, 2, 3, 4), note="").to_csv(index=False)
    assert re.search("row 82.*\n.*remove the row", refusal(f"{text}{row}\n"))


def test_a_session_of_one_trial_without_a_response_is_kept(read):
    assert shape(read(table(runs(1, 2, 3, 4)).to_csv(index=False) + "5,1,\n")) == [5]


@pytest.mark.parametrize("end", ["4,0.", "4,0.5\n", "4,0.5,R"])
def test_a_last_line_that_is_cut_off(end, refusal):
    text = table(runs(1, 2, 3, 4), reward=1).to_csv(index=False)
    assert re.search("row 82.*cut off", refusal(text + end))


def test_a_last_line_that_is_cut_off_before_its_last_cell(read):
    with pytest.warns(InputWarning, match="row 82.*cut off"):
        read(table(runs(1, 2, 3, 4)).to_csv(index=False) + "4,0.5,")


def test_a_subject_for_every_row(refusal):
    frame = pd.concat([table(1)] * 125).assign(subject=range(10_000))
    assert "10,000 subjects" in refusal(frame)
