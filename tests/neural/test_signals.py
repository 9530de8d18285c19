"""From the user's table of signals to the tables of results and their figure."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import false_discovery_control

from ioihsmm.analysis.neural import read_signals, signal_tables
from ioihsmm.data.read import read_animals
from ioihsmm.errors import InputError, InputWarning
from ioihsmm.plots.neural import plot_signals
from ioihsmm.settings.load import load_settings

TRIALS = pd.DataFrame(
    {
        "subject": "007",
        "session": ["Day1"] * 3 + ["Day2"] * 2,
        "trial": [1, 2, 3, 1, 2],
        "stimulus": [1, -1, 0, 1, -1],
        "choice": ["left", "right", "left", None, "left"],
        "onset": [0.5, 1.25, 7.0, np.nan, np.nan],
        "note": "fine",
    }
)
SIGNALS = TRIALS[["subject", "session", "trial"]].assign(x=[0.5, 1.5, np.nan, -3.25, 4])
DEFAULT = load_settings()
(ANIMAL,) = read_animals(TRIALS, DEFAULT)


def read(source, subjects=("007",), data=None, **neural):
    return read_signals(source, load_settings({"neural": neural, "data": data}), subjects).of(
        ANIMAL
    )


def assert_is_x(recording):
    assert list(recording.signals) == ["x"]
    np.testing.assert_array_equal(recording.signals["x"], SIGNALS["x"])


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("s.csv", lambda table, path: table.to_csv(path, na_rep="NA", encoding="utf-8-sig")),
        ("s.csv", lambda table, path: table.to_csv(path, sep=";", decimal=",", index=False)),
        ("s.tsv.gz", lambda table, path: table.to_csv(path, sep="\t", index=False)),
        ("s.parquet", pd.DataFrame.to_parquet),
        ("s.xlsx", lambda table, path: table.to_excel(path, index=False)),
    ],
)
def test_rows_find_their_trials_however_they_are_saved(tmp_path, name, save):
    table = SIGNALS.assign(session=SIGNALS["session"].str.lower(), trial=SIGNALS["trial"] * 1.0)
    save(table.rename(columns={"trial": "Trial "}).iloc[::-1], tmp_path / name)
    assert_is_x(read(tmp_path / name, ["007", "7"]))


@pytest.mark.parametrize("keys", [("session", "trial"), ("mouse_day", "n")])
def test_keys_may_have_the_trial_tables_names(keys):
    columns = {"subject": "mouse", "session": "mouse_day", "trial": "n"}
    assert_is_x(read(SIGNALS.rename(columns=columns), data={"columns": columns}, keys=keys))


@pytest.mark.parametrize("keys", [("session", "trial"), ("day", "run", "trial")])
@pytest.mark.parametrize("as_exported", [False, True])
def test_subject_and_session_may_take_several_columns(keys, as_exported):
    def parted(table):
        return table.rename(columns={"subject": "mouse", "session": "day"}).assign(cage=3, run=2)

    columns = {"subject": ["cage", "mouse"], "session": ["day", "run"]}
    neural = {"keys": ["session", "trial"] if as_exported else keys}
    settings = load_settings({"data": {"columns": columns}, "neural": neural})
    (animal,) = read_animals(parted(TRIALS), settings)
    exported = SIGNALS.assign(subject="3_007", session=SIGNALS["session"] + "_2")
    signals = exported if as_exported else parted(SIGNALS)
    assert_is_x(read_signals(signals.iloc[::-1], settings, ["3_007", "4_007"]).of(animal))


def test_a_time_stamp_as_the_key():
    recording = read(pd.DataFrame({"onset": ["7", "0.50"], "x": [1, 2]}), keys="onset")
    np.testing.assert_array_equal(recording.signals["x"], [2, np.nan, 1, np.nan, np.nan])


def test_several_files(tmp_path):
    SIGNALS[:2].drop(columns="subject").to_csv(tmp_path / "007.csv", index=False)
    SIGNALS[2:].to_csv(tmp_path / "rest.csv", index=False)
    SIGNALS.assign(subject="b", y=1).to_csv(tmp_path / "other.csv", index=False)
    assert_is_x(read(tmp_path, ["007", "b"]))
    SIGNALS[:1].to_csv(tmp_path / "twice.csv", index=False)
    with pytest.raises(InputError, match=r"twice\.csv, row 2.*another file has 'x'"):
        read(tmp_path, ["007", "b"])


def test_another_animals_file_is_not_taken_for_the_only_one(tmp_path):
    for name, shift in [("007", 0), ("008", 1)]:
        table = SIGNALS.drop(columns="subject").assign(x=SIGNALS["x"] + shift)
        table.to_csv(tmp_path / f"{name}.csv", index=False)
    assert_is_x(read(tmp_path, data={"subjects": ["007"]}))


@pytest.mark.parametrize(
    ("table", "neural", "message"),
    [
        (SIGNALS.assign(trial=SIGNALS["trial"] - 1), {}, r"trial '0'\): 007 has no such trial"),
        (SIGNALS.iloc[[0, 1, 1]], {}, "an earlier row is for the same trial"),
        (SIGNALS[:1], {"keys": "session"}, "007 has several such trials"),
        (SIGNALS.drop(columns="trial"), {}, "column 'trial' that neural.keys names"),
        (SIGNALS, {"keys": "trial_id"}, "column 'trial_id' that neural.keys names"),
        (SIGNALS.assign(k=1), {"keys": "k"}, "The trial table of 007: expected the column 'k'"),
        (SIGNALS, {"keys": "subject"}, "found only subject"),
        (SIGNALS.drop(columns="x"), {}, "found only keys"),
        (SIGNALS.assign(area="CA1"), {}, r"(?s)'area': expected a number.*neural\.columns"),
        (SIGNALS.assign(x=np.inf), {}, "'x': expected a number"),
        (SIGNALS.assign(y=1).rename(columns={"y": "x"}), {}, "expected one column 'x'"),
        (SIGNALS, {"columns": ["x", "y"]}, "no column 'y'"),
        (SIGNALS.assign(subject=7), {}, "Expected signals of '007', found only those of '7'"),
        (SIGNALS, {"covariates": "speed"}, r"neural\.covariates.*'speed'"),
        (SIGNALS, {"covariates": "note"}, "finite number in 'note'"),
        (SIGNALS["x"], {}, "found Series"),
    ],
)
def test_mistakes_are_named(table, neural, message):
    with pytest.raises(InputError, match=message):
        read(table, **neural)


def test_several_animals_need_names():
    with pytest.raises(InputError, match="needs a column 'subject'"):
        read(SIGNALS.drop(columns="subject"), ["007", "b"])


def test_what_is_not_tested_is_said():
    with pytest.warns(InputWarning, match="unknown animals are not tested: 'b'"):
        assert_is_x(read(pd.concat([SIGNALS, SIGNALS.assign(subject="b")])))
    with pytest.warns(InputWarning, match="without any value are not tested: 'y'"):
        assert_is_x(read(SIGNALS.assign(y=np.nan)))
    assert_is_x(read(SIGNALS.assign(area="CA1"), columns="x"))


def test_a_session_without_a_varying_signal_is_not_counted(small_fit):
    animal = small_fit.animal
    values = np.random.default_rng(0).normal(size=len(animal.x)) * (animal.session_index > 0)
    table = animal.trials[["session", "trial"]].assign(zeros=values)
    table["empty"] = table["zeros"].replace(0, np.nan)
    tests = signal_tables([small_fit], read_signals(table, DEFAULT, [animal.subject]))["tests"]
    assert tests["sessions"].tolist() == [len(animal.sessions) - 1] * 2
    assert tests["p"][0] == tests["p"][1]


def test_tables_and_figure_of_a_study(each_fit, tmp_path):
    rng, animal = np.random.default_rng(0), each_fit.animal
    walks = rng.normal(size=(20, len(animal.x))).cumsum(axis=1)
    table = animal.trials[["session", "trial"]].assign(
        subject=animal.subject,
        **{f"walk {i}": walk for i, walk in enumerate(walks)},
        **{
            "$x^$": each_fit.state + rng.normal(0, 0.03, len(animal.x)),
            "flat": 2.0,
        },
    )
    signals = read_signals(table, DEFAULT, ["unfitted", "silent", animal.subject])
    sure = replace(each_fit, probabilities=np.eye(each_fit.n_states + 1)[each_fit.state - 1])
    silent = replace(each_fit, animal=replace(animal, subject="silent"))
    tests, effects = signal_tables(iter([sure, silent]), signals).values()

    assert tests["subject"].tolist() == ["silent", *[animal.subject] * 22, "unfitted"]
    assert tests["reason"].dropna().tolist() == [
        "the animal has no signals",
        "the signal is constant within sessions",
        "the animal has no fit",
    ]
    tested = tests[tests["reason"].isna()]
    assert np.array_equal(tested["q"], false_discovery_control(tested["p"]))
    assert tested.loc[tested["q"] <= 0.05, "signal"].tolist() == ["$x^$"]
    planted = effects[effects["signal"] == "$x^$"]
    errors = planted["difference"] - (planted["state"] - planted["reference"])
    assert errors.abs().max() < 0.03

    figure, caption = plot_signals(tests, effects, simulated=True)
    figure.savefig(tmp_path / "figure.png", dpi=40)
    assert (
        "21 tests, one per animal and signal. The states differ in 1," in caption
        and "no fit: 1" in caption
    )
    assert "$x^$" in figure.axes[0].get_yticklabels()[0].get_text()
    _, caption = plot_signals(tests[tests["p"].isna()], effects[:0])
    assert caption.startswith("No signal could be tested")
