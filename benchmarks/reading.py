"""Whether switches are as sure as they say, and whether families are found only where they are.

`switches` fits simulated animals with strong, weak and no switches. `families` fits cohorts with
and without planted families. `gaps` does without fits, and so can repeat its cohorts many times.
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
from ioihsmm.analysis.population import analyse_animal, population_tables
from ioihsmm.analysis.questions import analyses
from ioihsmm.posterior.partitions import adjusted_rand
from ioihsmm.settings import Settings

sys.path.append(str(ROOT / "tests"))
from oracle import learners, responders
from words import cohorts


def fit(table, config=None):
    return ioihsmm.fit(table, config, chains=2, sweeps=400, cores=1, progress=False)


def switching(number):
    size = {"sessions": 10, "trials": 500}
    for jump in (1, 1.25, 1.5, 2):
        yield (
            f"bias jumps by {jump}",
            learners.jumping_learner("recurring", jump, number, **size),
            {},
        )
    alike = learners.planted_learner(True, True, number, strategies=learners.ALIKE, **size)
    yield "five alike states", alike, {}
    for task, make in responders.TASKS.items():
        yield task, make("planted_sway", number, 8, 300), responders.CONFIGS[task]
    for kind in ("sway", "sine", "all_at_once"):
        yield "no switch", learners.smooth_learner(kind, number, **size), {}


def switches(numbers):
    rows = []
    for case, table, config in (each for number in numbers for each in switching(number)):
        found, true = cohorts.judged_switches(fit(table, config), table)
        sure = found["p"] > 0.8
        row = {"case": case, "true": true, "p > 0.8": sure.sum()}
        row |= {name: found.loc[sure, name].sum() for name in ("near", "covered")}
        rows.append(row | {"p ≤ 0.8": (~sure).sum(), "of those near": found["near"][~sure].sum()})
    table = pd.DataFrame(rows).groupby("case", sort=False).sum()
    print(table.T.assign(all=table.sum()).T)


def scored(posteriors, truths):
    others = set(analyses()) - {"families"}
    animals = [analyse_animal(posterior, Settings(), others) for posterior in posteriors]
    family = population_tables(animals, Settings())["families"]["family"]
    member = family.notna().to_numpy()
    rand = adjusted_rand(family[member], np.array(truths)[member]) if member.any() else np.nan
    return {"families": family.nunique(), "in one": member.mean(), "Rand index": rand}


def families(numbers):
    for number, kind in product(numbers, ("three", "sheet", "blob")):
        posteriors, truths = [], []
        for table in cohorts.tables(kind, 10, number):
            posteriors.append(posterior := fit(table).posterior)
            truths += table["truth"].groupby(posterior.state).agg(lambda t: t.mode()[0]).tolist()
        print(kind, scored(posteriors, truths), flush=True)


def gaps(numbers):
    rows = []
    for kind, animals, number in product(cohorts.KINDS, (6, 12, 24), numbers):
        found = scored(*cohorts.posteriors(kind, animals, number))
        planted = len(cohorts.PLANTED.get(kind, ()))
        right = found["families"] == planted and not found["Rand index"] < 0.9
        rows.append({"kind": kind, "animals": animals, "right": right})
    print(pd.DataFrame(rows).pivot_table("right", "kind", "animals", sort=False))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parts = {"switches": switches, "families": families, "gaps": gaps}
    parser.add_argument("part", choices=parts)
    parser.add_argument("--repeats", type=int, default=2)
    parser.add_argument("--first", type=int, default=100, help="those below it served for tuning")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", ioihsmm.ConvergenceWarning)
    with threadpool_limits(1):
        parts[arguments.part](range(arguments.first, arguments.first + arguments.repeats))
