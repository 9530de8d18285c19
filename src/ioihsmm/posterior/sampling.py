"""Running an animal's chains until they have converged, or until the budget is spent."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..data.animal import Animal
from ..sampler.ensemble import Ensemble
from ..sampler.samples import Samples
from ..settings import Settings
from ..settings.sampler import SamplerSettings
from .diagnostics import diagnose

GROWTH = 1.5


def sample(
    animal: Animal,
    settings: Settings,
    *,
    held_out: NDArray[np.bool_] | None = None,
    cores: int = 1,
    checkpoints: Path | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Samples:
    """Draw from the posterior. Neither `cores` nor an interruption changes the result.

    Args:
        held_out: (trials,) the responses to hide from the likelihood.
        checkpoints: A folder in which the chains save themselves, and from which they go on.
        progress: Told the sweeps done and planned, over all chains.
    """
    ensemble = Ensemble(animal, settings, range(settings.sampler.chains), held_out, checkpoints)
    *stages, last = stopping_lengths(settings.sampler)
    for sweeps in stages:
        if ensemble.furthest > sweeps:  # an interrupted run has judged this length already
            continue
        ensemble.run_to(sweeps, cores, progress)
        samples = ensemble.samples()
        if diagnose(samples, settings.sampler)["converged"]:
            return samples
    ensemble.run_to(last, cores, progress)
    return ensemble.samples()


def start_chain(animal: Animal, settings: Settings, chain: int, checkpoints: Path) -> None:
    """Run the first stretch of one chain, and leave it in `checkpoints` for `sample`."""
    first = next(stopping_lengths(settings.sampler))
    Ensemble(animal, settings, [chain], folder=checkpoints).run_to(first)


def stopping_lengths(settings: SamplerSettings) -> Iterator[int]:
    """The lengths of a chain at which it may stop."""
    sweeps = settings.first_sweeps
    while not settings.sweeps and sweeps < settings.max_sweeps and settings.chains > 1:
        yield sweeps
        sweeps = int(sweeps * GROWTH)
    yield settings.sweeps or min(sweeps, settings.max_sweeps)
