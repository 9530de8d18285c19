"""On animals that are GLM-HMMs: each model against the true parameters, and EM against dynamax."""

import argparse
import sys
import time

import numpy as np
import pandas as pd
from animals import ROOT
from threadpoolctl import threadpool_limits

from ioihsmm.settings.load import load_settings
from ioihsmm.validation.chances import log_scores
from ioihsmm.validation.comparison import ratio_interval
from ioihsmm.validation.crossval import trial_scores
from ioihsmm.validation.held_out import assign_folds, hidden
from ioihsmm.validation.rivals.glm_hmm import GlmHmm, Parameters

sys.path.append(str(ROOT / "tests"))
from oracle.glm_hmm import WEIGHTS, simulate

SESSIONS, TRIALS = 20, 500


def against_truth(seed, models, folds):
    """Each model's held-out nats per trial less those of the true parameters, and its CPU time."""
    mouse, truth = simulate(SESSIONS, TRIALS, seed)
    animal, settings = mouse.animal, load_settings()
    best = []
    for fold in folds:
        rows = assign_folds(animal, settings) == fold
        blind = hidden(animal, rows, settings)
        known = GlmHmm.of(blind)
        best.append(log_scores(known.chances(known.evaluate(truth), rows), animal.chosen[rows]))
    for model in models:
        start = time.process_time()
        scores = trial_scores(animal, [model], settings, folds=folds)[model].scores
        seconds = (time.process_time() - start) / len(folds)
        yield model, np.nanmean(scores) - np.concatenate(best).mean(), seconds


def against_dynamax(iterations):
    """Three states from the same start. The run of one iteration shows what dynamax compiles."""
    from dynamax.hidden_markov_model import LogisticRegressionHMM

    animal = simulate(SESSIONS, TRIALS, seed=0)[0].animal
    model = GlmHmm.of(animal)
    weights = np.random.default_rng(0).normal(WEIGHTS, 1)
    start = Parameters(np.full(3, 1 / 3), 0.97 * np.eye(3)[None] + 0.01, weights[None])

    theirs = LogisticRegressionHMM(
        3, 3, transition_matrix_stickiness=10, emission_matrices_scale=8**0.5
    )
    first, free = theirs.initialize(
        initial_probs=start.first,
        transition_matrix=start.transitions[0],
        emission_weights=weights[:, :3],
        emission_biases=weights[:, 3],
    )
    choices = (animal.choice > 0).astype(float).reshape(SESSIONS, TRIALS)
    inputs = animal.x[:, :3].reshape(SESSIONS, TRIALS, 3)

    def dynamax(steps):
        found, _ = theirs.fit_em(first, free, choices, inputs, num_iters=steps, verbose=False)
        weights = np.column_stack([found.emissions.weights, found.emissions.biases])
        parts = found.initial.probs, found.transitions.transition_matrix[None], weights[None]
        return Parameters(*(np.array(part, float) for part in parts))

    fits = {
        "ours": lambda: model.fit(start).parameters,
        **{f"dynamax, {n} iterations": lambda n=n: dynamax(n) for n in (1, 1 + iterations)},
    }
    dynamax(1)
    for name, fit in fits.items():
        begun = time.process_time()
        found = fit()
        seconds = time.process_time() - begun
        print(f"{name}: {seconds:.2f} s, {model.evaluate(found).expected.log_likelihood:.1f} nats")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["truth", "dynamax"])
    parser.add_argument("--models", nargs="+", default=["glm_hmm", "ioihsmm"])
    parser.add_argument("--animals", type=int, default=5)
    parser.add_argument("--folds", type=int, default=10, help="score this many of the ten")
    parser.add_argument("--iterations", type=int, default=40, help="of dynamax's EM")
    arguments = parser.parse_args()
    if arguments.what == "dynamax":
        return against_dynamax(arguments.iterations)
    folds = range(arguments.folds)
    rows = [
        r for seed in range(arguments.animals) for r in against_truth(seed, arguments.models, folds)
    ]
    for model, of in pd.DataFrame(rows, columns=["model", "gap", "seconds"]).groupby("model"):
        mean, low, high = ratio_interval(of["gap"], np.ones(len(of)))
        print(
            f"{model}: {mean:+.4f} ({low:+.4f} to {high:+.4f}), worst {of['gap'].min():+.4f}, "
            f"{of['seconds'].mean():.2f} s a fold"
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
