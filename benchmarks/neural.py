"""How often the within-session test rejects at 5%, for simulated signals of several kinds."""

import argparse
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ioihsmm.analysis.neural.covariates import covariates_of
from ioihsmm.analysis.neural.segments import Sequences
from ioihsmm.analysis.neural.surrogates import simulate_surrogates
from ioihsmm.analysis.neural.within_session import WithinSessionTest
from ioihsmm.data.animal import Animal
from ioihsmm.model.cohort import simulate_mouse
from ioihsmm.settings import Settings
from ioihsmm.store.fit_files import load_posterior
from ioihsmm.support.streams import stream

SURROGATES = 199
SETTINGS = Settings()


def signals(animal: Animal, state: np.ndarray, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """A signal of each kind. Noise has an SD of 1; the states' means are drawn with a given SD."""
    noise, steps = rng.normal(size=(2, len(state)))
    background, levels = noise + 0.03 * steps.cumsum(), rng.normal(size=state.max())[state - 1]
    trial = animal.trials["trial"].to_numpy()
    return {
        "random walk": steps.cumsum(),
        "white noise": noise,
        "reward + noise": animal.trials["reward"].fillna(0).to_numpy() + noise,
        "linear trend + noise": trial / 300 + noise,
        "exponential decay + noise": 2 * np.exp(-trial / 100) + noise,
        "states, 0.5 SD + drift + noise": 0.5 * levels + background,
        "states, 1 SD + drift + noise": levels + background,
    }


def rates(animal: Animal, state: np.ndarray, alpha: float, repeats: int) -> Iterator[dict]:
    """A row per kind of signal and variant of the test."""
    rng, starts = stream(0, animal.subject, "benchmark"), animal.session_starts
    surrogates = simulate_surrogates(state, starts, SETTINGS.model, alpha, SURROGATES, rng)
    sequences = Sequences(state, surrogates, starts)
    if not sequences.varies.any():
        print(f"{animal.subject} has no session with a change of state")
        return
    everything, usual = np.ones(len(state), bool), SETTINGS.neural.covariates
    variants = {
        "default": (everything, usual),
        "no covariates": (everything, ()),
        "one session": (
            sequences.session == rng.choice(sequences.session[sequences.varies]),
            usual,
        ),
    }
    tests = {
        variant: WithinSessionTest(sequences, recorded, covariates_of(animal, names))
        for variant, (recorded, names) in variants.items()
    }
    for _ in range(repeats):
        for kind, signal in signals(animal, state, rng).items():
            for variant, test in tests.items():
                rejected = test(signal)[0]["p"] <= 0.05
                yield {"subject": animal.subject, "signal": kind, "test": variant, "rate": rejected}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fits", nargs="*", help="saved fits; default: simulated mice's true states")
    parser.add_argument("--mice", type=int, default=24)
    parser.add_argument("--repeats", type=int, default=100, help="signals of each kind per animal")
    options = parser.parse_args()

    rows = []
    for fit in map(load_posterior, options.fits):
        rows += rates(fit.animal, fit.state, fit.samples.traces["alpha"].mean(), options.repeats)
    prior_alpha = SETTINGS.model.concentration_shape / SETTINGS.model.concentration_rate
    for number in range(0 if options.fits else options.mice):
        mouse = simulate_mouse(f"sim_{number + 1:02}", SETTINGS)
        rows += rates(mouse.animal, mouse.state, prior_alpha, options.repeats)
    by_animal = pd.DataFrame(rows).groupby(["signal", "test", "subject"], sort=False)["rate"].mean()
    summary = (100 * by_animal).groupby(["signal", "test"], sort=False).agg(["mean", "max"])
    print(f"Rejected (%), over {by_animal.index.levels[2].size} animals")
    print(summary.unstack(sort=False).round(1).to_string())


if __name__ == "__main__":
    main()
