"""Recovery of every case, and the calibration of per-trial probabilities, with their figures."""

import argparse
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from ioihsmm.plots.calibration import plot_reliability
from ioihsmm.plots.recovery import plot_recovery
from ioihsmm.plots.style import save_figure
from ioihsmm.settings.load import load_settings
from ioihsmm.support.files import write_table
from ioihsmm.validation.calibration import reliability, tally_animal
from ioihsmm.validation.recovery import recover_case

PRIOR_SESSIONS = [150] * 3


def cases(animals, sweeps, settings, pool):
    changes = {"validation": {"recovery": {"replicates": animals, "sweeps": sweeps}}}
    settings = load_settings(settings, changes)
    found = pool.map(lambda name: recover_case(name, settings), settings.validation.recovery.names)
    scores, segments = (pd.concat(parts, ignore_index=True) for parts in zip(*found, strict=True))
    return scores, plot_recovery(scores, segments, settings.model.name)


def calibration(animals, sweeps, settings, pool):
    def tally(number):
        return tally_animal(f"prior_{number}", PRIOR_SESSIONS, sweeps, settings)

    table = reliability(pd.concat(pool.map(tally, range(animals))))
    return table, plot_reliability(table)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["cases", "calibration"])
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--animals", type=int, required=True, help="per case, or from the prior")
    parser.add_argument("--sweeps", type=int, required=True)
    parser.add_argument("--config")
    parser.add_argument("--cores", type=int, default=1)
    arguments = parser.parse_args()
    measure = cases if arguments.part == "cases" else calibration
    with ThreadPoolExecutor(arguments.cores) as pool:
        table, (figure, caption) = measure(
            arguments.animals, arguments.sweeps, load_settings(arguments.config), pool
        )
    write_table(table, arguments.out / f"{arguments.part}.csv")
    save_figure(figure, arguments.out / arguments.part)
    print(table.to_string(index=False, float_format="%.3f"), caption, sep="\n")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
