"""What lies in the archive of a folder of results, for `ioihsmm kept`."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..settings import Settings
from ..support.files import folder_name
from ..support.wording import counted
from .archive import Archive
from .checkpoints import SavedChains
from .folder import HIDDEN, locked
from .kinds import changed_settings
from .layout import Layout
from .roster import Roster
from .saved_fit import SavedFit


class Item(NamedTuple):
    """A folder in an archive. `in_use` says that a present or unfinished result may draw on it."""

    folder: Path
    description: str
    in_use: bool
    delete: Callable[[], None] | None = None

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
    """Delete what is not in use, or `everything` that is kept."""
    if not any(_items(out)):
        return describe_kept(out)
    with locked(out):
        items = [item for item in _items(out) if everything or not item.in_use]
        megabytes = sum(item.megabytes for item in items)
        for item in items:
            (item.delete or partial(shutil.rmtree, item.folder))()
            with suppress(OSError):  # it holds others
                item.folder.parent.rmdir()
    return f"Deleted {counted(len(items), 'folder')} of {megabytes:,.1f} MB."


def _items(out: Path) -> Iterator[Item]:
    if not out.is_dir():
        raise InputError(f"Expected a folder of results, but {out} is none.")
    yield from _archived(Archive(out / HIDDEN), out, set())
    if (study := Layout(out)).is_study:
        animals = Roster.read(study.roster).fitted
        unfinished = {name for name in animals if not SavedFit.at(study.fit(name))}
        yield from _archived(Archive(study.work), study.fit(""), unfinished)


def _archived(archive: Archive, fits: Path, unfinished: set[str]) -> Iterator[Item]:
    """Chains are spare only if an earlier fit holds all that they have done."""

    def chains(fit: SavedFit) -> SavedChains:
        return archive.chains(fit.subject, fit.posterior, fit.settings)

    spare = set()
    for fit in archive.fits():
        in_use = folder_name(fit.subject) in unfinished
        about = f"an earlier fit of {fit.subject}: {_about(fit)}"
        yield Item(fit.folder, about, in_use, partial(archive.forget, fit))
        if not in_use and chains(fit).longest <= fit.diagnostics.get("sweeps", 0):
            spare.add(chains(fit).folder)
    present = {chains(fit).folder for fit in map(SavedFit.at, fits.glob("[!.]*/")) if fit}
    for folder in sorted(archive.folder.glob("chains/*/[!.]*/")):
        whose = "an earlier fit" if folder in spare else "no fit that is saved here"
        whose = "the present fit" if folder in present else whose
        yield Item(folder, f"the chains of {whose}", folder not in spare - present)
    for folder in archive.folder.glob(".partial-*/"):
        yield Item(folder, "left by a run that was killed", False)
    if archive.cache.is_dir():
        yield Item(archive.cache, "cross-validation, recovery and other sampling", True)


def _about(fit: SavedFit) -> str:
    changes = (
        f"{name}: {value}"
        for name, value in changed_settings(fit.settings, Settings()).items()
        if name.split(".")[0] in ("seed", "regressors", "model", "sampler")
    )
    run = f"{fit.diagnostics['sweeps']:,} sweeps" if fit.diagnostics else "damaged"
    return ", ".join([run, f"trials {fit.record['input_hash'][:8]}", *changes])
