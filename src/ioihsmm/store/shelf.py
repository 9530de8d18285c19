"""What is kept beside the results so that nothing is sampled twice."""

import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Self

from ..settings import Settings
from .identity import key
from .saved_fit import SavedFit, staging


@dataclass(frozen=True)
class Shelf:
    """Earlier fits, chains, and the results of other sampling. An `animal` is a `folder_name`."""

    folder: Path

    @classmethod
    def beside(cls, out: Path) -> Self:
        """That of `ioihsmm fit --out` or `ioihsmm crossval --out`. A study's is its `work/`."""
        return cls(out / ".ioihsmm")

    def chains(self, animal: str, posterior: str, settings: Settings) -> Path:
        """The folder of the chains that sample the distribution with the key `posterior`."""
        return self.folder / "chains" / animal / key("chains", settings, posterior)

    def all_chains(self) -> list[Path]:
        return sorted(self.folder.glob("chains/*/[!.]*/"))

    @property
    def cache(self) -> Path:
        """Holds results of validation, under their keys."""
        return self.folder / "cache"

    def remembered(self, kind: str, name: str, identity: str, make: Callable[[Path], None]) -> Path:
        """A folder with the files that `make` writes, which is called once for each identity."""
        folder = self.cache / kind / name / identity
        if not folder.exists():
            with staging(folder.parent) as staged:
                make(staged)
                staged.rename(folder)
        return folder

    def fits(self, animal: str = "*") -> Iterator[SavedFit]:
        """The fits that were put aside."""
        for pattern in dict.fromkeys((animal, animal if animal == "*" else f"{animal}~*")):
            for folder in sorted(self.folder.glob(f"superseded/{pattern}/")):
                if saved := SavedFit.at(folder):
                    yield saved

    def keep(self, saved: SavedFit, animal: str) -> Path:
        """Copy a fit here, unless its draws are here already. Give its place."""
        for kept in self.fits(animal):
            if kept.run == saved.run and kept.whole:
                return kept.folder
        names = (animal if number == 1 else f"{animal}~{number}" for number in count(1))
        places = (self.folder / "superseded" / name for name in names)
        place = next(place for place in places if not place.exists())
        with staging(place.parent) as staged:
            for name in saved.files:
                if (saved.folder / name).exists():
                    shutil.copy2(saved.folder / name, staged)
            staged.rename(place)
        return place
