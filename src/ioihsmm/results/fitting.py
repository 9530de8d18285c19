"""From an animal to its saved fit, losing no work on the way."""

import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path

from ..data.animal import Animal
from ..posterior.posterior import Posterior
from ..posterior.sampling import sample
from ..posterior.summary import summarise
from ..settings import Settings
from ..support.files import folder_name
from ..support.progress import show_progress
from .fit_files import saved_samples, write_posterior
from .folder import check_replaceable, claimed, replacing
from .provenance import PROVENANCE

UNFINISHED = ".unfinished"
"""The folder, beside the fits, of the checkpoints of those that are not saved yet."""


def fit_animal(
    animal: Animal,
    settings: Settings,
    *,
    cores: int = 1,
    checkpoints: Path | None = None,
    progress: bool = True,
) -> Posterior:
    """Run the chains and summarise them."""
    with show_progress(animal.subject) if progress else nullcontext() as report:
        samples = sample(animal, settings, cores=cores, checkpoints=checkpoints, progress=report)
    return summarise(animal, samples, settings)


def fit_into(
    animal: Animal,
    settings: Settings,
    folder: Path,
    checkpoints: Path,
    *,
    cores: int = 1,
    progress: bool = True,
    describe: bool = True,
) -> Posterior:
    """Save the animal's fit as `folder`, with its tables and figures if `describe`.

    The same draws, saved there already, are used again. Any other fit of the animal stays until
    the new one is whole. `checkpoints` is deleted at the end. The caller holds the lock.
    """
    check_replaceable(folder, animal.subject)
    if samples := saved_samples(folder, animal, settings):
        note = f"using the draws in {folder}, which are of the same trials and settings"
    else:
        note = f"the fit in {folder} will be replaced once the new one is whole"
    if progress and (folder / PROVENANCE).exists():
        print(f"{animal.subject}: {note}", file=sys.stderr, flush=True)
    if samples:
        posterior = summarise(animal, samples, settings)
    else:
        checkpoints.mkdir(parents=True, exist_ok=True)
        posterior = fit_animal(
            animal, settings, cores=cores, checkpoints=checkpoints, progress=progress
        )
    with replacing(folder, scratch=checkpoints) as staged:
        write_posterior(posterior, staged)
        if describe:
            from .description import write_description  # matplotlib is slow to import

            write_description(posterior, staged)
    shutil.rmtree(checkpoints)
    return posterior


def fit_each(
    animals: Sequence[Animal], settings: Settings, out: Path, *, cores: int, progress: bool = True
) -> Iterator[Posterior]:
    """Fit one animal after the other into `out/<subject>`, which no other run may use meanwhile."""
    names = [folder_name(animal.subject) for animal in animals]
    with claimed(out):
        for animal, name in zip(animals, names, strict=True):
            check_replaceable(out / name, animal.subject)
        for animal, name in zip(animals, names, strict=True):
            checkpoints = out / UNFINISHED / name
            yield fit_into(
                animal, settings, out / name, checkpoints, cores=cores, progress=progress
            )
        with suppress(OSError):  # it still holds other animals' checkpoints
            (out / UNFINISHED).rmdir()
