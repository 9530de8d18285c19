"""Which mice, sessions and trials are downloaded."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from alyx.database import BIASED, EPHYS, HABITUATION, RELEASE, TRAINING, native_trials

from ioihsmm.data.read import read_animals
from ioihsmm.errors import InputError, InputWarning
from ioihsmm.settings.load import load_settings

pytestmark = pytest.mark.filterwarnings("error:.*Unsupported fields")
layouts = pytest.mark.parametrize("layout", ["aggregates", "sessions"])


def reasons(manifest):
    return [session["reason"] for session in manifest["subjects"][0]["sessions"]]


@layouts
@pytest.mark.parametrize(
    "ending", [BIASED, EPHYS, "imagingChoiceWorld", "neuromodulatorChoiceWorld"]
)
def test_training_is_what_comes_before_the_first_biased_session(alyx, run, layout, ending):
    sessions = [
        ("2020-01-01T10:00:00", HABITUATION, native_trials(5).drop(columns="choice")),
        ("2020-01-02T09:00:00", TRAINING, native_trials(2)),
        ("2020-01-02T15:00:00.250", TRAINING, native_trials(30)),
        ("2020-01-02T15:00:00.750", TRAINING, native_trials(9)),
        ("2020-01-03T10:00:00", None, native_trials(7)),
        ("2020-01-04T10:00:00", TRAINING, None),
        ("2020-01-05T10:00:00", TRAINING, native_trials(20)),
        ("2020-01-05T12:00:00", ending, None),
        ("2020-01-06T10:00:00", TRAINING, native_trials(11)),
    ]
    eids = alyx.database.add_mouse("KS014", sessions[::-1], layout)[::-1]
    table, manifest = run()

    assert list(table.groupby("session", sort=False).size().items()) == [
        ("2020-01-02T09:00:00", 2),
        ("2020-01-02T15:00:00", 30),
        ("2020-01-05T10:00:00", 20),
    ]
    assert manifest["layout"] == layout
    assert [session["eid"] for session in manifest["subjects"][0]["sessions"]] == eids
    assert reasons(manifest) == [
        "not the training protocol",
        None,
        None,
        "starts in the same second as another session",
        "protocol unknown",
        {
            "aggregates": "no trials in _ibl_subjectTrials.table.pqt",
            "sessions": "no _ibl_trials.table.pqt in the release",
        }[layout],
        None,
        "not the training protocol",
        "not before the first biased session",
    ]


@layouts
def test_another_task_during_training_is_told_of_or_can_be_included(alyx, run, layout):
    protocols = [HABITUATION, TRAINING, "_iblrig_tasks_advancedChoiceWorld8", TRAINING]
    days = [(f"2020-01-0{i}T10:00", each, native_trials(5)) for i, each in enumerate(protocols, 1)]
    alyx.database.add_mouse("a", days, layout)
    with pytest.warns(InputWarning, match="1 session of its training left out.*2020-01-03"):
        assert len(run()[0]) == 10
    assert len(run(training_protocols=["trainingChoiceWorld", "advancedChoiceWorld"])[0]) == 15
    assert len(run(biased_protocols="advancedChoiceWorld")[0]) == 5


def test_the_protocol_may_be_in_the_trials_aggregate(alyx, run):
    tables = [
        native_trials(n).assign(session=f"e{n}", session_start_time=start, task_protocol=protocol)
        for n, start, protocol in [(3, "2020-01-01", TRAINING), (4, "2020-01-02", BIASED)]
    ]
    alyx.database.add_dataset("Subjects/lab/a/_ibl_subjectTrials.table.pqt", pd.concat(tables))
    assert run()[0]["eid"].tolist() == ["e3"] * 3


@layouts
@pytest.mark.parametrize("subject", ["KS01", "KS014"])
def test_names_match_exactly(add_mice, run, layout, subject):
    add_mice("KS014", "KS01", layout=layout)
    both, _ = run()
    one, manifest = run([subject])
    assert both.groupby("subject").size().to_dict() == {"KS01": 80, "KS014": 80}
    assert one.equals(both[both["subject"] == subject].reset_index(drop=True))
    assert [entry["reason"] for entry in manifest["not_selected"]] == ["not in data.subjects"]


@layouts
def test_every_page_is_read(alyx, add_mice, run, layout):
    add_mice(*"abcde", layout=layout)
    whole, _ = run()
    assert not alyx.count("offset=")
    alyx.page_size = 2
    assert run()[0].equals(whole)
    assert alyx.count("offset=4")


def test_mice_by_name_from_a_database_without_releases(add_mice, run):
    add_mice("KS014", "KS01", layout="sessions", release=None)
    table, _ = run(["KS01"], release=None)
    assert table["subject"].tolist() == ["KS01"] * 80
    with pytest.raises(InputError, match="has no mouse 'KS0'"):
        run(["KS0"], release=None)
    with pytest.raises(InputError, match="Name what to download"):
        run(release=None)


def test_empty_replies_and_unknown_mice_are_errors(add_mice, run, out):
    with pytest.raises(InputError, match=f"lists no trials in the release '{RELEASE}'"):
        run()
    add_mice("KS014")
    with pytest.raises(InputError, match=r"no mouse 'KS14'\. Did you mean 'KS014'"):
        run(["KS14"])
    assert not out.exists()


def test_capping_and_leaving_out(alyx, add_mice, run):
    add_mice("m10", "m9", "m2", "m1")
    table, manifest = run(max_subjects=2, leave_out=["m1", alyx.database.sessions[2]["id"]])
    assert table.groupby("subject").size().to_dict() == {"m2": 80, "m9": 40}
    assert manifest["not_selected"] == [
        {"subject": "m1", "reason": "named in data.ibl.leave_out"},
        {"subject": "m10", "reason": "beyond data.ibl.max_subjects"},
    ]
    assert not alyx.count("/m10/")
    with pytest.warns(InputWarning, match=r"leave_out names no mouse or session.*\['M1'\]"):
        run(leave_out=["m2", "M1"])


def test_the_release_decides_the_revision(alyx, run):
    alyx.database.add_mouse("a", [("2020-01-01T10:00:00", TRAINING, native_trials(5))], "sessions")
    for revision, trials, release, default in [(1, 6, RELEASE, False), (2, 7, None, True)]:
        alyx.database.add_dataset(
            f"a/2020-01-01/001/alf/#2024-0{revision}-01#/_ibl_trials.table.pqt",
            native_trials(trials),
            release,
            alyx.database.sessions[0],
            default_dataset=default,
        )
    alyx.database.datasets[0]["default_dataset"] = False
    assert len(run()[0]) == 6
    assert len(run(["a"], release=None)[0]) == 7


@layouts
@pytest.mark.parametrize("change", [{"data_url": None}, {"exists": False}])
def test_a_record_without_a_url_is_left_out_with_its_reason(alyx, add_mice, run, layout, change):
    add_mice("a", "b", layout=layout)
    alyx.database.datasets[0]["file_records"][1] |= change
    table, manifest = run()
    mouse = manifest["subjects"][0]
    entry = mouse if layout == "aggregates" else mouse["sessions"][0]
    assert not entry["used"] and "has no URL" in entry["reason"]
    assert len(table) == (80 if layout == "aggregates" else 120)


def test_files_come_from_the_data_server_alone(alyx, add_mice, run):
    add_mice("a")
    with pytest.raises(InputError, match=r"(?s)None of the 1 mice.*data\.ibl\.data_server"):
        run(data_server=f"{alyx.url}/file")
    assert not alyx.count("/files/")


@layouts
def test_only_rows_with_equal_time_stamps_are_duplicates(alyx, run, layout):
    timed = native_trials(4).iloc[[0, 1, 1, 2, 3]]
    untimed = timed.assign(intervals_0=np.nan, stimOn_times=np.nan)
    sessions = [("2020-01-01T10:00", TRAINING, timed), ("2020-01-02T10:00", TRAINING, untimed)]
    alyx.database.add_mouse("a", sessions, layout)
    table, manifest = run()
    assert table["trial"].tolist() == [1, 2, 4, 5, 1, 2, 3, 4, 5]
    assert [session["duplicates"] for session in manifest["subjects"][0]["sessions"]] == [1, 0]


def test_broken_sessions_do_not_stop_the_others(alyx, run):
    good = native_trials(6)
    tables = [good, good[:0], good.drop(columns="choice"), good.assign(contrastLeft=50.0)]
    days = [(f"2020-01-0{i}T10:00", TRAINING, table) for i, table in enumerate(tables, 1)]
    alyx.database.add_mouse("a", days, "sessions")
    alyx.database.add_mouse("b", [("2020-01-01T10:00", BIASED, good)], "sessions")
    _, manifest = run()
    assert reasons(manifest) == [
        None,
        "its table has no trials",
        "its table lacks choice",
        "no valid contrast or choice on 6 of 6 trials",
    ]
    assert manifest["subjects"][1]["reason"] == (
        "no usable training session (1 × not the training protocol)"
    )


@layouts
def test_real_sessions_are_read_with_the_right_sides(alyx, run, out, real_data, layout):
    tables = [pd.read_parquet(path) for path in sorted((real_data / "ibl-native").glob("*.pqt"))]
    days = [(f"2020-01-0{i}T10:00:00", TRAINING, table) for i, table in enumerate(tables, 1)]
    alyx.database.add_mouse("007", days, layout)
    run()
    (animal,) = read_animals(out / "trials.parquet", load_settings())
    trials = animal.trials
    assert animal.subject == "007"
    assert np.diff(animal.session_starts).tolist() == [328, 568, 617]
    assert np.array_equal(trials["stimOn_times"], pd.concat(tables)["stimOn_times"], equal_nan=True)
    seen = trials[trials["stimulus"] != 0]
    assert np.array_equal(seen["choice"] == np.sign(seen["stimulus"]), seen["reward"] == 1)


def test_the_papers_configuration():
    settings = load_settings(Path(__file__).parents[2] / "config" / "paper.yaml")
    assert (settings.data.source, settings.data.ibl.release) == ("ibl", RELEASE)
    assert settings.figures.subject == "KS014"
    assert "feedback" in settings.regressors.use
