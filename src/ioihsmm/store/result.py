"""The one judge of what is current, and the only code that replaces or removes a result.

An entry in `<folder>/.ioihsmm/<kind>.json` holds a result's key and the checksum of each of its
files. A file that no entry lists is the user's, and so is one that has changed since.
"""

import json
import shutil
import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Self

from ..errors import InputWarning
from ..support.files import checksum, write_json
from .folder import HIDDEN, refuse_foreign
from .kinds import KINDS
from .older_formats import unlisted_files
from .provenance import PROVENANCE

UNCHECKED, LOST = "", "lost"
"""In place of a checksum: one that any content matches, and one that none does."""


@dataclass
class Result:
    """The files of one of `KINDS` in `folder`, by their paths below it, with their checksums."""

    folder: Path
    kind: str
    key: str | None
    files: dict[str, str]

    @classmethod
    def at(cls, folder: Path, kind: str, in_unlisted_study: bool = False) -> Self:
        """The result as its entry or, without one, as the folder's other records describe it."""
        try:
            entry = json.loads((folder / HIDDEN / f"{kind}.json").read_bytes())
            key, files = entry["key"], dict(entry["files"])
        except (FileNotFoundError, NotADirectoryError):
            names, sure = unlisted_files(folder, kind, in_unlisted_study)
            key, files = None, dict.fromkeys(names, UNCHECKED if sure else LOST)
        except (ValueError, KeyError, TypeError):
            names = [*KINDS[kind].files, *unlisted_files(folder, kind, True)[0]]
            key, files = None, dict.fromkeys(names, LOST)
        inside = (name for name in files if not {"/", ".."} & set(Path(name).parts))
        return cls(folder, kind, key, {name: files[name] for name in inside})

    @property
    def entry(self) -> Path:
        return self.folder / HIDDEN / f"{self.kind}.json"

    def is_current(self, key: str) -> bool:
        """Whether it was made under this key, and every file is as it was written."""
        return self.key == key and all(map(self.is_intact, self.files))

    def is_intact(self, name: str) -> bool:
        path, expected = self.folder / name, self.files[name]
        return path.is_file() and (expected == UNCHECKED or expected == checksum(path))

    def check(self, names: Iterable[str]) -> None:
        """Refuse to go on if one of these names is taken by a file of the user's."""
        refuse_foreign(self.folder / name for name in names if name not in self.files)

    def copy_to(self, folder: Path) -> None:
        """Copy those of its files that are intact. They must lie directly in its folder."""
        for name in filter(self.is_intact, self.files):
            shutil.copy(self.folder / name, folder)

    def install(self, staged: Path, key: str | None) -> None:
        """Put the files below `staged` in place of the present ones. No kill mixes the two."""
        paths = sorted(path for path in staged.rglob("*") if path.is_file())
        files = {path.relative_to(staged).as_posix(): checksum(path) for path in paths}
        self.check(files)
        self._unlink()
        self.enter(key, files)
        for name in reversed(_records_last(files)):
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(staged / name, self.folder / name)

    def enter(self, key: str | None, files: Mapping[str, str]) -> None:
        """Write the entry. That comes before the files, so that none is ever without an owner."""
        self.key, self.files = key, dict(files)
        write_json({"key": key, "files": self.files}, self.entry)

    def remove(self) -> None:
        """Delete its files, and the folders that they leave empty."""
        self._unlink()
        self.entry.unlink(missing_ok=True)
        with suppress(OSError):  # it holds something else
            self.entry.parent.rmdir()
        with suppress(OSError):
            self.folder.rmdir()

    def set_aside_changed(self) -> None:
        """Rename each file that is not as it was written, since it may hold a user's work."""
        for name in self.files:
            if (path := self.folder / name).exists() and not self.is_intact(name):
                names = (f"{path.name}.changed{number or ''}" for number in count())
                aside = next(p for p in map(path.with_name, names) if not p.exists())
                path.rename(aside)
                lost = self.files[name] == LOST
                cause = "cannot be checked, as its record is damaged" if lost else "has changed"
                message = f"{path.absolute()} {cause}. It is kept as {aside.name}, and made again."
                warnings.warn(message, InputWarning, stacklevel=2)

    def _unlink(self) -> None:
        self.set_aside_changed()
        for name in _records_last(self.files):
            (self.folder / name).unlink(missing_ok=True)
            with suppress(OSError):
                for parent in Path(name).parents[:-1]:
                    (self.folder / parent).rmdir()


def _records_last(names: Iterable[str]) -> list[str]:
    """A record comes first and goes last, since it marks the files beside it as results."""
    return sorted(names, key=lambda name: name.endswith(PROVENANCE))
