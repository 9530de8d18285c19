"""How often the 95% intervals of cross-validation cover.

An animal's interval should hold the mean difference of many simulated animals just like it. The
interval over a few animals should hold the mean of the cohort that they were drawn from, which can
be the real one in the `scores.csv` of prediction.py.
"""

import argparse
import sys

import numpy as np
import pandas as pd
from animals import ROOT
from threadpoolctl import threadpool_limits

from ioihsmm.analysis.inference import mean_over_animals
from ioihsmm.data.read import read_animals
from ioihsmm.settings.load import load_settings
from ioihsmm.support.files import read_table
from ioihsmm.validation.comparison import compare
from ioihsmm.validation.crossval import crossvalidate

sys.path.append(str(ROOT / "tests"))
from oracle.learners import smooth_learner

SMALL = {"chains": 1, "sweeps": 100, "glm_hmm": {"states": 2, "starts": 1}}


def simulated_scores(animals, scheme):
    """`other_seed` is our model again, so its true difference is 0."""
    crossval = SMALL | {"scheme": scheme, "variants": {"other_seed": {"seed": 1}}}
    settings = load_settings({"validation": {"crossval": crossval}})
    tables = (smooth_learner("steady", number, sessions=5, trials=150) for number in range(animals))
    return pd.concat(crossvalidate(*read_animals(table, settings), settings) for table in tables)


def coverage(scores, alike):
    """A row per model: of each animal's interval if they are `alike`, and of those over a few."""
    rng, rows = np.random.default_rng(0), {}
    each = compare(scores).dropna(subset="subject").query("model != reference")
    for model, animals in each.groupby("model", sort=False):
        true, rows[model] = animals["difference"].mean(), {}
        if alike:
            rows[model]["one"] = np.mean((animals["ci_low"] <= true) & (true <= animals["ci_high"]))
        for count in (2, 3, 4, 6, 12, 24):
            drawn = rng.choice(animals["difference"], (2000, count))
            low, high = mean_over_animals(np.transpose(drawn))[["ci_low", "ci_high"]].T.to_numpy()
            rows[model][count] = np.mean((low <= true) & (true <= high))
    return pd.DataFrame(rows).T


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scores", help="of real animals, in place of simulated ones")
    parser.add_argument("--animals", type=int, default=60)
    parser.add_argument("--scheme", default="interleaved", choices=["interleaved", "forecast"])
    options = parser.parse_args()
    if options.scores:
        table = coverage(read_table(options.scores), alike=False)
    else:
        table = coverage(simulated_scores(options.animals, options.scheme), alike=True)
    print(table.to_string(float_format="%.3f"))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
