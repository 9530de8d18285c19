"""Held-out scores of variants of the model against PsyTrack, on two mice and six rats.

PsyTrack gets each variant's regressors. Every finished fold is cached, so a run can be stopped and
continued, and variants added later.
"""

import argparse
import hashlib
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from animals import PANEL, VARIANTS, read, vary
from threadpoolctl import threadpool_limits

import ioihsmm
from ioihsmm.data.regressors import build_animal
from ioihsmm.errors import InputError
from ioihsmm.support.files import write_table
from ioihsmm.support.progress import show_progress
from ioihsmm.validation.comparison import compare, ratio_interval
from ioihsmm.validation.crossval import score_table, trial_scores

LAGS = ((1, 1), (2, 5), (6, 20), (21, 100))


def source_hash(*patterns):
    package = Path(ioihsmm.__file__).parent
    paths = sorted(path for pattern in patterns for path in package.glob(pattern))
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:12]


def held_out(animal, settings, caches, cores, label):
    scores = {}
    for models, cache in caches.items():
        with show_progress(f"{label}, {models[0]}", "fits") as report:
            scores |= trial_scores(animal, models, settings, cores, cache, report)
    return scores


def breakdown(animal, scores):
    """Our gain over PsyTrack, summed over each kind of trial."""
    starts, session = animal.session_starts, animal.session_index
    position = np.arange(len(session)) - starts[session]
    remaining = starts[session + 1] - starts[session] - position
    # Both predictions are blind to the choice, so their distance does not favour either model.
    moved = np.abs(np.exp(scores["psytrack"]) - np.exp(scores["session_glm"]))
    kinds = {
        "in the session": np.select(
            [position < 20, position < 100, remaining <= 20, remaining <= 100],
            ["a. first 20", "b. 21 to 100", "e. last 20", "d. last 100 to 21"],
            "c. middle",
        ),
        "in training": np.array(["a. first third", "b. second", "c. last"])[
            3 * session // (len(starts) - 1)
        ],
        "PsyTrack's P from the session's GLM": np.array(
            ["a. under 0.03", "b. 0.03 to 0.1", "c. 0.1 to 0.2", "d. over 0.2"]
        )[np.digitize(moved, [0.03, 0.1, 0.2])],
    }
    trials = pd.DataFrame({"gain": scores["ioihsmm"] - scores["psytrack"], **kinds}).dropna()
    sums = trials.melt("gain", var_name="by", value_name="kind").groupby(["by", "kind"])["gain"]
    return sums.agg(share="size", gain="sum").div(len(trials)).reset_index()


def residual_correlations(animal, scores):
    """Mean correlation of held-out residuals within sessions. Above 0, some drift was missed."""
    session, rows = animal.session_index, []
    for model in ("ioihsmm", "psytrack"):
        r = np.nan_to_num(animal.choice * -np.expm1(scores[model]))
        row = {"model": model}
        for first, last in LAGS:
            pairs = [(r[k:] * r[:-k])[session[k:] == session[:-k]] for k in range(first, last + 1)]
            row[f"lags {first}-{last}"] = np.concatenate(pairs).mean() / np.mean(r**2)
        rows.append(row)
    return pd.DataFrame(rows)


def pool_breakdown(animals):
    """Animals count alike, so each division's contributions add up to the mean gain."""
    n, rows = animals["subject"].nunique(), []
    for keys, cell in animals.groupby(["variant", "by", "kind"]):
        interval = ratio_interval(cell["gain"], cell["share"])
        rows.append((*keys, cell["share"].sum() / n, *interval, cell["gain"].sum() / n))
    columns = ["variant", "by", "kind", "share", "gain", "low", "high", "contribution"]
    return pd.DataFrame(rows, columns=columns)


def measure(arguments):
    """Tables by name."""
    chosen = {key: getattr(arguments, key) for key in ("chains", "sweeps")}
    crossval = {key: value for key, value in chosen.items() if value}
    changes = {"seed": arguments.seed, "validation": {"crossval": crossval}}
    animals = {name: read(name, changes) for name in arguments.animals}
    jobs = [
        (variant, name, animal, vary(settings, variant))
        for variant in arguments.variants
        for name, (animal, settings) in animals.items()
    ]
    sampler = arguments.tag or source_hash("sampler/*.py*", "sampler/*.h", "model/durations.py")
    baselines = source_hash("validation/psytrack.py", "validation/glm.py")
    caches = {
        ("ioihsmm",): arguments.out / "cache" / sampler,
        ("psytrack", "session_glm"): arguments.out / "cache" / baselines,
    }
    print(f"The model's scores are cached under the tag {sampler}.", file=sys.stderr)

    found = {"scores": [], "breakdown": [], "residuals": []}
    for variant, name, animal, settings in jobs:
        animal = build_animal(name, animal.trials, settings.regressors)
        scores = held_out(animal, settings, caches, arguments.cores, f"{name}, {variant}")
        tables = (
            score_table(animal, scores, settings),
            breakdown(animal, scores),
            residual_correlations(animal, scores),
        )
        for parts, table in zip(found.values(), tables, strict=True):
            parts.append(table.assign(subject=name, variant=variant))
    return {name: pd.concat(parts, ignore_index=True) for name, parts in found.items()}


def report(tables, out):
    scores = tables["scores"]
    ours = scores[scores["model"] == "ioihsmm"]
    against_psytrack = pd.concat(
        compare(rows).assign(variant=variant)
        for variant, rows in scores.groupby("variant", sort=False)
    )
    first = ours["variant"].iloc[0]
    shown = ["subject", "score", "difference", "low", "high"]
    summaries = {
        "against_psytrack": against_psytrack.query("model == 'ioihsmm'")[["variant", *shown]],
        "against_first_variant": compare(ours.assign(model=ours["variant"]), first)
        .query("model != reference")
        .rename(columns={"model": "variant"})[["variant", *shown]],
        "where_psytrack_wins": pool_breakdown(tables["breakdown"]),
        "residual_correlations": tables["residuals"]
        .groupby(["variant", "model"], sort=False, as_index=False)
        .mean(numeric_only=True),
    }
    for name, table in (tables | summaries).items():
        write_table(table, out / f"{name}.csv")
    for name, table in summaries.items():
        if len(table):
            text = table.fillna({"subject": "mean"}).to_string(index=False, float_format="%.4f")
            print(f"\n{name}.csv\n{text}")


def main():
    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, epilog=VARIANTS, formatter_class=layout)
    parser.add_argument("variants", nargs="+", help="the first is the others' reference")
    parser.add_argument("--out", type=Path, required=True, help="folder of tables and the cache")
    parser.add_argument("--animals", nargs="+", default=PANEL)
    parser.add_argument("--chains", type=int, help="per fold")
    parser.add_argument("--sweeps", type=int, help="per chain")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cores", type=int, default=1)
    parser.add_argument("--tag", help="of the model's cache; default: a hash of the sampler's code")
    arguments = parser.parse_args()
    try:
        report(measure(arguments), arguments.out)
    except InputError as error:
        parser.error(str(error))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
