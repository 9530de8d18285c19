"""NWB files as tables."""

from datetime import UTC, datetime

import h5py
import numpy as np
import pynwb
import pytest

from ioihsmm.data import limits
from ioihsmm.data.read import read_cohort
from ioihsmm.errors import InputWarning
from ioihsmm.settings.load import load_settings


def write(path, day, choices, change=None, session_id=None, **columns):
    """A file with a trial each second. `change` may add to it before it is written."""
    start = datetime(2024, 3, day, 9, tzinfo=UTC)
    file = pynwb.NWBFile("a task", path.name, start, session_id=session_id)
    file.subject = pynwb.file.Subject(subject_id="007")
    signal = pynwb.TimeSeries(name="signal", data=np.zeros(9), unit="V", rate=1.0)
    file.add_acquisition(signal)
    starts = columns.pop("start_time", np.arange(len(choices), dtype=float))
    for start in starts:
        file.add_trial(start_time=start, stop_time=start + 0.5, tags=["a"], timeseries=signal)
    usual = {"stimulus": [0.5] * len(choices), "choice": choices, "session": [7] * len(choices)}
    for name, values in (usual | columns).items() if choices else ():
        file.add_trial_column(name, name, values)
    if change:
        change(file)
    with pynwb.NWBHDF5IO(path, "w") as io:
        io.write(file)
    return path


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dandiset")
    write(folder / "a.nwb", 2, ["left", "", "right"])
    write(folder / "b.nwb", 1, ["right"])
    write(folder / "c.nwb", 1, [])
    with h5py.File(folder / "a.nwb", "a") as file:  # a recording that could not be loaded
        attributes = dict(file["acquisition/signal/data"].attrs)
        del file["acquisition/signal/data"]
        huge = file.create_dataset("acquisition/signal/data", (10**12,), "f8", chunks=True)
        huge.attrs.update(attributes)
    return folder


def test_a_folder(folder, read):
    with pytest.warns(InputWarning, match="1 file without trials"):
        (animal,) = read(folder)
    assert animal.subject == "007"
    assert animal.sessions == ["2024-03-01T09:00:00", "2024-03-02T09:00:00"]
    assert animal.choice.tolist() == [1, -1, 0, 1]
    assert animal.trials["start_time"].tolist() == [0, 0, 1, 2]
    assert "timeseries" not in animal.trials


def test_files_that_cannot_be_read(folder, save, refusal, tmp_path, monkeypatch):
    assert "expected a table of trials" in refusal(folder / "c.nwb")
    assert "damaged" in refusal(save((folder / "a.nwb").read_bytes()[:5000], "cut.nwb"))
    h5py.File(tmp_path / "other.nwb", "w").close()
    assert "not the kind of file" in refusal(tmp_path / "other.nwb")
    monkeypatch.setattr(limits, "MAX_ROWS", 2)
    assert "over the limit" in refusal(folder / "a.nwb")


def test_column_vectors_and_enumerations(read, tmp_path):
    def enumerated(file):
        file.trials.add_column("drug", "", enum=["saline", "cno"], data=[1, 0])

    path = write(tmp_path / "a.nwb", 1, ["R", "R"], enumerated, reward=np.array([[0], [1]]))
    (animal,) = read(path)
    assert animal.trials[["reward", "drug"]].to_numpy().tolist() == [[0, "cno"], [1, "saline"]]


def test_the_tables_own_sessions(read, tmp_path):
    several = write(tmp_path / "a.nwb", 1, ["R", "L"], session=[2, 1])
    assert read(several)[0].sessions == ["1", "2"]
    one = write(tmp_path / "b.nwb", 1, ["R", "L"])
    assert read(one, columns={"session": "session"})[0].sessions == ["7"]


def test_rows_are_put_in_the_order_of_time(read, tmp_path):
    path = write(tmp_path / "a.nwb", 1, ["R", "", "L"], start_time=[8.0, 2.5, 4.0])
    assert read(path)[0].choice.tolist() == [0, -1, 1]


def test_a_fault_outside_the_trials(read, tmp_path):
    with h5py.File(write(tmp_path / "a.nwb", 1, ["R", "L"]), "a") as file:
        del file["acquisition/signal/starting_time"], file["identifier"]
    assert read(tmp_path)[0].choice.tolist() == [1, -1]


def test_sessions_with_one_start_time(read, tmp_path):
    for name, choice, key in (("a", "R", "run2"), ("b", "L", "run1")):
        write(tmp_path / f"{name}.nwb", 1, [choice], session_id=key)
    (animal,) = read(tmp_path)
    assert animal.sessions == ["2024-03-01T09:00:00_run1", "2024-03-01T09:00:00_run2"]
    assert animal.choice.tolist() == [-1, 1]


def test_invalid_times(answered, tmp_path):
    path = write(
        tmp_path / "a.nwb", 1, ["R", "L", "R"], lambda f: f.add_invalid_time_interval(0.7, 1.2)
    )
    with pytest.warns(InputWarning, match="left out 1 trial"):
        assert answered(path)[0].trials["trial"].tolist() == [1, 3]
    assert answered(path, 1)[0].choice.tolist() == [1, -1, 1]


def test_what_lies_beside_nwb_files(save, read, refusal, tmp_path):
    write(tmp_path / "a.nwb", 1, ["R", "L"])
    save("participant_id\tsex\n007\tF\n", "participants.tsv")
    assert read(tmp_path)[0].choice.tolist() == [1, -1]
    save("{}", "b.nwb.zarr/.zgroup")
    for source in (tmp_path, tmp_path / "b.nwb.zarr"):
        assert "b.nwb.zarr: it is NWB stored as Zarr" in refusal(source)


def test_nwb_files_beside_other_trials_are_not_passed_over_in_silence(save, read, tmp_path):
    write(tmp_path / "a.nwb", 1, ["R", "L"])
    save("session,stimulus,choice\n1,1,R\n")
    with pytest.warns(InputWarning, match="a.nwb"):
        assert read(tmp_path)[0].subject == "m1"


def test_real_files(real_data):
    columns = {"stimulus": False, "choice": "animal_response"}
    columns["reward"] = ["rewarded_historyL", "rewarded_historyR"]
    data = {"columns": columns, "choice": {"left": 0, "right": 1, "none": 2}}
    animals, (silent,) = read_cohort(real_data / "nwb", load_settings({"data": data}))
    assert {
        a.subject: [*((a.choice == side).sum() for side in (-1, 1, 0)), a.trials["reward"].sum()]
        for a in animals
    } == {"689514": [308, 75, 49, 239], "703548": [179, 326, 50, 271]}
    assert (silent.subject, silent.trials) == ("705599", 1)
