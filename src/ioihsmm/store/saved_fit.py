"""A fit's folder as its records describe it: whose draws it holds, and whether they are enough."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from ..errors import InputError
from ..settings import Settings
from ..support.files import checksum, write_json
from .folder import refuse_foreign
from .kinds import fingerprint, fit_file_names, key
from .older_formats import stored_settings
from .provenance import PROVENANCE, Record, provenance, read_json, read_provenance
from .result import UNCHECKED, Result


@dataclass(frozen=True)
class SavedFit:
    """The fit in `folder`, with its `provenance.json` and `diagnostics.json`."""

    folder: Path
    record: Record
    diagnostics: Record

    @classmethod
    def at(cls, folder: Path) -> Self | None:
        if "subject" not in (record := read_provenance(folder)):
            return None
        return cls(folder, record, read_json(folder / "diagnostics.json"))

    @property
    def subject(self) -> str:
        return self.record["subject"]

    @cached_property
    def settings(self) -> Settings:
        return stored_settings(self.record)

    @property
    def damaged(self) -> list[str]:
        """Those of the files that `load` reads which are not the ones that the record describes."""
        found = fit_checksums(self.folder)
        return [
            name for name, own in self.record.get("checksums", {}).items() if found[name] != own
        ]

    @property
    def is_whole(self) -> bool:
        """Whether its draws can be trusted to be what the record says."""
        own = Result.at(self.folder, "fit")
        return PROVENANCE in own.files and own.is_intact(PROVENANCE) and not self.damaged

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

    def restate(self, settings: Settings) -> None:
        """Record other settings under which it is current, since `load` works by them."""
        record = fit_record(self.record, settings)
        if record != self.record:
            own, path = Result.at(self.folder, "fit"), self.folder / PROVENANCE
            own.enter(own.key, own.files | {PROVENANCE: UNCHECKED})
            write_json(record, path)
            own.enter(own.key, own.files | {PROVENANCE: checksum(path)})


def fit_checksums(folder: Path) -> Record:
    """Of the files that `load` reads. The diagnostics count by content, not by their line ends."""
    paths = (folder / name for name in ("posterior.nc", "input.parquet"))
    sums = {path.name: path.is_file() and checksum(path) for path in paths}
    return sums | {"diagnostics.json": fingerprint(read_json(folder / "diagnostics.json"))}


def fit_record(about: Record, settings: Settings) -> Record:
    """A fit's `provenance.json`. `files` tells the reader of tables what to pass over."""
    return about | provenance(settings, about["input_hash"]) | {"files": fit_file_names(settings)}


def fit_results(folder: Path) -> tuple[Result, Result]:
    """The description and the fit in `folder`, in the order in which they are removed."""
    return Result.at(folder, "describe"), Result.at(folder, "fit")


def check_replaceable(folder: Path, subject: str, settings: Settings) -> None:
    """Refuse a folder in which saving this subject's fit would overwrite anything but its last."""
    saved = SavedFit.at(folder)
    if saved and saved.subject != subject:
        raise InputError(
            f"Saving {subject}'s fit would overwrite that of {saved.subject} in {folder}. "
            "Choose another folder."
        )
    refuse_foreign([folder] if folder.is_file() else [])
    description, fit = fit_results(folder)
    fit.check(name for name in fit_file_names(settings) if name not in description.files)


def verdict_lines(subject: str, diagnostics: Record) -> list[str]:
    """The verdict on a fit, then any advice that is the same for all animals."""
    from ..posterior.verdict import verdict

    advice = diagnostics["advice"]
    line = f"{subject}: {verdict(diagnostics)}. {advice.get('findings', '')}".rstrip()
    return list(filter(None, [line, advice.get("preset")]))
