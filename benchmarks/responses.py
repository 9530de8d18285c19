"""Five choices, go/no-go and omissions, on the animals of tests/oracle/responders.py.

`smooth` animals have no states, and `planted` ones three or four. `speed` times a sweep.
"""

import argparse
import sys
import time
import warnings

import numpy as np
import pandas as pd
from animals import ROOT
from threadpoolctl import threadpool_limits

import ioihsmm
from ioihsmm.data.read import read_animals
from ioihsmm.posterior.partitions import adjusted_rand
from ioihsmm.posterior.sampling import sample
from ioihsmm.settings.load import load_settings

sys.path.append(str(ROOT / "tests"))
from oracle.responders import CONFIGS, SMOOTH, TASKS

RATES = {
    "five_choice": {"performance": "stimulus >= 0.5"},
    "go_nogo": {"hit_rate": "tone == 'lick'", "false_alarm_rate": "tone == 'wait'"},
    "omitting": {"p_no_response": "session > 0"},
}
"""The curves whose truth is known, and the trials that they are means over."""


def scores(task, table, sweeps):
    blind = table.drop(columns="truth", errors="ignore")
    fit = ioihsmm.fit(blind, CONFIGS[task], chains=2, sweeps=sweeps, cores=1, progress=False)
    row = {"states": fit.diagnostics["mean_states"], "switches": fit.diagnostics["mean_switches"]}
    if "truth" in table:
        row["Rand index"] = adjusted_rand(table["truth"].to_numpy(), fit.posterior.state)
    known, curves, inside = (
        table.assign(chance=np.frombuffer(table.attrs["chance"])),
        fit.curves,
        [],
    )
    for name, trials in RATES[task].items():
        truth = known.query(trials).groupby("session")["chance"].mean().to_numpy()
        inside += [*((curves[f"{name}_low"] <= truth) & (truth <= curves[f"{name}_high"]))]
    return row | {"coverage": np.mean(inside)}


def speed(sweeps):
    """All have 16 sessions of 600 trials and planted states. The first has two sides alone."""
    cases = {"two sides": ("omitting", {})} | {task: (task, CONFIGS[task]) for task in TASKS}
    seconds = {}
    for name, (task, config) in cases.items():
        settings = load_settings(config, {"sampler": {"chains": 2, "sweeps": sweeps}})
        (animal,) = read_animals(TASKS[task]("planted", 0, 16, 600).drop(columns="truth"), settings)
        started = time.process_time()
        sample(animal, settings)
        seconds[name] = time.process_time() - started
    return pd.Series(seconds) / seconds["two sides"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["smooth", "planted", "speed"])
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--animals", type=int, default=2, help="of each kind")
    parser.add_argument("--first", type=int, default=100, help="those below it served for tuning")
    parser.add_argument("--sweeps", type=int, default=400, help="of each of two chains")
    given = parser.parse_args()
    if given.part == "speed":
        print(speed(given.sweeps).to_string(float_format="%.2f"))
        return
    rows = [
        {"task": task, "kind": kind, **scores(task, TASKS[task](kind, number), given.sweeps)}
        for task in given.tasks
        for kind in (SMOOTH if given.part == "smooth" else ("planted", "planted, sway"))
        for number in range(given.first, given.first + given.animals)
    ]
    means = pd.DataFrame(rows).groupby(["task", "kind"], sort=False).mean()
    print(means.to_string(float_format="%.2f"))


if __name__ == "__main__":
    warnings.simplefilter("ignore", ioihsmm.ConvergenceWarning)
    with threadpool_limits(1):
        main()
