"""The real animals that the benchmarks share. docs/methods/benchmarks.md gives their sources."""

import os
from pathlib import Path
from typing import NamedTuple

import pandas as pd

ROOT = Path(__file__).parents[1]
RATS = ["AL3", "AL5", "AL7", "AL16", "AK5", "AK12"]
COHORTS = ("mice", "other_mice", "rats")


class Cohort(NamedTuple):
    table: Path
    config: Path | None
    column: str
    subjects: list[str]


def cohort(name: str) -> Cohort:
    """`mice` is the panel, on which the preset and the sampler were tuned."""
    if not (folder := os.environ.get("IOIHSMM_TEST_DATA")):
        raise SystemExit("Set IOIHSMM_TEST_DATA to the folder of the real tables.")
    if name == "rats":
        config = ROOT / "config" / "examples" / "rats.yaml"
        return Cohort(Path(folder, "rats", "trials.csv.gz"), config, "rat", RATS)
    mice = pd.read_csv(Path(folder, "ibl-cohort", "subjects.csv"))
    subjects = list(mice["subject"][mice["panel"] == (name == "mice")])
    return Cohort(Path(folder, "ibl-cohort", "trials.csv.gz"), None, "subject", subjects)
