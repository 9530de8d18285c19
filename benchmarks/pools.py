"""The fitted animals from which `nulls.py` draws its cohorts."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd
from animals import ROOT, cohort

import ioihsmm

sys.path.append(str(ROOT / "tests"))
from oracle.cohorts import BANDIT, bandit_agent, learner
from oracle.responders import CONFIGS, SMOOTH, TASKS

DRUG_REGRESSORS = ["right", "left", "history", "bias", "drug", "drug:right", "drug:left"]
SIMULATED = {
    "smooth": (64, learner, {}),
    "brief": (64, partial(learner, trials=100), {}),
    "long": (64, partial(learner, sessions=22), {}),
    "slow": (32, partial(learner, delay=3), {}),
    "steps": (64, partial(learner, steps="anytime"), {}),
    "planted": (48, partial(learner, steps="overnight", planted=True), {}),
    "keen": (48, partial(learner, lapse=0), {}),
    "keen, planted": (40, partial(learner, lapse=0, favoured=True), {}),
    "trained": (96, lambda n: learner(2 * n + 1, steps="anytime").query("session > 10"), {}),
    "drug as a regressor": (48, learner, {"regressors": {"use": DRUG_REGRESSORS}}),
    "reward-blind": (40, partial(bandit_agent, blind=True), BANDIT),
    "reward-led": (10, partial(bandit_agent, blind=False), BANDIT),
}
SIMULATED |= {
    task: (30, lambda n, task=task: TASKS[task](SMOOTH[n % len(SMOOTH)], n, 10, 200), CONFIGS[task])
    for task in TASKS
}
"""The number of animals in each pool, the table of each, and their settings."""


def fits(pool: str, folder: Path) -> Iterator[ioihsmm.Fit]:
    """By two short chains each. The pool `mice` is the finished fits in `folder`."""
    if pool == "mice":
        yield from (ioihsmm.load(path.parent) for path in sorted(folder.glob("*/posterior.nc")))
        return
    if pool == "rats":
        table, config, column, _ = cohort("rats")
        tables = (rows for _, rows in pd.read_csv(table, dtype=str).groupby(column))
    else:
        size, animal, config = SIMULATED[pool]
        tables = map(animal, range(size))
    for table in tables:
        yield ioihsmm.fit(table, config, chains=2, sweeps=300, cores=1, progress=False)
