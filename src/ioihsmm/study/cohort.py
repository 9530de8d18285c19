"""The first steps: read the input, split it by animal, and clear away what it makes stale."""

import logging
import shutil
import sys
from pathlib import Path

from ..results.provenance import PROVENANCE, provenance, read_provenance
from ..results.trials import write_trials
from ..support.files import write_json
from .layout import PARTS
from .parts import withdraw
from .roster import Roster
from .source import read_input
from .study import Study


def download(study: Study) -> None:
    """Fetch IBL's trials."""
    from ..data import ibl

    logger = logging.getLogger("ioihsmm")
    logger.setLevel(logging.INFO)
    logger.addHandler(logging.StreamHandler())
    ibl.download(study.settings, study.paths.download)


def cohort(study: Study) -> None:
    """Write each animal's trials and the roster, touching only the files that change."""
    paths, before = study.paths, study.roster
    roster, animals = read_input(study)
    for stamp in paths.cohort.glob(paths.cohort_stamp("*").name):
        stamp.unlink()
    if roster != before:
        # The roster comes last, so that a run that is killed here clears up again.
        study.foreseen = roster
        _retire(study, before)
        roster.write(paths.roster)
    for name, animal in zip(roster.fitted, animals, strict=True):
        if not paths.trials(name).exists():
            write_trials(animal, paths.trials(name))
    for folder in (paths.root, paths.cohort, paths.work):  # none is ever taken for trial tables
        write_json(provenance(study.settings, roster.input_hash), folder / PROVENANCE)

    for warning in roster.warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    for member in roster.unfitted:
        print(f"Warning: {member.subject} is not fitted: {member.reason}", file=sys.stderr)


def _retire(study: Study, before: Roster) -> None:
    """Remove the results of other trials or settings. Fits are costly, so they are moved aside."""
    paths, now = study.paths, study.roster
    paths.report.unlink(missing_ok=True)
    for part in PARTS.keys() - {"planning"}:
        withdraw(paths, part)

    for animal in before.fitted | now.fitted:
        same_table = animal in now.fitted and before.has(animal, now.fitted[animal])
        if not same_table:
            paths.trials(animal).unlink(missing_ok=True)
            _remove(paths.scratch(animal))
        if not same_table or before.fit_key != now.fit_key:
            _remove(paths.checks(animal))
            _remove(paths.export(animal))
        record = read_provenance(paths.fit(animal))
        if record and not study.is_current(animal, record):
            aside = paths.superseded(animal)
            _remove(aside)
            aside.parent.mkdir(parents=True, exist_ok=True)
            paths.fit(animal).rename(aside)
            print(f"{record['subject']}'s earlier fit is now in {aside}.", file=sys.stderr)


def _remove(folder: Path) -> None:
    if folder.is_dir():
        shutil.rmtree(folder)
