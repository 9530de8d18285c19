"""Running an animal's chains until they have converged, or until the budget is spent."""

from collections.abc import Callable, Iterator

from ..data.animal import Animal
from ..sampler.ensemble import Checkpoints, Ensemble
from ..sampler.samples import Samples
from ..settings import Settings
from ..settings.sampler import SamplerSettings
from ..support.progress import Report
from .advice import preset_advice
from .findings import reached

GROWTH = 1.5


def sample(
    animal: Animal,
    settings: Settings,
    *,
    cores: int = 1,
    checkpoints: Checkpoints | None = None,
    progress: Report | None = None,
    say: Callable[[str], None] | None = None,
    enough: Callable[[Samples], bool] | None = None,
) -> Samples:
    """Draw from the posterior. Neither `cores` nor what `checkpoints` holds changes the result.

    Args:
        checkpoints: Where the chains save themselves, and from where they go on.
        progress: Told the sweeps done and planned, over all chains.
        say: Told any advice that should not wait until the budget is spent.
        enough: Whether the chains may stop. By default, once `sampler.findings` have converged.
    """
    sampler = settings.sampler
    ensemble = Ensemble(animal, settings, range(sampler.chains), checkpoints)
    if sampler.sweeps:
        _run_unjudged(ensemble, sampler, sampler.sweeps, cores, progress)
        return ensemble.samples()
    *stages, last = stopping_lengths(sampler)
    for sweeps in stages:
        ensemble.run_to(sweeps, cores, progress)
        samples = ensemble.samples()
        if enough(samples) if enough else reached(animal, samples, settings):
            return samples
        if say and sweeps == stages[0] and (advice := preset_advice(settings)):
            say(advice)
    ensemble.run_to(last, cores, progress)
    return ensemble.samples()


def start_chain(
    animal: Animal,
    settings: Settings,
    chain: int,
    checkpoints: Checkpoints,
    progress: Report | None = None,
) -> None:
    """Run one chain up to the first verdict, and leave it in `checkpoints` for `sample`."""
    sampler = settings.sampler
    ensemble = Ensemble(animal, settings, [chain], checkpoints=checkpoints)
    first = sampler.sweeps or next(stopping_lengths(sampler))
    _run_unjudged(ensemble, sampler, first, 1, progress)


def stopping_lengths(settings: SamplerSettings) -> Iterator[int]:
    """The lengths at which chains that run until they converge are judged."""
    sweeps = settings.first_sweeps
    while sweeps < settings.max_sweeps and settings.chains > 1:
        yield sweeps
        sweeps = int(sweeps * GROWTH)
    yield min(sweeps, settings.max_sweeps)


def _run_unjudged(
    ensemble: Ensemble, settings: SamplerSettings, goal: int, cores: int, progress: Report | None
) -> None:
    """Halts at each stopping length on the way, so that a later run can judge the chains there."""
    ensemble.resume(goal)
    for sweeps in (*(length for length in stopping_lengths(settings) if length < goal), goal):
        ensemble.run_to(sweeps, cores, progress, planned=goal)
