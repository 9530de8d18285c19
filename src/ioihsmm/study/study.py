"""A study's jobs: what each needs, whether it is current, and how it is run.

Snakemake imports this, so it stays light.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, Self

from ..data.sources import find_files, input_files, session_names
from ..errors import InputError
from ..settings import Settings
from ..settings.load import load_settings
from ..store.archive import Archive
from ..store.folder import locked, refuse_foreign, refuse_hiding, staging
from ..store.kinds import KINDS, PARTS, key
from ..store.layout import Layout
from ..store.older_formats import is_unlisted_study, study_record
from ..store.provenance import PROVENANCE, read_json
from ..store.result import Result
from ..store.roster import Roster
from ..store.saved_fit import SavedFit, check_replaceable
from ..support.files import checksum, folder_name, write_json

_HERE = Path(__file__).parent
BUNDLE = _HERE / "bundle" if (_HERE / "bundle/Snakefile").exists() else _HERE.parents[2]
"""Holds the Snakefile, `workflow/`, `config/` and `profiles/`: a wheel's copies, or the clone."""
JOBS = [name for name, kind in KINDS.items() if kind.step and name not in ("download", "cohort")]
"""The kinds that are made once the animals have been read."""


class Study:
    """The settings in force, the animals, and the results that they call for.

    A job is a `kind` and, unless it concerns the whole study, the `name` of an animal's folder or
    of a simulated case. What has been looked up is remembered, so look `again` after a job.
    """

    def __init__(
        self, settings: Settings, files: dict[str, Any] | None = None, roster: Roster | None = None
    ) -> None:
        self.settings, self.paths = settings, Layout(settings.workflow.results.expanduser())
        self.files = _file_hashes(settings) if files is None else files
        self.archive = Archive(self.paths.work)
        self.roster = roster or Roster.read(self.paths.roster)
        self.saved = cache(lambda animal: SavedFit.at(self.paths.fit(animal)))
        self.key, self.is_current = cache(self._key), cache(self._is_current)

    def __reduce__(self) -> tuple[Any, ...]:
        return Study, (self.settings, self.files)

    def again(self, roster: Roster | None = None) -> "Study":
        """The study as it is now, or as it will be with a roster that is not on disk yet."""
        return Study(self.settings, self.files, roster)

    @classmethod
    def running(cls, results: Path | str) -> Self:
        """The study of the run that holds this folder, whatever has been edited since it began."""
        frozen = read_json(Layout(Path(results).expanduser()).frozen)
        return cls(load_settings(frozen["settings"]), frozen["files"])

    @property
    def example(self) -> str:
        """The animal of figures 1 and 2."""
        subject = self.settings.figures.subject
        return next(iter(self.roster.fitted), "") if subject is None else folder_name(subject)

    @cached_property
    def parts(self) -> list[str]:
        """The `PARTS` that this run makes and reports."""
        asked = {"figures", "population", "predictive", *self.settings.workflow.analyses}
        return [p for p in PARTS if p in asked or (p == "neural" and self.settings.neural.signals)]

    def contents(self, part: str) -> dict[str, list[str]]:
        """The names of the `tables` and `figures` that a part has now, and its `warnings`."""
        record = read_json(self.paths.record(part))
        return {kind: record.get(kind, []) for kind in ("tables", "figures", "warnings")}

    # What is current

    def names(self, kind: str) -> list[str]:
        """The names of a kind's jobs."""
        recovery = self.settings.validation.recovery
        if kind == "recover_replay" and not recovery.replay:
            return []
        each = {None: [""], "animal": list(self.roster.fitted), "case": recovery.names}
        return each[KINDS[kind].each]

    def needs(self, kind: str, name: str = "") -> list[tuple[str, str]]:
        """The jobs whose results this one reads."""
        others = {"run": ["fit"], "parts": self.parts}
        kinds = dict.fromkeys(k for each in KINDS[kind].inputs for k in others.get(each, [each]))
        return [(k, n) for k in kinds if k in JOBS for n in self._concerned(kind, name, k)]

    def result(self, kind: str, name: str = "") -> Result:
        return Result.at(self.paths.folder(kind, name), kind, self.is_unlisted)

    @cached_property
    def is_unlisted(self) -> bool:
        return is_unlisted_study(self.paths.root)

    def has_draws(self, animal: str) -> bool:
        """Whether the animal's folder holds the draws that the study asks for."""
        saved, member = self.saved(animal), self.roster.fitted.get(animal)
        return bool(saved and member and saved.answers(str(member.digest), self.settings))

    def stale(self) -> Iterator[tuple[str, Result]]:
        """Each result in the folder that is not current, with its name; inputs come first."""
        known = Roster.read(self.paths.roster).fitted | self.roster.fitted
        for kind in JOBS:
            folders = self.paths.folder(kind).glob("[!.]*/")
            for name in sorted(folder.name for folder in folders) if KINDS[kind].each else [""]:
                result = self.result(kind, name)
                # A user may have saved a fit of another animal here.
                ours = result.key or name in known or result.folder.parent != self.paths.fit("")
                if result.files and ours and not self.is_current(kind, name):
                    yield name, result

    def _is_current(self, kind: str, name: str = "") -> bool:
        """Whether a job's result, and all that it rests on, is whole and as asked for."""
        if kind in JOBS and name not in self.names(kind):
            return False
        if not all(self.is_current(*job) for job in self.needs(kind, name)):
            return False
        if not self.result(kind, name).is_current(self.key(kind, name)):
            return False
        if kind == "download":
            return not read_json(self.paths.outputs(kind)[1]).get("retry")
        if kind == "cohort":  # its job retires what is stale, and names a file that is in the way
            try:
                self.check_folder(self.roster)
            except InputError:
                return False
            return not any(self.stale())
        return kind != "fit" or self.has_draws(name)

    def _key(self, kind: str, name: str = "") -> str:
        """The key that a job's result has if it is current."""
        inputs = (self._input(kind, name, source) for source in KINDS[kind].inputs)
        return key(kind, self.settings, *inputs)

    def _input(self, kind: str, name: str, source: str) -> Any:
        roster = self.roster
        if source in self.files:
            return self.files[source]
        if source == "downloaded":
            return self.result("download").files
        if source == "roster":
            return [roster.subjects, [member.reason for member in roster.unfitted]]
        if source == "parts":
            return [self.key(part, "") for part in self.parts]
        if source in ("trials", "table"):
            member = roster.fitted.get(name)
            return member and (member.digest if source == "trials" else member.content)
        if source == "run":
            fits = map(self.saved, self._concerned(kind, name, "fit"))
            return [saved and saved.run for saved in fits]
        return [self.key(source, each) for each in self._concerned(kind, name, source)]

    def _concerned(self, kind: str, name: str, other: str) -> list[str]:
        """The names of the jobs of `other` that matter to this one."""
        own = self.example if kind == "figures" else name
        return [own] if own else self.names(other)

    # Who may write

    def check_folder(self, roster: Roster | None = None) -> None:
        """Refuse a folder in which the study would replace another, or a file of the user's."""
        paths, data, record = self.paths, self.settings.data, study_record(self.paths.root)
        then = record["settings"]["data"] if record else {}
        if roster is None:
            refuse_hiding(data.table, paths.root)
        if not paths.is_study:
            logs = [paths.log(kind) for kind in (*KINDS, "chain", "snakemake")]
            logs += [log.with_suffix("") for log in logs]
            work = [paths.work / name for name in ("cache", "chains", "superseded")]
            records = [paths.root / folder / PROVENANCE for folder in ("", "cohort", "work")]
            refuse_foreign([*records, paths.roster, paths.trials("").parent, *work, *logs])
        elif data.source == "simulated" and then.get("source", "simulated") != "simulated":
            raise InputError(
                f"{paths.root} holds the study of {then['table'] or 'mice from IBL'}, and no table "
                "is given, so it would be replaced by the simulated demonstration. Name the table "
                "or the configuration again, or choose another folder."
            )
        planned = self.again(roster or Roster())
        for animal, member in planned.roster.fitted.items():
            check_replaceable(paths.fit(animal), member.subject, self.settings)
        for kind in (*JOBS, *["download"] * (data.source == "ibl")):
            for name in planned.names(kind):
                self.result(kind, name).check(KINDS[kind].files)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the folder for this run, and mark it as a study's."""
        paths = self.paths
        self.check_folder()
        with locked(paths.root):
            if not paths.is_study:
                self.result("cohort").enter(None, {})
            paths.mistake.unlink(missing_ok=True)
            settings = self.settings.model_dump(mode="json", exclude_unset=True)
            write_json({"settings": settings, "files": self.files}, paths.frozen)
            yield

    def start_chain(self, animal: str, number: int) -> None:
        import_module("..steps", __name__).chain(self, animal, number)

    def run(self, kind: str, name: str = "", cores: int = 1) -> None:
        """Make a job's result. Until that is whole, the folder stays as it is."""
        module, function = KINDS[kind].step.split(".")
        step, key = getattr(import_module(f"..{module}", __name__), function), self.key(kind, name)

        def make(out: Path) -> None:
            step(Job(self, kind, name, cores, out))

        with staging(self.archive.folder) as out:
            if KINDS[kind].archived:
                self.archive.remembered(kind, name, key, make).copy_to(out)
            else:
                make(out)
            self.result(kind, name).install(out, key)
        if kind == "fit" and (saved := SavedFit.at(self.paths.fit(name))):
            self.archive.forget(saved)


@dataclass(frozen=True)
class Job:
    """What a step is given. It writes its files below `out`, as they are to lie in its folder."""

    study: Study
    kind: str
    name: str
    cores: int
    out: Path


def _file_hashes(settings: Settings) -> dict[str, dict[str, str]]:
    """Files count by content: one that is replaced by an older one is a change too."""
    data, subjects, signals = settings.data, settings.analysis.groups.table, settings.neural.signals
    return {
        "input": _hashes(data.table, input_files(data)),
        "subjects": _hashes(subjects, find_files(subjects) if subjects else []),
        "signals": _hashes(signals, find_files(signals) if signals else []),
    }


def _hashes(source: Path | str | None, files: list[Path]) -> dict[str, str]:
    """The checksums of the files behind a file, folder or glob, by what may name their animals."""
    hashes, top = {}, files and os.path.commonpath([path.absolute().parent for path in files])
    for path in files:
        alone = len(files) == 1 and path.name == Path(source or "").name
        name = f"{path.absolute().relative_to(str(top))} {'' if alone else session_names(path)}"
        try:
            hashes[name] = checksum(path)
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    return hashes
