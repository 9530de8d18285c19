"""What is kept beside the results so that nothing is sampled twice."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from ..settings import Settings
from ..support.files import folder_name
from .folder import staging
from .result import Result
from .saved_fit import SavedFit, fit_results

if TYPE_CHECKING:
    from .checkpoints import SavedChains


@dataclass(frozen=True)
class Archive:
    """Earlier fits, chains and sampled validation: a study's `work/`, or else `.ioihsmm/`."""

    folder: Path

    @property
    def cache(self) -> Path:
        """Holds results of validation, under their keys."""
        return self.folder / "cache"

    def chains(self, subject: str, posterior: str, settings: Settings) -> "SavedChains":
        """Those that sample the distribution with the key `posterior`."""
        from .checkpoints import SavedChains, chains_key  # the sampler is slow to import

        own = self.folder / "chains" / folder_name(subject)
        return SavedChains(own / chains_key(settings, posterior))

    def remembered(self, kind: str, name: str, key: str, make: Callable[[Path], object]) -> Result:
        """The files that `make` writes into a folder. It is called once for each key."""
        result = Result.at(self.cache / kind / name / key, kind)
        if not result.is_current(key):
            with staging(self.folder) as staged:
                make(staged)
                shutil.rmtree(result.folder, ignore_errors=True)
                result.install(staged, key)
        return result

    def fits(self, subject: str | None = None) -> Iterator[SavedFit]:
        """The fits that were put aside."""
        start = "" if subject is None else folder_name(subject)
        for saved in map(SavedFit.at, sorted(self.folder.glob(f"superseded/{start}*/"))):
            if saved and subject in (None, saved.subject):
                yield saved

    def keep(self, folder: Path) -> Path | None:
        """Copy the fit in `folder` here, if it is whole and not here already. Give its place."""
        if not (saved := SavedFit.at(folder)) or not saved.is_whole:
            return None
        for kept in self.fits(saved.subject):
            if kept.run == saved.run and kept.is_whole:
                return kept.folder
        own = self.folder / "superseded" / folder_name(saved.subject)
        places = (own.with_name(f"{own.name}~{n}") if n > 1 else own for n in count(1))
        place = next(place for place in places if not place.exists())
        place.parent.mkdir(parents=True, exist_ok=True)
        with staging(self.folder) as staged:
            for result in fit_results(folder):
                result.copy_to(staged)
                replace(result, folder=staged).enter(None, result.files)
            staged.rename(place)
        return place

    def forget(self, unwanted: SavedFit) -> None:
        """Delete the fits here that have these draws, but not the files that a user has added."""
        for kept in self.fits(unwanted.subject):
            if kept.run == unwanted.run:
                for result in fit_results(kept.folder):
                    result.remove()
                with suppress(OSError):  # it holds others
                    kept.folder.parent.rmdir()
