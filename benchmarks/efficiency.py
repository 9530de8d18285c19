"""The smallest occupancy ESS per CPU second, against another version's sampler.

Both run four equally long chains on each animal, one after the other, under the same priors on
concentrations and durations. The other version is a folder whose kernels are built in place.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from animals import COHORTS, cohort

from ioihsmm.data.read import read_animals
from ioihsmm.model.durations import duration_grid
from ioihsmm.posterior.diagnostics import rhat_and_ess
from ioihsmm.sampler.samples import OCCUPANCY
from ioihsmm.settings.load import load_settings

HERE = Path(__file__).parent


def measure(checkout, animal, settings, sweeps):
    model = settings.model
    given = {key: getattr(animal, key) for key in ("subject", "x", "choice", "session_starts")}
    given |= {"regressors": animal.regressors, "seed": settings.seed, "sweeps": sweeps}
    given |= model.model_dump(include={"concentration_shape", "concentration_rate"})
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("given.npz", "traces.npz")]
        np.savez(files[0], **given, **vars(duration_grid(model.durations)))
        path = {"PYTHONPATH": str(checkout / "src")}
        subprocess.run(
            [sys.executable, HERE / "chains.py", *files], env=os.environ | path, check=True
        )
        found = dict(np.load(files[1]))
    ess = rhat_and_ess(np.array([found[name] for name in OCCUPANCY]))[1].min()
    seconds = float(found["cpu_seconds"])
    return {"ms a sweep": 250 * seconds / sweeps, "ESS": ess, "ESS a second": ess / seconds}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cohort", choices=COHORTS)
    parser.add_argument("--against", type=Path, required=True)
    parser.add_argument("--preset", default="flexible")
    parser.add_argument("--sweeps", type=int, default=8000)
    arguments = parser.parse_args()
    trials, config, _, subjects = cohort(arguments.cohort)
    changes = {"data": {"subjects": subjects}, "model": {"preset": arguments.preset}}
    settings, rows = load_settings(config, changes), {}
    for animal in read_animals(trials, settings):
        ours, theirs = (
            measure(checkout, animal, settings, arguments.sweeps)
            for checkout in (HERE.parent, arguments.against)
        )
        row = ours | {f"their {key}": value for key, value in theirs.items()}
        rows[animal.subject] = row | {"ratio": ours["ESS a second"] / theirs["ESS a second"]}
        print(animal.subject, *np.round([*rows[animal.subject].values()], 2), file=sys.stderr)
    table = pd.DataFrame(rows).T
    table.loc["median"] = table.median()
    print(table.to_string(float_format="%.2f"))


if __name__ == "__main__":
    main()
