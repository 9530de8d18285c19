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


def write(path, day, choices):
    file = pynwb.NWBFile("a task", path.name, datetime(2024, 3, day, 9, tzinfo=UTC))
    file.subject = pynwb.file.Subject(subject_id="007")
    signal = pynwb.TimeSeries(name="signal", data=np.zeros(9), unit="V", rate=1.0)
    file.add_acquisition(signal)
    for name in ("stimulus", "choice", "session") * bool(choices):
        file.add_trial_column(name, name)
    for start, choice in enumerate(choices):
        times = {"start_time": float(start), "stop_time": start + 0.5}
        file.add_trial(
            **times, stimulus=0.5, choice=choice, session=7, tags=["a"], timeseries=signal
        )
    with pynwb.NWBHDF5IO(path, "w") as io:
        io.write(file)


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
    with pytest.warns(InputWarning, match="1 NWB file without trials"):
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
