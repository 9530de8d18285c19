"""The first steps: read the input, split it by animal, and clear away what it makes stale."""

import json
import shutil
from pathlib import Path

import pandas as pd

from ..analysis.subjects import read_subjects
from ..data.animal import Animal
from ..data.check import input_warnings
from ..data.read import read_cohort
from ..data.store import write_trials
from ..errors import InputError
from ..files import folder_name, write_json
from ..model.cohort import simulate_mouse
from ..posterior.provenance import provenance
from ..settings import Settings
from ..settings.load import load_settings
from .layout import PARTS, RECORD, Layout
from .roster import Member, Roster, fingerprint
from .study import FIT, Study


def download(study: Study) -> None:
    """Fetch IBL's trials."""
    from ..data import ibl

    ibl.download(study.settings, study.paths.download)


def cohort(study: Study) -> None:
    """Write each animal's trials and the roster, touching only the files that change."""
    animals, unfitted = read_input(study)
    paths, before = study.paths, study.roster
    by_folder = {folder_name(animal.subject): animal for animal in animals}
    roster = Roster(
        fitted={name: _member(animal, study.settings) for name, animal in by_folder.items()},
        unfitted=unfitted,
        simulated=any(animal.simulated for animal in animals),
        fit_key=fingerprint(study.pick(*FIT)),
    )
    for stamp in paths.cohort.glob(paths.cohort_stamp("*").name):
        stamp.unlink()
    if roster != before:
        _retire(paths, before, roster)
        roster.write(paths.roster)
    for name, animal in by_folder.items():
        if not paths.trials(name).exists():
            write_trials(animal, paths.trials(name))
    write_json(provenance(study.settings, roster.input_hash), paths.cohort / RECORD)


def read_input(study: Study) -> tuple[list[Animal], list[Member]]:
    """The animals that can be fitted, and the others. Refuses what would stop a later step."""
    settings = study.settings
    animals, unfitted = _read_source(settings, study.paths)
    if not animals:
        reasons = [f"  {member.subject}: {member.reason}" for member in unfitted[:5]]
        raise InputError("\n".join(["No animal can be fitted.", *reasons]))
    subjects = [each.subject for each in (*animals, *unfitted)]
    read_subjects(settings.analysis.groups.table, settings.analysis.groups, subjects)
    _check_example(animals, settings)
    return animals, unfitted


def _read_source(settings: Settings, paths: Layout) -> tuple[list[Animal], list[Member]]:
    data = settings.data
    if data.source == "simulated":
        names = data.simulation.names
        if unknown := [subject for subject in data.subjects if subject not in names]:
            raise InputError(
                f"data.subjects: expected simulated mice ({names[0]} to {names[-1]}), found "
                f"{unknown[0]!r}. To fit your own animals, name their table in data.table."
            )
        chosen = [name for name in names if not data.subjects or name in data.subjects]
        return [simulate_mouse(name, settings).animal for name in chosen], []

    left_out = []
    source: Path | str | None = data.table
    if data.source == "ibl":
        mice = json.loads((paths.download / "manifest.json").read_bytes())["subjects"]
        left_out = [Member(m["subject"], reason=m["reason"]) for m in mice if not m["used"]]
        source = paths.download / "trials.parquet"
        settings = load_settings(settings, {"data": {"subjects": []}})  # the download has chosen
    if source is None:
        raise InputError("data.source is `table`: expected its path in data.table, found none.")
    animals, failures = read_cohort(source, settings)
    failed = [Member(f.subject, f.sessions, f.trials, reason=f.reason) for f in failures]
    return animals, failed + left_out


def _check_example(animals: list[Animal], settings: Settings) -> None:
    subjects, wanted = [animal.subject for animal in animals], settings.figures.subject
    if wanted is not None and wanted not in subjects:
        raise InputError(
            f"figures.subject: expected an animal that can be fitted, such as {subjects[0]!r}, "
            f"found {wanted!r}."
        )


def _member(animal: Animal, settings: Settings) -> Member:
    rows = pd.util.hash_pandas_object(animal.trials, index=False).tolist()
    return Member(
        animal.subject,
        sessions=len(animal.sessions),
        trials=len(animal.trials),
        content=fingerprint([animal.subject, animal.simulated, list(animal.trials), rows]),
        warnings=input_warnings(animal, settings),
    )


def _retire(paths: Layout, before: Roster, now: Roster) -> None:
    """Remove the results of other trials or settings. Fits are costly, so they are moved aside."""
    for part in PARTS.keys() - {"planning"}:
        for path in paths.products(part):
            path.unlink(missing_ok=True)
    paths.report.unlink(missing_ok=True)
    _remove(paths.converged)

    for animal in before.fitted | now.fitted:
        old, new = before.fitted.get(animal), now.fitted.get(animal)
        same_trials = old and new and old.content == new.content
        if same_trials and before.fit_key == now.fit_key:
            continue
        if not same_trials:
            paths.trials(animal).unlink(missing_ok=True)
            _remove(paths.scratch(animal))
        _remove(paths.checks(animal))
        _remove(paths.export(animal))
        if (paths.fit(animal) / RECORD).exists():
            aside = paths.work / "superseded" / animal
            _remove(aside)
            aside.parent.mkdir(parents=True, exist_ok=True)
            paths.fit(animal).rename(aside)


def _remove(folder: Path) -> None:
    if folder.is_dir():
        shutil.rmtree(folder)
