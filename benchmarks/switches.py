"""Whether a fit tells a switch from drift, on the learners of tests/oracle/learners.py.

`smooth` learners never switch. `planted` ones have five states. Those of `sizes` jump in bias.
With --without-wander, the model has no wander and only the paper's four regressors.
"""

import argparse
import sys
import warnings
from itertools import product

import numpy as np
import pandas as pd
from animals import ROOT
from threadpoolctl import threadpool_limits

import ioihsmm
from ioihsmm.posterior.partitions import adjusted_rand, spread
from ioihsmm.settings.load import load_settings
from ioihsmm.settings.regressors import OF_THE_PAPER
from ioihsmm.validation.planning import separation

sys.path.append(str(ROOT / "tests"))
from oracle import learners


def smooth(number):
    for kind in learners.SMOOTH:
        yield kind, learners.smooth_learner(kind, number)


def planted(number):
    strategies = {"distinct": learners.DISTINCT, "alike": learners.ALIKE}
    for name, within, sway in product(strategies, (True, False), (False, True)):
        case = f"{name}, {'within' if within else 'between'}{', beneath sway' * sway}"
        yield case, learners.planted_learner(within, sway, number, strategies=strategies[name])


def sizes(number):
    for kind, size in product(("recurring", "once", "overnight"), (0.5, 1, 1.5, 2, 2.5, 3)):
        yield f"{kind}, {size}", learners.jumping_learner(kind, size, number)


def scores(table, config):
    fit = ioihsmm.fit(table, config, cores=1, progress=False)
    found = fit.diagnostics
    row = {"states": found["mean_states"], "switches": found["mean_switches"]}
    row["switch share"] = found["switch_share"]["mean"]
    if "truth" in table:
        truth, state = table["truth"].to_numpy(), fit.posterior.state
        draws = spread(fit.posterior.samples.pooled, 40)
        row["Rand index"] = adjusted_rand(truth, state)
        row["of a draw"] = np.mean([adjusted_rand(truth, draw.trial_labels()) for draw in draws])
        row["found"] = separation(truth, state) >= 0.8
    return row


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parts = {"smooth": smooth, "planted": planted, "sizes": sizes}
    parser.add_argument("part", choices=parts)
    parser.add_argument("--animals", type=int, default=4, help="of each kind")
    parser.add_argument("--first", type=int, default=100, help="those below it served for tuning")
    parser.add_argument("--sweeps", type=int, default=800, help="of each of two chains")
    parser.add_argument("--without-wander", action="store_true")
    parser.add_argument("--config", help="other priors")
    arguments = parser.parse_args()
    config = {"sampler": {"chains": 2, "sweeps": arguments.sweeps}}
    if arguments.without_wander:
        config |= {"model": {"wander": False}, "regressors": {"use": OF_THE_PAPER}}
    settings = load_settings(arguments.config, config)
    rows = [
        {"case": case, **scores(table, settings)}
        for number in range(arguments.first, arguments.first + arguments.animals)
        for case, table in parts[arguments.part](number)
    ]
    print(pd.DataFrame(rows).groupby("case", sort=False).mean().to_string(float_format="%.2f"))


if __name__ == "__main__":
    warnings.simplefilter("ignore", ioihsmm.ConvergenceWarning)
    with threadpool_limits(1):
        main()
