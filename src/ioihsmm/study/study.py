"""What the rules and their steps know of a run. Snakemake imports this, so it stays light."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from ..data.sources import find_files, input_files, session_names
from ..errors import InputError
from ..settings import Settings
from ..settings.load import load_settings
from ..store.folder import claimed, refuse_foreign
from ..store.identity import DEPENDS, key
from ..store.layout import PARTS, Layout
from ..store.ledger import Claims, Ledger
from ..store.migration import is_study, study_record
from ..store.provenance import PROVENANCE, provenance
from ..store.roster import Roster
from ..store.saved_fit import SavedFit, check_replaceable
from ..store.shelf import Shelf
from ..support.files import folder_name, read_table, write_json, write_table, write_text
from ..support.workers import noted_warnings

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

BUNDLE = Path(__file__).parent / "bundle"
"""The Snakefile, `workflow/`, `config/` and `profiles/`, in a checkout and in a wheel alike."""
Tables = Mapping[str, "pd.DataFrame"]
Figures = Iterable[tuple[str, "Figure", str]]


class Study:
    """The settings in force, the animals, and the results that they call for.

    A job is a `kind` of `identity.DEPENDS` and, unless it concerns the whole study, the `name` of
    an animal's folder or of a simulated case.
    """

    def __init__(self, settings: Settings, files: dict[str, Any] | None = None) -> None:
        self.settings = settings
        self.files = _file_hashes(settings) if files is None else files
        self.paths = Layout(settings.workflow.results.expanduser())
        self.shelf, self.ledger = Shelf(self.paths.work), Ledger(self.paths)
        self.planned: Roster | None = None
        """A roster that is not on disk yet, as in a dry run."""
        self._keys: dict[str, str] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Study, (self.settings, self.files)

    @classmethod
    def running(cls, results: Path | str) -> Self:
        """The study of the run that holds this folder, whatever has been edited since it began."""
        frozen = json.loads(Layout(Path(results).expanduser()).frozen.read_bytes())
        return cls(load_settings(frozen["settings"]), frozen["files"])

    @property
    def roster(self) -> Roster:
        """The animals as last read, or as `planned`. The cohort's job may replace the file."""
        return self.planned or _read_roster(self.paths.roster, _version(self.paths.roster))

    @property
    def example(self) -> str:
        """The animal of figures 1 and 2."""
        subject = self.settings.figures.subject
        return next(iter(self.roster.fitted)) if subject is None else folder_name(subject)

    @cached_property
    def parts(self) -> list[str]:
        """The `PARTS` that this run makes and reports."""
        asked = {"figures", "population", "predictive", *self.settings.workflow.analyses}
        if self.settings.neural.signals:
            asked.add("neural")
        return [part for part in PARTS if part in asked]

    # What is current

    def saved(self, animal: str) -> SavedFit | None:
        folder = self.paths.fit(animal)
        versions = (_version(folder / name) for name in (PROVENANCE, "diagnostics.json"))
        return _read_fit(folder, *versions)

    def key(self, kind: str, name: str | None = None) -> str:
        """The key that a job's result has if it is current.

        It rests only on fits that the job waits for, as the others may come before it or after.
        """
        if kind == "figures":
            name = self.example
        elif kind == "recover_replay" and not self.settings.validation.recovery.replay:
            return ""
        inputs = [self._input(source, name) for source in DEPENDS[kind].inputs]
        asked = json.dumps([kind, inputs])
        if asked not in self._keys:
            self._keys[asked] = key(kind, self.settings, *inputs)
        return self._keys[asked]

    def _input(self, source: str, name: str | None) -> Any:
        if source in self.files:
            return self.files[source]
        roster = self.roster
        if source == "roster":
            return [roster.subjects, [member.reason for member in roster.unfitted]]
        if source in DEPENDS:
            return self.key(source, name)
        if name is None:
            return [self._input(source, animal) for animal in roster.fitted]
        if source == "run":
            return (saved := self.saved(name)) and saved.run
        member = roster.fitted.get(name)
        return member and {"trials": member.digest, "table": member.content}[source]

    def has_draws(self, animal: str) -> bool:
        """Whether the animal's folder holds the draws that the study asks for."""
        saved, member = self.saved(animal), self.roster.fitted.get(animal)
        return bool(saved and member and saved.answers(str(member.digest), self.settings))

    def outdated(self, kind: str, name: str | None = None) -> bool:
        """Whether a job's result is missing, damaged, or of other trials or settings."""
        if kind == "cohort":
            try:
                self.check_folder(self.roster)
            except InputError:  # the job will say so
                return True
            read = all(self.paths.trials(animal).exists() for animal in self.roster.fitted)
            return not read or self.roster.key != self.key("cohort")
        if kind == "fit":
            saved = self.saved(str(name))
            same = saved and saved.whole and saved.record.get("key") == self.key("fit", name)
            return not (same and self.has_draws(str(name)))
        if not self.ledger.is_current(_job(kind, name), self.key(kind, name)):
            return True
        if kind == "download":
            try:
                return bool(json.loads(self.paths.outputs(kind)[1].read_bytes()).get("retry"))
            except ValueError:
                return True
        return False

    # Who may write

    def check_folder(self, roster: Roster | None = None) -> None:
        """Refuse a folder in which the study would replace another, or files of the user's."""
        paths, record = self.paths, study_record(self.paths)
        if not is_study(paths):
            logs = [paths.log(kind) for kind in (*DEPENDS, "snakemake")]
            logs += [paths.root / "logs" / name for name in (*DEPENDS, "chain")]
            records = [folder / PROVENANCE for folder in (paths.root, paths.cohort, paths.work)]
            work = [paths.frozen, paths.mistake, paths.rows(""), paths.case(""), self.shelf.cache]
            cohort = [paths.roster, paths.cohort / "trials"]
            refuse_foreign([*records, *cohort, *work, *logs], "the study")
        elif record and self.settings.data.source == "simulated":
            data = record["settings"]["data"]
            if data["source"] != "simulated":
                origin = data["table"] if data["source"] == "table" else "IBL's mice"
                raise InputError(
                    f"{paths.root} holds the study of {origin}, and no table is given, so it would "
                    "be replaced by the simulated demonstration. Name the table or the "
                    "configuration again, or choose another folder."
                )

        declared = {kind: paths.outputs(kind) for kind in (*PARTS, "report")}
        if self.settings.data.source == "ibl":
            declared["download"] = paths.outputs("download")
        for animal, member in (roster or Roster()).fitted.items():
            check_replaceable(paths.fit(animal), member.subject, self.settings)
            declared[_job("describe", animal)] = paths.outputs("checks", animal)
            declared[_job("export", animal)] = paths.outputs("export", animal)
        for job, files in declared.items():
            ours = self.ledger.files(job)
            refuse_foreign((path for path in files if path not in ours), "the study")

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Hold the folder for this run, and mark it as a study's."""
        paths = self.paths
        self.check_folder()
        with claimed(paths.root):
            self.ledger.open()
            if study_record(paths) is None:
                write_json(provenance(self.settings, ""), paths.root / PROVENANCE)
            paths.mistake.unlink(missing_ok=True)
            settings = self.settings.model_dump(mode="json", exclude_unset=True)
            write_json({"settings": settings, "files": self.files}, paths.frozen)
            yield

    # Writing

    def making(self, kind: str, name: str | None = None) -> AbstractContextManager[Claims]:
        """Claim each of a job's files in this block, and write it. The job is then current."""
        return self.ledger.writing(_job(kind, name), self.key(kind, name))

    def publish(self, part: str, tables: Tables, figures: Figures = ()) -> None:
        """The result of one of `PARTS`: tables by name, and each (name, figure, caption)."""
        with self.making(part) as claims:
            self.write_part(claims, part, tables, figures)

    def write_part(self, claims: Claims, part: str, tables: Tables, figures: Figures) -> None:
        """Last comes the record that lists the tables and figures, for the report."""
        from ..plots.style import save_figure

        paths, drawn = self.paths, []
        claims.add(paths.record(part), *(paths.table(part, name) for name in tables))
        for name, table in tables.items():
            write_table(table, paths.table(part, name))
        for name, figure, caption in figures:
            claims.add(*(paths.figure(name, suffix) for suffix in (".png", ".pdf", ".txt")))
            save_figure(figure, paths.figure(name))
            write_text(caption, paths.figure(name, ".txt"))
            drawn.append(name)
        record = provenance(self.settings, "" if part == "planning" else self.roster.input_hash)
        listed = {"tables": list(tables), "figures": drawn, "warnings": noted_warnings()}
        write_json(record | listed, paths.record(part))

    def contents(self, part: str) -> dict[str, list[str]]:
        """The names of the `tables` and `figures` that a part has now, and its `warnings`."""
        path = self.paths.record(part)
        record = json.loads(path.read_bytes()) if path.exists() else {}
        return {kind: record.get(kind, []) for kind in ("tables", "figures", "warnings")}

    def sampled(self, kind: str, name: str, make: Callable[[], Tables]) -> Path:
        """A folder with the tables of `make`, which is called only if none has this job's key."""

        def write(folder: Path) -> None:
            for stem, table in make().items():
                write_table(table, folder / f"{stem}.csv")

        return self.shelf.remembered(kind, name, self.key(kind, name), write)

    def hand_on(self, kind: str, name: str, folder: Path, make: Callable[[], Tables]) -> None:
        """A whole job: put the `sampled` tables into a `folder` of `work/`, for `gather`."""
        folder.mkdir(parents=True, exist_ok=True)
        files = [shutil.copy(path, folder) for path in self.sampled(kind, name, make).iterdir()]
        self.ledger.enter(_job(kind, name), self.key(kind, name), list(map(Path, files)))


