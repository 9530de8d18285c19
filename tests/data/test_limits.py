"""Past a limit comes a refusal, within a cap on memory and processor time."""

import gzip
import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ioihsmm.data import limits, sources
from ioihsmm.settings.regressors import MAX_REGRESSORS

HEADER = b"session,stimulus,choice\n"
CAPPED = """
import json, resource, sys
from ioihsmm.data.read import read_animals
from ioihsmm.errors import InputError
from ioihsmm.settings import Settings

resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
messages = {}
for path in sys.argv[1:]:
    try:
        read_animals(path, Settings())
    except InputError as error:
        messages[path] = str(error)
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM"))
print(json.dumps([messages, int(peak.split()[1]) * 1024]))
"""


def trials(sessions, each):
    session = np.repeat(np.arange(sessions), each)
    return pd.DataFrame({"session": session, "stimulus": 1, "choice": "left"})


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak of memory from /proc")
def test_huge_files_are_refused_without_being_unpacked_into_memory(save, tmp_path):
    megabyte = b"1,1,left," + b"x" * (10**6 - 10) + b"\n"
    rows = gzip.compress(b"1,1,left\n" * 10**6)
    wide = HEADER.replace(b"\n", b",x" * 900 + b"\n")
    expected = {
        save(gzip.compress(HEADER) + gzip.compress(megabyte) * 20_000, "big.csv.gz"): "bytes",
        save(gzip.compress(HEADER) + rows * 1000, "long.csv.gz"): "10,000,000 rows",
        save(gzip.compress(wide) + rows, "cells.csv.gz"): "100,000,000 cells",
        save(HEADER.replace(b"\n", b",x" * 10**6 + b"\n"), "wide.csv"): "1,000 columns",
        tmp_path / "big.xlsx": "500,000,000 bytes",
        tmp_path / "long.parquet": "10,000,000 rows",
    }
    with (
        zipfile.ZipFile(tmp_path / "big.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book,
        book.open("xl/sharedStrings.xml", "w") as strings,
    ):
        for _ in range(501):
            strings.write(megabyte)
    pd.DataFrame({"choice": np.ones(10**7 + 1, np.int8)}).to_parquet(tmp_path / "long.parquet")

    command = [sys.executable, "-c", CAPPED, *map(str, expected)]
    messages, peak = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    for path, limit in expected.items():
        assert "over the limit" in messages[str(path)]
        assert limit in messages[str(path)]
    assert peak < limits.MAX_BYTES


@pytest.mark.parametrize(
    ("sessions", "each", "message"),
    [
        (1, 20_000, "20,001 trials in the session '0', and the limit is 20,000"),
        (50, 10_000, "500,001 trials, and the limit is 500,000"),
    ],
)
def test_trials(sessions, each, message, read, refusal):
    table = trials(sessions, each)
    assert len(read(table)[0].x) == sessions * each
    assert message in refusal(pd.concat([table, table[:1]]))


def test_sessions(read, refusal):
    assert len(read(trials(2000, 1))[0].sessions) == 2000
    assert "2,001 sessions, and the limit is 2,000" in refusal(trials(2001, 1))


def test_regressors(read, refusal):
    lags = [f"choice_{lag}" for lag in range(1, 34)]
    assert read(trials(1, 3), use=lags[:32])[0].x.shape == (3, 32)
    assert "1 to 32 regressors, found 33" in refusal(trials(1, 3), use=lags)


def test_the_manual_states_every_limit():
    page = (Path(__file__).parents[2] / "docs/reference/tables.md").read_text(encoding="utf-8")
    stated = re.findall(r"\d[\d,]*\d", page.partition("## Limits")[2])
    actual = [value for name, value in vars(limits).items() if name.startswith("MAX_")]
    assert sorted(stated) == sorted(f"{limit:,}" for limit in [*actual, MAX_REGRESSORS])


def test_files(save, refusal, tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "MAX_FILES", 2)
    for name in "abc":
        save(HEADER, f"{name}.csv")
    assert "over the limit of 2 files" in refusal(tmp_path)
