"""Our model against PsyTrack and the two GLM-HMMs, on the 24 panel mice and six rats.

With --species it also takes the rats on six arms, and the birds' go/no-go.

All have the default regressors. `without_wander` and `paper` are our model with the paper's four
(for the rats, without `feedback`), and `one_state` has one label. Each finished fold is kept in
--out with its CPU time, so a run can be stopped and continued, and models added later.
After a change to a model, delete its folder there.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from animals import OTHER_TASKS, cohort
from threadpoolctl import threadpool_limits

from ioihsmm.data.read import read_animals
from ioihsmm.settings.load import load_settings
from ioihsmm.settings.regressors import OF_THE_PAPER
from ioihsmm.support.files import atomic, write_table
from ioihsmm.validation.comparison import compare, ratio_interval, undefined_models
from ioihsmm.validation.crossval import Scored, score_table, trial_scores
from ioihsmm.validation.held_out import assign_folds

MODELS = ("ioihsmm", "without_wander", "psytrack", "dynamic_glm_hmm", "glm_hmm")
FEWER = {"mice": OF_THE_PAPER, "rats": ("stimulus", "choice_1", "history", "bias")}


def cohorts(crossval, wanted):
    """Each of the `wanted` species, with its animals and their settings."""
    for species in wanted:
        fewer = {"regressors": {"use": FEWER[species]}} if species in FEWER else {}
        variants = {
            "without_wander": {"model": {"wander": False}, **fewer},
            "paper": {"model": {"preset": "paper"}, **fewer},
            "one_state": {"model": {"labels": 1}},
        }
        table, config, _, names = cohort(species)
        validation = {"crossval": {**crossval, "variants": variants}}
        settings = load_settings(config, {"data": {"subjects": names}, "validation": validation})
        yield species, read_animals(table, settings), settings


def held_out(animal, model, folds, settings, cache):
    """The `Scored` of these folds, and the CPU seconds that they took."""
    crossval = settings.validation.crossval
    chains = f"{crossval.chains}x{crossval.sweeps}" * (model in ("ioihsmm", *crossval.variants))
    scores, seconds = np.full((2, len(animal.x)), np.nan), 0.0
    for fold in folds:
        path = cache / crossval.scheme / (model + chains) / f"{animal.subject}_{fold}.npz"
        if not path.exists():
            start = time.process_time()
            found = trial_scores(animal, [model], settings, folds=[fold])[model]
            with atomic(path) as temporary:
                np.savez_compressed(temporary, scores=found, seconds=time.process_time() - start)
        with np.load(path) as kept:
            scores, seconds = np.fmin(scores, kept["scores"]), seconds + kept["seconds"]
    return Scored(*scores), seconds


def breakdown(animal, gain):
    """The (trials,) gain over a rival, summed over each kind of trial."""
    starts, session = animal.session_starts, animal.session_index
    position = np.arange(len(session)) - starts[session]
    remaining = starts[session + 1] - starts[session] - position
    strength = animal.trials["stimulus"].abs()
    kinds = {
        "in the session": np.select(
            [position < 20, position < 100, remaining <= 20, remaining <= 100],
            ["a. first 20", "b. 21 to 100", "e. last 20", "d. last 100 to 21"],
            "c. middle",
        ),
        "in training": np.array(["a. first third", "b. second", "c. last"])[
            3 * session // (len(starts) - 1)
        ],
        "stimulus": np.where(strength >= 0.5, "a. 50% or more", "b. weaker"),
    }
    trials = pd.DataFrame({"gain": gain, **kinds}).dropna()
    sums = trials.melt("gain", var_name="by", value_name="kind").groupby(["by", "kind"])["gain"]
    return sums.agg(share="size", gain="sum").div(len(trials)).reset_index()


def pool_breakdown(animals):
    """Animals count alike, so each division's contributions add up to the mean gain."""
    rows = []
    for keys, cell in animals.groupby(["species", "rival", "by", "kind"]):
        n = animals.loc[animals["species"] == keys[0], "subject"].nunique()
        interval = ratio_interval(cell["gain"], cell["share"])
        rows.append((*keys, cell["share"].sum() / n, *interval, cell["gain"].sum() / n))
    columns = ["species", "rival", "by", "kind", "share", "gain", "low", "high", "contribution"]
    return pd.DataFrame(rows, columns=columns)


def measure(arguments):
    """Each fold's scores, and the first model's gains by kind of trial."""
    crossval = {"chains": arguments.chains, "sweeps": arguments.sweeps}
    if arguments.last_session:
        crossval["scheme"] = "forecast"
    tables, gains = [], []
    for species, animal, settings in (
        (species, animal, settings)
        for species, animals, settings in cohorts(crossval, arguments.species)
        for animal in animals[:: arguments.every]
    ):
        ours, *rivals = models = [
            m for m in arguments.models if m not in undefined_models(settings)
        ]
        last = assign_folds(animal, settings).max()
        folds = [last] if arguments.last_session else range(arguments.folds)
        scores, keys = {}, {"subject": animal.subject, "species": species}
        for model in models:
            scores[model], seconds = held_out(animal, model, folds, settings, arguments.out)
            table = score_table(animal, {model: scores[model]}, settings)
            tables.append(table.assign(**keys, seconds=seconds / len(folds)))
        gains += [
            breakdown(animal, scores[ours].scores - scores[r].scores).assign(**keys, rival=r)
            for r in rivals
        ]
    return pd.concat(tables, ignore_index=True), pd.concat(gains, ignore_index=True)


def summary(scores):
    """Means over the animals of each species and over all, with CPU seconds per fold."""
    tables = []
    for name, rows in (*scores.groupby("species"), ("all", scores)):
        each = compare(rows)
        ahead = (
            each.dropna(subset="subject").groupby("model")["difference"].agg(lambda d: sum(d > 0))
        )
        means = each[each["subject"].isna()].set_index("model")
        means = means[
            ["animals", "score", "difference", "ci_low", "ci_high", "unconverged_folds"]
        ].assign(ahead=ahead, seconds=rows.groupby("model")["seconds"].mean(), species=name)
        tables.append(means.reset_index())
    return pd.concat(tables, ignore_index=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True, help="folder of tables and kept folds")
    parser.add_argument("--models", nargs="+", default=MODELS, help="ours first")
    parser.add_argument(
        "--species", nargs="+", default=["mice", "rats"], choices=[*FEWER, *OTHER_TASKS]
    )
    parser.add_argument("--every", type=int, default=1, help="take only each nth animal")
    parser.add_argument("--folds", type=int, default=10, help="score this many of the ten")
    parser.add_argument("--last-session", action="store_true", help="forecast it instead")
    parser.add_argument("--chains", type=int, default=2, help="per fold")
    parser.add_argument("--sweeps", type=int, default=1000, help="per chain")
    arguments = parser.parse_args()
    scores, gains = measure(arguments)
    tables = {"kinds": pool_breakdown(gains), "summary": summary(scores)}
    for name, table in {"scores": scores, **tables}.items():
        write_table(table, arguments.out / f"{name}.csv")
    for table in tables.values():
        print(table.to_string(index=False, float_format="%.4f"), end="\n\n")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
