"""From an animal to its saved fit, losing no work on the way."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

from ..data.animal import Animal
from ..errors import InputError
from ..posterior.continuity import renumbering
from ..posterior.findings import reached
from ..posterior.posterior import Posterior
from ..posterior.sampling import sample, start_chain
from ..posterior.summary import summarise
from ..settings import Settings
from ..support.files import folder_name
from ..support.progress import Report, show_progress
from .archive import Archive
from .checkpoints import SavedChains
from .fit_files import load_posterior, write_posterior
from .folder import HIDDEN, locked, staging
from .kinds import key
from .saved_fit import SavedFit, check_replaceable, fit_results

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
    """The sampling for an animal's fit in `folder`. The caller holds the lock."""

    animal: Animal
    settings: Settings
    folder: Path
    archive: Archive

    @property
    def chains(self) -> SavedChains:
        posterior = key("posterior", self.settings, self.animal.digest())
        return self.archive.chains(self.animal.subject, posterior, self.settings)

    def start(self, chain: int, progress: Report | None = None) -> None:
        """Run one chain up to the first verdict, unless a saved fit has the draws."""
        if not self._saved_draws():
            start_chain(self.animal, self.settings, chain, self.chains, progress)

    def finish(self, cores: int, progress: Report | None, say: Say) -> Posterior:
        """The fit, for which only what no saved fit and no saved chain holds is sampled.

        If it takes the place of a fit of fewer sessions, `say` is told which states were which.
        """
        posterior = self._posterior(cores, progress, say)
        replaced = self._replaced()
        if replaced and replaced.record["input_hash"] != self.animal.digest():
            with suppress(InputError):  # it is damaged, or has other trials
                earlier = load_posterior(replaced.folder)
                if len(earlier.animal.sessions) < len(self.animal.sessions):
                    say(renumbering(posterior, earlier))
        return posterior

    def _replaced(self) -> SavedFit | None:
        """The fit in the folder; or, since a study clears that first, the last one put aside."""
        aside = self.archive.fits(self.animal.subject)
        last = max(aside, key=lambda saved: saved.folder.stat().st_mtime_ns, default=None)
        return SavedFit.at(self.folder) or last

    def _posterior(self, cores: int, progress: Report | None, say: Say) -> Posterior:
        animal, settings = self.animal, self.settings
        if earlier := self._saved_draws():
            say(f"{animal.subject}: using the saved draws.")
            return summarise(animal, earlier.samples, settings, earlier)
        samples = sample(
            animal, settings, cores=cores, checkpoints=self.chains, progress=progress, say=say
        )
        return summarise(animal, samples, settings)

    def _saved_draws(self) -> Posterior | None:
        animal, settings, trials = self.animal, self.settings, self.animal.digest()
        found = filter(None, [SavedFit.at(self.folder), *self.archive.fits(animal.subject)])
        fits = [saved for saved in found if saved.could_answer(trials, settings) and saved.is_whole]
        for saved in fits:
            if saved.answers(trials, settings):
                with suppress(InputError):  # damaged, so it is to be made again
                    return load_posterior(saved.folder)
        if settings.sampler.sweeps or self.chains.folder.exists():
            return None
        # Without their chains, draws cannot be extended. They may yet pass the present verdict.
        for saved in fits:
            with suppress(InputError):
                earlier = load_posterior(saved.folder)
                within_budget = earlier.samples.sweeps <= settings.sampler.max_sweeps
                if within_budget and reached(animal, earlier.samples, settings):
                    return earlier
        return None


def save_fit(posterior: Posterior, folder: Path, archive: Archive) -> Path | None:
    """Any other fit in `folder` stays until this one is whole. Give where it is kept then."""
    from .description import write_description  # matplotlib is slow to import

    with staging(archive.folder) as drawn, staging(archive.folder) as described:
        write_posterior(posterior, drawn)
        write_description(posterior, described)
        old, new = SavedFit.at(folder), SavedFit.at(drawn)
        assert new is not None
        aside = archive.keep(folder)
        description, fit = fit_results(folder)
        description.remove()
        fit.install(drawn, None)
        fit_results(folder)[0].install(described, None)
    archive.forget(new)
    return aside if old and old.run != new.run else None


def fit_each(
    animals: Sequence[Animal], settings: Settings, out: Path, *, cores: int, progress: bool = True
) -> Iterator[Posterior]:
    """Fit one animal after the other into `out/<subject>`, which no other run may use meanwhile."""
    folders = [out / folder_name(animal.subject) for animal in animals]
    archive, say = Archive(out / HIDDEN), _teller(progress)
    with locked(out):
        for animal, folder in zip(animals, folders, strict=True):
            check_replaceable(folder, animal.subject, settings)
        for animal, folder in zip(animals, folders, strict=True):
            with _shown(animal, progress) as report:
                posterior = Fitting(animal, settings, folder, archive).finish(cores, report, say)
            if aside := save_fit(posterior, folder, archive):
                say(f"{animal.subject}: the earlier fit is kept in {aside}.")
            yield posterior


def _shown(animal: Animal, progress: bool) -> AbstractContextManager[Report | None]:
    return show_progress(animal.subject) if progress else nullcontext()


def _teller(progress: bool) -> Say:
    return lambda text: print(text, file=sys.stderr, flush=True) if progress else None
