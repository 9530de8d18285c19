"""A fit's folder, judged by its records alone: never the files of two fits, and no others lost."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from ..errors import InputError
from ..settings import Settings
from ..support.files import write_json
from .fit_names import DESCRIPTION_FILES, FIGURES, POSTERIOR_FILES
from .folder import refuse_foreign
from .identity import fingerprint, key
from .provenance import PROVENANCE, read_provenance, stored_settings

_UNLISTED = (
    *POSTERIOR_FILES,
    *(f"{name}.csv" for name in ("states", "sessions", "psychometrics", "cooccupancy")),
    *(
        f"{name}.{kind}"
        for name in ("overview", "session", "diagnostics")
        for kind in ("png", "pdf")
    ),
    "captions.txt",
)
"""The files of a fit from before records listed them."""


@dataclass(frozen=True)
class SavedFit:
    """The fit in `folder`, whose `provenance.json` holds `record`."""

    folder: Path
    record: dict[str, Any]

    @classmethod
    def at(cls, folder: Path) -> Self | None:
        record = read_provenance(folder)
        return cls(folder, record) if record and "subject" in record else None

    @property
    def subject(self) -> str:
        return self.record["subject"]

    @cached_property
    def settings(self) -> Settings:
        return stored_settings(self.record)

    @cached_property
    def diagnostics(self) -> dict[str, Any]:
        """Empty if the file is missing or damaged."""
        try:
            return json.loads((self.folder / "diagnostics.json").read_bytes())
        except (FileNotFoundError, ValueError):
            return {}

    @property
    def files(self) -> list[str]:
        """The names that belong to the fit, the record first. All others are the user's."""
        return [Path(name).name for name in self.record.get("files", _UNLISTED)]

    @property
    def whole(self) -> bool:
        """Whether no file that `load` needs is missing or cut short."""
        sizes = self.record.get("bytes", {})
        return all(
            path.is_file() and sizes.get(path.name) in (None, path.stat().st_size)
            for path in (self.folder / name for name in POSTERIOR_FILES)
        )

    @cached_property
    def posterior(self) -> str:
        """The key of the distribution that its chains sampled."""
        revision = self.record.get("posterior_revision", 1)
        return key("posterior", self.settings, self.record["input_hash"], revision=revision)

    @property
    def run(self) -> str:
        """Tells its draws from all others. Those of another sampler took another time to make."""
        lengths = [self.diagnostics.get(name) for name in ("chains", "sweeps", "warmup")]
        return fingerprint([self.posterior, lengths, self.diagnostics.get("cpu_seconds")])[:20]

    def could_answer(self, trials: str, settings: Settings) -> bool:
        """Whether these are the chains that `settings` ask for, apart from their length."""
        then, now = self.settings.sampler, settings.sampler
        return (
            bool(self.diagnostics)
            and self.posterior == key("posterior", settings, trials)
            and (then.chains, then.warmup) == (now.chains, now.warmup)
        )

    def answers(self, trials: str, settings: Settings) -> bool:
        """Whether the trials with this digest need no more sampling under `settings`."""
        if not self.could_answer(trials, settings):
            return False
        then, now, sweeps = self.settings.sampler, settings.sampler, self.diagnostics["sweeps"]
        if now.sweeps:
            return sweeps == now.sweeps
        if then.model_dump(exclude={"max_sweeps"}) != now.model_dump(exclude={"max_sweeps"}):
            return False
        verdicts = self.diagnostics.get("findings") or {"states": self.diagnostics}
        passed = all(verdicts.get(name, {}).get("converged") is not False for name in now.findings)
        stopped = sweeps < then.max_sweeps or passed
        return sweeps == now.max_sweeps or (stopped and sweeps < now.max_sweeps)

    def remove(self) -> None:
        """The record goes last, so wherever a kill falls, what is left is known to be a fit's."""
        for name in reversed(self.files):
            (self.folder / name).unlink(missing_ok=True)
        with suppress(OSError):  # it holds files of the user's
            self.folder.rmdir()


def check_replaceable(folder: Path, subject: str, settings: Settings) -> None:
    """Refuse a folder in which saving this subject's fit would overwrite anything but its last."""
    saved = SavedFit.at(folder)
    if saved and saved.subject != subject:
        raise InputError(
            f"Saving {subject}'s fit would overwrite that of {saved.subject} in {folder}. "
            "Choose another folder."
        )
    pdfs = [f"{name}.pdf" for name in FIGURES if settings.figures.pdf]
    if folder.is_file():
        refuse_foreign([folder], f"{subject}'s fit")
    _check_names(folder, [*POSTERIOR_FILES, *DESCRIPTION_FILES, *pdfs], subject)


@contextmanager
def staging(scratch: Path) -> Iterator[Path]:
    """An empty folder within `scratch`, in which to write files before they are installed."""
    scratch.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=scratch) as temporary:
        staged = Path(temporary, "fit")
        staged.mkdir()
        yield staged


def install_fit(staged: Path, folder: Path) -> None:
    """Move the fit in `staged` into `folder`, in place of any other. Users' files there stay."""
    record = json.loads((staged / PROVENANCE).read_bytes())
    names = [*POSTERIOR_FILES, *_beyond_posterior(staged)]
    write_json(record | {"files": names}, staged / PROVENANCE)
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(staged, folder)
        return
    _check_names(folder, names, record["subject"])
    if saved := SavedFit.at(folder):
        for name in reversed(saved.files):
            (folder / name).unlink(missing_ok=True)
    for name in names:  # the record first
        shutil.move(staged / name, folder / name)


def install_description(staged: Path, saved: SavedFit) -> None:
    """Move the tables and figures in `staged` into a fit's folder, in place of its others."""
    folder, names = saved.folder, _beyond_posterior(staged)
    _check_names(folder, names, saved.subject)
    for name in set(saved.files) - set(POSTERIOR_FILES):
        (folder / name).unlink(missing_ok=True)
    write_json(saved.record | {"files": [*POSTERIOR_FILES, *names]}, folder / PROVENANCE)
    for name in names:
        shutil.move(staged / name, folder / name)


def _beyond_posterior(folder: Path) -> list[str]:
    return sorted(path.name for path in folder.iterdir() if path.name not in POSTERIOR_FILES)


def _check_names(folder: Path, names: list[str], subject: str) -> None:
    saved = SavedFit.at(folder)
    ours = saved.files if saved else []
    refuse_foreign((folder / name for name in names if name not in ours), f"{subject}'s fit")
