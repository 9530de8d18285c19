"""The real animals that the benchmarks share. docs/methods/benchmarks.md gives their sources."""

import os
from pathlib import Path
from typing import NamedTuple

import pandas as pd

ROOT = Path(__file__).parents[1]
RATS = ["AL3", "AL5", "AL7", "AL16", "AK5", "AK12"]
OTHER_TASKS = {"six_arms": "six-arms", "birds": "go-nogo-birds"}
COHORTS = ("mice", "other_mice", "rats", *OTHER_TASKS)


class Cohort(NamedTuple):
    table: Path
    config: Path | None
    column: str
    subjects: list[str]


def cohort(name: str) -> Cohort:
    """`mice` is the panel, on which the preset and the sampler were tuned."""
    if not (folder := os.environ.get("IOIHSMM_TEST_DATA")):
        raise SystemExit("Set IOIHSMM_TEST_DATA to the folder of the real tables.")
    example = ROOT / "config" / "examples" / f"{name}.yaml"
    if name == "rats":
        return Cohort(Path(folder, "rats", "trials.csv.gz"), example, "rat", RATS)
    if name in OTHER_TASKS:
        table = Path(folder, OTHER_TASKS[name], "trials.csv.gz")
        subjects = pd.read_csv(table, usecols=["subject"])["subject"]
        return Cohort(table, example, "subject", list(subjects.unique()))
    mice = pd.read_csv(Path(folder, "ibl-cohort", "subjects.csv"))
    subjects = list(mice["subject"][mice["panel"] == (name == "mice")])
    return Cohort(Path(folder, "ibl-cohort", "trials.csv.gz"), None, "subject", subjects)
