"""Which files each job of a study wrote, and under which key. No other file is ever replaced."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from ..support.files import write_json
from .folder import refuse_foreign
from .layout import Layout
from .migration import Entry, unlisted_entries


class Ledger:
    """An entry per `job`, such as `population` or `export/m1`. It travels with the results."""

    def __init__(self, paths: Layout) -> None:
        self._paths = paths

    def entry(self, job: str) -> Entry:
        """Its `files`, relative to the study, and once they are whole its `key`."""
        try:
            return json.loads(self._file(job).read_bytes())
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return self._unlisted.get(job, {"key": None, "files": []})

    def files(self, job: str) -> list[Path]:
        names = map(Path, self.entry(job)["files"])
        inside = (name for name in names if not name.is_absolute() and ".." not in name.parts)
        return [self._paths.root / name for name in inside]

    def jobs(self) -> list[str]:
        folder = self._paths.ledger
        listed = (path.relative_to(folder).as_posix() for path in folder.rglob("[!.]*.json"))
        return [name.removesuffix(".json") for name in listed]

    def is_current(self, job: str, key: str) -> bool:
        return self.entry(job)["key"] == key and all(path.exists() for path in self.files(job))

    def open(self) -> None:
        """Begin the ledger of a study that has none, with what is known to be the study's."""
        if not self._opened.exists():
            for job, entry in self._unlisted.items():
                write_json(entry, self._file(job))
            self._opened.parent.mkdir(parents=True, exist_ok=True)
            self._opened.touch()
        self.__dict__.pop("_unlisted", None)

    @contextmanager
    def writing(self, job: str, key: str) -> Iterator["Claims"]:
        """Replace a job's files by those that the block claims and writes."""
        claims = Claims(self, job)
        yield claims
        for path in claims.earlier:
            if path not in claims.paths:
                path.unlink(missing_ok=True)
        self.enter(job, key, [path for path in claims.paths if path.exists()])

    def withdraw(self, job: str) -> None:
        """Remove a job's files, and nothing else."""
        for path in self.files(job):
            path.unlink(missing_ok=True)
            if "/" in job:
                with suppress(OSError):  # an animal's folder goes with its last file
                    path.parent.rmdir()
        self._file(job).unlink(missing_ok=True)

    def enter(self, job: str, key: str | None, paths: list[Path]) -> None:
        names = [path.relative_to(self._paths.root).as_posix() for path in dict.fromkeys(paths)]
        write_json({"key": key, "files": names}, self._file(job))

    def _file(self, job: str) -> Path:
        return self._paths.ledger / f"{job}.json"

    @property
    def _opened(self) -> Path:
        return self._paths.ledger / ".opened"

    @cached_property
    def _unlisted(self) -> dict[str, Entry]:
        return {} if self._opened.exists() else unlisted_entries(self._paths)


class Claims:
    """The files that a running job may write."""

    def __init__(self, ledger: Ledger, job: str) -> None:
        self._ledger, self._job = ledger, job
        self.earlier = ledger.files(job)
        self.paths: list[Path] = []

    def add(self, *paths: Path) -> None:
        """Call before writing, so that a job that is killed leaves no file without an owner."""
        ours = {*self.earlier, *self.paths}
        refuse_foreign((path for path in paths if path not in ours), "the study")
        self.paths += paths
        self._ledger.enter(self._job, None, self.earlier + self.paths)
