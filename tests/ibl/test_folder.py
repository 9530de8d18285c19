"""Folders of ALF files, read without a database."""

import json
import tarfile

import numpy as np
import pandas as pd
import pytest
from alyx.database import BIASED, TRAINING, native_trials

from ioihsmm.data import limits
from ioihsmm.data.sources import input_files
from ioihsmm.errors import InputError, InputWarning
from ioihsmm.settings.load import load_settings

pytestmark = pytest.mark.filterwarnings("error::ioihsmm.errors.InputWarning")
BLOCKS = native_trials(60).assign(probabilityLeft=np.repeat([0.5, 0.8, 0.2], 20))


@pytest.fixture
def rig(tmp_path):
    return tmp_path / "rig"


def save(folder, table):
    folder.mkdir(parents=True)
    for name, column in table.items():
        values = column.to_numpy()
        if name == "intervals_0":
            name, values = "intervals", np.c_[values, values + 1]
        np.save(folder / f"_ibl_trials.{name}.npy", values)


def record(folder, protocol):
    folder.mkdir(parents=True)
    (folder / "_iblrig_taskSettings.raw.json").write_text(json.dumps({"PYBPOD_PROTOCOL": protocol}))


def sizes(table):
    return table.groupby("session").size().to_dict()


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize(("above", "given"), [("lab/Subjects", ""), ("", ""), ("a/Subjects", "m1")])
def test_without_protocols_blocks_end_training(above, given, rig, run, alyx):
    wandering = native_trials(50).assign(probabilityLeft=np.tile([0.5, 0.8], 25))
    constant = native_trials(30).assign(probabilityLeft=0.5)
    for day, table in enumerate([wandering, constant, BLOCKS, native_trials(9)], 1):
        save(rig / above / f"m1/2020-01-0{day}/001/alf", table)
    before = contents(rig)
    table, manifest = run(folder=rig / above / given if given else rig)
    assert sizes(table) == {"2020-01-01_001": 50, "2020-01-02_001": 30}
    assert np.array_equal(table["intervals_1"][:50], wandering["intervals_0"] + 1)
    assert "judging by its blocks" in manifest["subjects"][0]["sessions"][2]["protocol"]
    assert contents(rig) == before
    assert not alyx.requests


def test_recorded_protocols_tasks_and_revisions(rig, run):
    first, second = rig / "m1/2020-01-01/001", rig / "m1/2020-01-02/002"
    record(first / "raw_behavior_data", "_iblrig_tasks_trainingPhaseChoiceWorld8.1")
    save(first / "alf", native_trials(7))
    (first / "alf/#2021-01-01#").mkdir()
    BLOCKS.to_parquet(first / "alf/#2021-01-01#/_ibl_trials.table.pqt")
    for task, protocol in enumerate(["passiveChoiceWorld", TRAINING, BIASED]):
        record(second / f"raw_task_data_0{task}", protocol)
        save(second / f"alf/task_0{task}", native_trials(10 + task))
    save(rig / "m1/2020-01-03/001/alf", native_trials(5))
    assert sizes(run(folder=rig)[0]) == {"2020-01-01_001": 60, "2020-01-02_002_task_01": 11}
    data = load_settings({"data": {"source": "ibl", "ibl": {"folder": rig}}}).data
    assert set(input_files(data)) == {path for path in rig.rglob("*") if path.is_file()}


def test_the_protocols_in_ones_own_index(rig, run):
    for day in (1, 2):
        save(rig / f"m1/2020-01-0{day}/001/alf", native_trials(day))
    index = {"subject": "m1", "date": [pd.Timestamp("2020-01-02").date()], "number": 1}
    pd.DataFrame(index | {"task_protocol": BIASED}).to_parquet(rig / "sessions.pqt")
    assert sizes(run(folder=rig)[0]) == {"2020-01-01_001": 1}


def test_faulty_sessions_are_left_out_loudly(rig, run, monkeypatch):
    folders = [rig / f"m1/2020-01-0{day}/001/alf" for day in range(1, 5)]
    for folder in folders:
        save(folder, native_trials(8))
    np.save(folders[0] / "_ibl_trials.stimOn_times.npy", np.ones(7))
    np.save(folders[1] / "_ibl_trials.choice.npy", np.ones(7))
    np.save(folders[2] / "_ibl_trials.choice.npy", np.ones(8, object))
    (folders[3] / "_ibl_trials.choice.npy").write_bytes(b"\x93NUM")
    with pytest.warns(InputWarning, match="m1: 3 sessions.*2020-01-02_001.*differ in length"):
        table, manifest = run(folder=rig)
    assert sizes(table) == {"2020-01-01_001": 8}
    assert "Python objects" in manifest["subjects"][0]["sessions"][2]["reason"]
    monkeypatch.setattr(limits, "MAX_ROWS", 7)
    with pytest.raises(InputError, match="over the limit"):
        run(folder=rig)


def test_blocks_are_judged_by_a_probability_of_another_length(rig, run):
    for day, table in enumerate([native_trials(8), BLOCKS, native_trials(9)], 1):
        save(folder := rig / f"m1/2020-01-0{day}/001/alf", table)
        np.save(folder / "_ibl_trials.probabilityLeft.npy", table["probabilityLeft"][:-2])
    assert sizes(run(folder=rig)[0]) == {"2020-01-01_001": 8}


def test_a_rigs_session_that_has_not_been_extracted(rig, run):
    record(rig / "m1/2020-01-01/001/raw_task_data_00", TRAINING)
    with pytest.raises(InputError, match="not been extracted into alf/"):
        run(folder=rig)


def test_a_wrong_folder(rig, run):
    with pytest.raises(InputError, match="expected a folder"):
        run(folder=rig)
    rig.mkdir()
    with pytest.raises(InputError, match="SUBJECT/DATE/NUMBER"):
        run(folder=rig)


def test_the_public_release(real_data, rig, run):
    with tarfile.open(real_data / "ibl-cohort/alf_two_mice.tar.gz") as archive:
        archive.extractall(rig, filter="data")
    table, _ = run(folder=rig)
    assert table.groupby("subject").size().to_dict() == {"CSHL_007": 4136, "ZM_1097": 7234}
    known = pd.read_csv(real_data / "ibl-cohort/trials.csv.gz")
    both = table.merge(known, on=["subject", "session", "trial"], how="left")
    assert (both["choice_x"] == both["choice_y"]).all()
    np.testing.assert_allclose(both["reaction_time_x"], both["reaction_time_y"], atol=0.0051)
