"""Optimise PsyTrack's step sizes with our baseline and with the psytrack package, and compare."""

import argparse
import time

import numpy as np
from psytrack.getMAP import getMAP
from psytrack.hyperOpt import hyperOpt
from scipy.special import log_expit
from threadpoolctl import threadpool_limits

from ioihsmm.data.read import read_animals
from ioihsmm.settings.load import load_settings
from ioihsmm.validation.crossval import assign_folds
from ioihsmm.validation.rivals.psytrack import FIRST_GUESS, INITIAL_SD, RandomWalk


def package_input(animal, steps, seen):
    """The package's data, step sizes and weights. A trial that is not `seen` gets inputs of 0."""
    data = {
        "y": (animal.choice > 0) + 1,
        "inputs": {"x": animal.x * seen[:, None]},
        "dayLength": np.diff(animal.session_starts),
    }
    hyper = {"sigInit": INITIAL_SD, **dict(zip(("sigma", "sigDay"), steps, strict=False))}
    return data, hyper, {"x": animal.x.shape[1]}


def compare_speed(animal, session_steps):
    walk = RandomWalk(animal.x, animal.choice, animal.session_starts)
    start = time.process_time()
    ours, _ = walk.fit(session_steps)
    our_seconds = time.process_time() - start

    names = ["sigma", "sigDay"][: len(ours)]
    guess = np.outer(FIRST_GUESS[: len(ours)], np.ones(ours.shape[1]))
    start = time.process_time()
    hyper, *_ = hyperOpt(*package_input(animal, guess, animal.choice != 0), names, hess_calc=None)
    their_seconds = time.process_time() - start
    theirs = np.array([hyper[name] for name in names])

    for name, steps, seconds in ("ours", ours, our_seconds), ("package", theirs, their_seconds):
        evidence, _ = walk.evidence(steps, walk.weights(steps))
        print(f"{name:8}{seconds:7.2f} CPU s, log evidence {evidence:.2f}, log2 steps", end=" ")
        print(np.log2(steps).round(1).tolist())
    print(f"ours is {their_seconds / our_seconds:.0f} times faster", flush=True)
    return ours


def compare_scores(animal, steps, fold):
    logits = np.zeros((2, len(fold)))
    for held_out in fold == np.unique(fold[fold >= 0])[:, None]:
        walk = RandomWalk(animal.x, animal.choice * ~held_out, animal.session_starts)
        theirs, *_ = getMAP(*package_input(animal, steps, walk.choice != 0))
        logits[:, held_out] = np.vecdot(animal.x, [walk.weights(steps), theirs.T])[:, held_out]
    ours, theirs = log_expit(animal.choice * logits)[:, fold >= 0].mean(axis=1)
    print(f"held-out nats per trial at the same steps: ours {ours:.5f}, package {theirs:.5f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table")
    parser.add_argument("--config")
    arguments = parser.parse_args()
    settings = load_settings(arguments.config)
    for animal in read_animals(arguments.table, settings):
        print(f"{animal.subject}: {len(animal.x):,} trials")
        steps = compare_speed(animal, settings.validation.crossval.session_steps)
        compare_scores(animal, steps, assign_folds(animal, settings))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