def gather(files: Iterable[Path]) -> "pd.DataFrame":
    """The rows of several tables, in order."""
    import pandas as pd

    return pd.concat(map(read_table, files), ignore_index=True)


def _job(kind: str, name: str | None) -> str:
    return kind if name is None else f"{kind}/{name}"


def _version(path: Path) -> tuple[int, int, int] | None:
    """Changes whenever the file does."""
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return status.st_ino, status.st_ctime_ns, status.st_size


@lru_cache(maxsize=1)
def _read_roster(path: Path, version: object) -> Roster:
    return Roster.read(path)


@lru_cache(maxsize=1024)
def _read_fit(folder: Path, *versions: object) -> SavedFit | None:
    return SavedFit.at(folder)


def _file_hashes(settings: Settings) -> dict[str, dict[str, str]]:
    """Files count by content: one that is replaced by an older one is a change too."""
    data, subjects, signals = settings.data, settings.analysis.groups.table, settings.neural.signals
    return {
        "input": _hashes(data.table, input_files(data)),
        "subjects": _hashes(subjects, find_files(subjects) if subjects else []),
        "signals": _hashes(signals, find_files(signals) if signals else []),
    }


def _hashes(source: Path | str | None, files: list[Path]) -> dict[str, str]:
    """The SHA-256 of the files behind a file, folder or glob, by what may name their animals."""
    hashes, top = {}, files and os.path.commonpath([path.absolute().parent for path in files])
    for path in files:
        alone = len(files) == 1 and path.name == Path(source or "").name
        name = f"{path.absolute().relative_to(str(top))} {'' if alone else session_names(path)}"
        try:
            with path.open("rb") as file:
                hashes[name] = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    return hashes
