"""Whether real animals converge, and what the whole `ioihsmm fit` command costs for each.

Every animal gets a table and a command of its own. One that has its row in --out is not fitted
again, so the run can be stopped and continued.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import pandas as pd
from animals import COHORTS, cohort
from machine import MEGABYTE, yardstick
from threadpoolctl import threadpool_limits

from ioihsmm.settings import Settings
from ioihsmm.settings.load import load_settings
from ioihsmm.support.files import write_json


def fit(table: Path, options: list[str]) -> dict[str, Any]:
    command = [sys.executable, "-m", "ioihsmm.cli", "fit", str(table), "--out", str(table.parent)]
    unit = yardstick()
    _, status, usage = os.wait4(subprocess.Popen(command + options, stdout=sys.stderr).pid, 0)
    if status:
        sys.exit("The fit failed.")
    seconds, unit = usage.ru_utime + usage.ru_stime, min(unit, yardstick())
    found = json.loads((table.parent / table.stem / "diagnostics.json").read_text())
    states = found["findings"]["states"]
    return {
        "sweeps": found["sweeps"],
        **{name: verdict["converged"] for name, verdict in found["findings"].items()},
        "R-hat": states["rhat"],
        "ESS": states["ess_bulk"],
        "segments": found["quantities"]["segments"]["mean"],
        "CPU s": seconds,
        "yardsticks": seconds / unit,
        "peak MB": usage.ru_maxrss / MEGABYTE,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cohort", choices=COHORTS)
    parser.add_argument("--out", type=Path, required=True, help="a folder for this set of options")
    parser.add_argument("--animals", nargs="+", help="default: all of the cohort")
    parser.add_argument("--preset", default="flexible")
    parser.add_argument("--seed", default="0")
    parser.add_argument("--max-sweeps", type=int, default=Settings().sampler.max_sweeps)
    arguments = parser.parse_args()
    table, config, column, subjects = cohort(arguments.cohort)
    options = ["--preset", arguments.preset, "--seed", arguments.seed, "--cores", "1"]
    settings = load_settings(config, {"sampler": {"max_sweeps": arguments.max_sweeps}})
    config = arguments.out / "settings.yaml"
    write_json(settings.model_dump(mode="json", exclude_unset=True), config)
    options += ["--config", str(config)]
    rows = {}
    for name in arguments.animals or subjects:
        kept, own = arguments.out / f"{name}.json", arguments.out / f"{name}.csv"
        if not kept.exists():
            # In pieces: a child's peak memory is never below its parent's.
            pieces = pd.read_csv(table, dtype=str, chunksize=50_000)
            trials = pd.concat(piece[piece[column] == name] for piece in pieces)
            trials.to_csv(own, index=False)
            kept.write_text(json.dumps({"trials": len(trials)} | fit(own, options)))
        rows[name] = json.loads(kept.read_text())
    results = pd.DataFrame.from_dict(rows, orient="index")
    print(results.to_string(float_format="{:.3f}".format))
    print(results.agg(["median", "max", "sum"]).to_string(float_format="{:.2f}".format))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
