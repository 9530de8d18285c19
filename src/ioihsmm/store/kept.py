"""What lies on the shelf of a folder of results, for `ioihsmm kept`."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from ..settings import Settings
from ..support.files import folder_name
from ..support.wording import counted
from .folder import claimed
from .identity import changed_settings
from .layout import Layout
from .migration import is_study
from .saved_fit import SavedFit
from .shelf import Shelf


@dataclass(frozen=True)
class Item:
    """A folder on a shelf. `in_use` says that the present results could draw on it."""

    folder: Path
    description: str
    in_use: bool = False
    fit: SavedFit | None = None

    @property
    def megabytes(self) -> float:
        return sum(path.stat().st_size for path in self.folder.rglob("*") if path.is_file()) / 1e6


def describe_kept(out: Path) -> str:
    """A line for each thing that is kept in `out`."""
    items = list(_items(out))
    if not items:
        return f"Nothing is kept aside in {out}."
    lines = [
        f"{item.megabytes:8,.1f} MB  {item.folder.relative_to(out)}\n{'':13}{item.description}"
        for item in items
    ]
    spare, rest = (sum(i.megabytes for i in items if i.in_use == used) for used in (False, True))
    ending = f"--clear frees {spare:,.1f} MB, and --clear --all another {rest:,.1f} MB."
    return "\n".join([*lines, ending])


def clear_kept(out: Path, everything: bool) -> str:
    """Delete what the present results do not draw on, or `everything` that is kept."""
    if not any(_items(out)):
        return describe_kept(out)
    with claimed(out):
        items = [item for item in _items(out) if everything or not item.in_use]
        megabytes = sum(item.megabytes for item in items)
        for item in items:
            if item.fit:
                item.fit.remove()  # and not the files that a user has put there
            else:
                shutil.rmtree(item.folder)
            with suppress(OSError):  # it holds others
                item.folder.parent.rmdir()
    return f"Deleted {counted(len(items), 'folder')} of {megabytes:,.1f} MB."


def _items(out: Path) -> Iterator[Item]:
    if not out.is_dir():
        raise InputError(f"Expected a folder of results, but {out} is none.")
    study = Layout(out)
    places = [(Shelf.beside(out), out)]
    if is_study(study):
        places.append((Shelf(study.work), study.fit("")))
    for shelf, fits in places:
        for fit in shelf.fits():
            yield Item(fit.folder, f"an earlier fit of {fit.subject}: {_about(fit)}", fit=fit)
        present = {
            shelf.chains(folder_name(fit.subject), fit.posterior, fit.settings)
            for fit in map(SavedFit.at, fits.glob("[!.]*/"))
            if fit
        }
        for folder in shelf.all_chains():
            whose = "the present fit" if folder in present else "an earlier or unfinished fit"
            yield Item(folder, f"the chains of {whose}", folder in present)
        for folder in shelf.folder.glob(".partial-*/"):
            yield Item(folder, "left by a run that was killed")
        if shelf.cache.is_dir():
            yield Item(shelf.cache, "cross-validation, recovery and other sampling", in_use=True)


def _about(fit: SavedFit) -> str:
    chosen = {
        name: value
        for name, value in changed_settings(fit.settings, Settings()).items()
        if name.split(".")[0] in ("seed", "regressors", "model", "sampler")
    }
    run = [f"{fit.diagnostics['sweeps']:,} sweeps"] if fit.diagnostics else ["damaged"]
    changes = (f"{name}: {value}" for name, value in chosen.items())
    return ", ".join([*run, f"trials {fit.record['input_hash'][:8]}", *changes])
