"""Recovery of every case, and the calibration of per-trial probabilities."""

import argparse
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pandas as pd
from animals import ROOT
from threadpoolctl import threadpool_limits

from ioihsmm.plots.recovery import plot_recovery
from ioihsmm.plots.style import save_figure
from ioihsmm.settings.load import load_settings
from ioihsmm.support.files import write_table
from ioihsmm.validation.recovery import recover_case

sys.path.append(str(ROOT / "tests"))
from validation.calibration import reliability, tally_animal

PRIOR_SESSIONS = [150] * 3


def cases(animals, sweeps, settings, pool, out):
    changes = {"validation": {"recovery": {"replicates": animals, "sweeps": sweeps}}}
    settings = load_settings(settings, changes)
    found = pool.map(lambda name: recover_case(name, settings), settings.validation.recovery.names)
    scores, segments = (pd.concat(parts, ignore_index=True) for parts in zip(*found, strict=True))
    figure, caption = plot_recovery(scores, segments, settings.model.name)
    save_figure(figure, out / "cases")
    print(caption)
    return scores


def calibration(animals, sweeps, settings, pool):
    def tally(number):
        return tally_animal(f"prior_{number}", PRIOR_SESSIONS, sweeps, settings)

    return reliability(pd.concat(pool.map(tally, range(animals))))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["cases", "calibration"])
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--animals", type=int, required=True, help="per case, or from the prior")
    parser.add_argument("--sweeps", type=int, required=True)
    parser.add_argument("--config")
    parser.add_argument("--cores", type=int, default=1)
    arguments = parser.parse_args()
    measure = partial(cases, out=arguments.out) if arguments.part == "cases" else calibration
    with ThreadPoolExecutor(arguments.cores) as pool:
        table = measure(arguments.animals, arguments.sweeps, load_settings(arguments.config), pool)
    write_table(table, arguments.out / f"{arguments.part}.csv")
    print(table.to_string(index=False, float_format="%.3f"))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
