"""The flags of `ioihsmm status`, day by day, and what it costs.

  simulated  How often the flags are right, on the animals of tests/oracle/trainees.py. The rules
             were tuned on those numbered from 1000.
  replay     How often a real animal's flag flips back.
  cost       CPU seconds of `status`, of its rerun, and of `fit`, as whole commands.

Each day's draws are kept in --out, so a run can be stopped and continued, and other rules tried.
"""

import argparse
import os
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from animals import ROOT, cohort
from threadpoolctl import threadpool_limits

from ioihsmm.analysis.status import status_of
from ioihsmm.data.animal import Animal
from ioihsmm.data.read import read_animals
from ioihsmm.data.regressors import build_animal
from ioihsmm.posterior.standing import sample_standing
from ioihsmm.settings import Settings
from ioihsmm.settings.load import load_settings

sys.path.append(str(ROOT / "tests"))
from oracle.trainees import KINDS, trainee

SOON = 2
"""A flag flips back if the one before it returns within so many sessions."""


def days(animal: Animal, settings: Settings, out: Path) -> Iterator[dict]:
    """The row that the animal had after each of its sessions."""
    for day, stop in enumerate(animal.session_starts[1:], 1):
        so_far = build_animal(animal.subject, animal.trials[:stop], settings.regressors)
        if not (kept := out / f"{animal.subject}_{day}.pickle").exists():
            started = time.process_time()
            standing = sample_standing(so_far, settings)
            kept.write_bytes(pickle.dumps((standing, time.process_time() - started)))
        standing, seconds = pickle.loads(kept.read_bytes())
        yield status_of(so_far, standing, settings).row | {"day": day, "seconds": seconds}


def simulated(arguments: argparse.Namespace, settings: Settings) -> None:
    rows = []
    for number in range(arguments.each):
        for kind in KINDS:
            made = trainee(kind, number)
            (animal,) = read_animals(made.table(arguments.trials), settings)
            own = days(animal, settings, arguments.out)
            rows += [row | {"kind": kind, "truth": made.truth(row["day"])} for row in own]
    table = pd.DataFrame(rows)
    right, raised = table["flag"] == table["truth"], table["flag"] != "learning"
    near = [table.groupby("subject")["truth"].shift(lag) == table["flag"] for lag in (-1, 0, 1)]
    alarms = table.query("kind == 'steady'")["flag"].isin(["stuck", "set_back"])
    print(pd.crosstab(table["truth"], table["flag"]))
    print("Right, by kind:", right.groupby(table["kind"]).mean().round(3).to_dict())
    for name, hits in {
        "Right": right,
        "Right, give or take a session": np.any(near, axis=0),
        "Right, of those other than `learning`": right[raised],
        "Steady learners called stuck or set back": alarms,
        "Converged": table["converged"],
    }.items():
        print(f"{name}: {hits.sum()} of {len(hits)} ({hits.mean():.1%})")


def replay(arguments: argparse.Namespace, settings: Settings) -> None:
    table, _, _, subjects = cohort("mice")
    chosen = load_settings(settings, {"data": {"subjects": arguments.animals or subjects}})
    rows, changes, flips = [], 0, []
    for animal in read_animals(table, chosen):
        rows += (own := list(days(animal, settings, arguments.out)))
        flags = [row["flag"] for row in own]
        changed = [day for day in range(1, len(flags)) if flags[day] != flags[day - 1]]
        changes += len(changed)
        flips += [flags[d] for d in changed if flags[d - 1] in flags[d + 1 : d + 1 + SOON]]
        letters = "".join({"learning": ".", "set_back": "B"}.get(f, f[0].upper()) for f in flags)
        print(f"{animal.subject:15} {letters}", flush=True)
    found = pd.DataFrame(rows)
    print(f"{len(found)} days, {found['converged'].sum()} converged;", end=" ")
    print(found["flag"].value_counts().to_dict())
    print(f"{changes} changes, of which {len(flips)} flip back within {SOON} sessions: {flips}")
    print(found.groupby("subject").last()[["sweeps", "seconds"]].agg(["median", "max"]))


def cost(arguments: argparse.Namespace, settings: Settings) -> None:
    table, _, column, subjects = cohort("mice")
    trials, rows = pd.read_csv(table, dtype=str), {}
    for name in arguments.animals or subjects:
        with tempfile.TemporaryDirectory(dir=arguments.out) as folder:
            trials[trials[column] == name].to_csv(own := Path(folder, "trials.csv"), index=False)
            options = [str(own), "--out", str(Path(folder, "out")), "--cores", "1"]
            commands = {"status": "status", "rerun": "status", "fit": "fit"}
            rows[name] = {run: _seconds(command, *options) for run, command in commands.items()}
            rows[name]["check"] = _seconds("check", str(own))
    results = pd.DataFrame.from_dict(rows, orient="index").eval("share = status / fit")
    print(pd.concat([results, results.agg(["median", "max"])]).round(2))


def _seconds(*arguments: str) -> float:
    command = [sys.executable, "-m", "ioihsmm.cli", *arguments]
    _, failed, usage = os.wait4(subprocess.Popen(command, stdout=sys.stderr).pid, 0)
    if failed:
        sys.exit(f"{arguments[0]} failed.")
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parts = {part.__name__: part for part in (simulated, replay, cost)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", choices=parts)
    parser.add_argument("--out", type=Path, required=True, help="a folder for this set of options")
    parser.add_argument("--config", type=Path, help="other rules")
    parser.add_argument("--animals", nargs="+", help="real ones; default: the panel's mice")
    parser.add_argument("--each", type=int, default=5, help="simulated animals of each kind")
    parser.add_argument("--trials", type=int, default=400, help="in a simulated session")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    parts[arguments.part](arguments, load_settings(arguments.config))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
