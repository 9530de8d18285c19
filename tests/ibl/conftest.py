import json

import pandas as pd
import pytest
from alyx import stand_in
from alyx.database import TRAINING, native_trials

from ioihsmm.data.ibl import download, server
from ioihsmm.settings.load import load_settings


@pytest.fixture(autouse=True)
def alyx(tmp_path, monkeypatch):
    monkeypatch.setattr(server, "FIRST_PAUSE", 0)
    with stand_in(tmp_path) as alyx:
        yield alyx


@pytest.fixture
def add_mice(alyx):
    """Put mice with two training sessions of 40 trials into the database."""

    def add(*subjects, **where):
        for subject in subjects:
            seed = len(alyx.database.sessions)
            days = [
                (f"2020-01-0{i}T10:00:00", TRAINING, native_trials(40, seed + i)) for i in (1, 2)
            ]
            alyx.database.add_mouse(subject, days, **where)

    return add


@pytest.fixture
def out(tmp_path):
    return tmp_path / "ibl"


@pytest.fixture
def run(alyx, out):
    """Download from the stand-in, and give the table and the manifest."""

    def run(subjects=(), **ibl):
        data = {"source": "ibl", "subjects": subjects, "ibl": alyx.settings | {"retries": 1} | ibl}
        path = download(load_settings({"data": data}), out)
        return pd.read_parquet(path), json.loads((out / "manifest.json").read_text())

    return run
