"""From an animal to its saved fit, losing no work on the way."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

from ..data.animal import Animal
from ..errors import InputError
from ..posterior.findings import reached
from ..posterior.posterior import Posterior
from ..posterior.sampling import sample, start_chain
from ..posterior.summary import summarise
from ..settings import Settings
from ..support.files import folder_name
from ..support.progress import Report, show_progress
from .checkpoints import SavedChains
from .fit_files import load_posterior, write_posterior
from .folder import claimed
from .identity import key
from .saved_fit import SavedFit, check_replaceable, install_fit, staging
from .shelf import Shelf

Say = Callable[[str], None]


def fit_animal(
    animal: Animal, settings: Settings, *, cores: int = 1, progress: bool = True
) -> Posterior:
    """Run the chains and summarise them. Nothing is saved."""
    with _shown(animal, progress) as report:
        samples = sample(animal, settings, cores=cores, progress=report, say=_teller(progress))
    return summarise(animal, samples, settings)


@dataclass(frozen=True)
class Fitting:
    """The making of an animal's fit in `folder`. The caller holds the lock."""

    animal: Animal
    settings: Settings
    folder: Path
    shelf: Shelf

    @property
    def chains(self) -> SavedChains:
        posterior = key("posterior", self.settings, self.animal.digest())
        return SavedChains(self.shelf.chains(self.folder.name, posterior, self.settings))

    def start(self, chain: int, progress: Report | None = None) -> None:
        """Run one chain up to the first verdict, unless a saved fit has the draws."""
        if not self._saved_draws():
            start_chain(self.animal, self.settings, chain, self.chains, progress)

    def finish(self, cores: int, progress: Report | None, say: Say, describe: bool) -> Posterior:
        """Save the fit, with its tables and figures if `describe`.

        It samples only what no saved fit and no saved chain holds.
        """
        animal, settings, chains = self.animal, self.settings, self.chains
        check_replaceable(self.folder, animal.subject, settings)
        source, earlier = self._saved_draws() or (None, None)
        if source and earlier:
            samples = earlier.samples
            say(f"{animal.subject}: using the draws in {source.folder}.")
        else:
            samples = sample(
                animal, settings, cores=cores, checkpoints=chains, progress=progress, say=say
            )
        posterior = summarise(animal, samples, settings, earlier)
        if aside := save_fit(posterior, self.folder, self.shelf, describe):
            say(f"{animal.subject}: the earlier fit is kept in {aside}.")
        return posterior

    def _saved_draws(self) -> tuple[SavedFit, Posterior] | None:
        animal, settings, trials = self.animal, self.settings, self.animal.digest()
        fits = list(filter(None, [SavedFit.at(self.folder), *self.shelf.fits(self.folder.name)]))
        for saved in fits:
            if saved.answers(trials, settings):
                with suppress(InputError):  # damaged, so it is to be made again
                    return saved, load_posterior(saved.folder)
        if settings.sampler.sweeps or self.chains.folder.exists():
            return None
        # Without their chains, draws cannot be extended. They may yet pass the present verdict.
        for saved in fits:
            if saved.could_answer(trials, settings):
                with suppress(InputError):
                    earlier = load_posterior(saved.folder)
                    within_budget = earlier.samples.sweeps <= settings.sampler.max_sweeps
                    if within_budget and reached(animal, earlier.samples, settings):
                        return saved, earlier
        return None


def save_fit(posterior: Posterior, folder: Path, shelf: Shelf, describe: bool) -> Path | None:
    """Any other fit in `folder` stays until this one is whole. Give where it is kept then."""
    animal, old = folder_name(posterior.animal.subject), SavedFit.at(folder)
    aside = None
    with staging(shelf.folder) as staged:
        write_posterior(posterior, staged)
        if describe:
            from .description import write_description  # matplotlib is slow to import

            write_description(posterior, staged)
        new = SavedFit.at(staged)
        assert new is not None
        run = new.run
        if old and old.run != run:
            aside = shelf.keep(old, animal)
        install_fit(staged, folder)
    for kept in shelf.fits(animal):
        if kept.run == run:
            kept.remove()
    with suppress(OSError):  # it holds something
        shelf.folder.rmdir()
    return aside


def fit_each(
    animals: Sequence[Animal], settings: Settings, out: Path, *, cores: int, progress: bool = True
) -> Iterator[Posterior]:
    """Fit one animal after the other into `out/<subject>`, which no other run may use meanwhile."""
    folders = [out / folder_name(animal.subject) for animal in animals]
    with claimed(out):
        for animal, folder in zip(animals, folders, strict=True):
            check_replaceable(folder, animal.subject, settings)
        for animal, folder in zip(animals, folders, strict=True):
            fitting = Fitting(animal, settings, folder, Shelf.beside(out))
            with _shown(animal, progress) as report:
                posterior = fitting.finish(cores, report, _teller(progress), describe=True)
            yield posterior


def _shown(animal: Animal, progress: bool) -> AbstractContextManager[Report | None]:
    return show_progress(animal.subject) if progress else nullcontext()


def _teller(progress: bool) -> Say:
    return lambda text: print(text, file=sys.stderr, flush=True) if progress else None
