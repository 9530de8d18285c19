"""The first steps: fetch and read the input, and put away the results that it outdates.

Snakemake imports the steps' modules, so each step imports its own libraries.
"""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError
from ..settings import Settings
from ..settings.load import load_settings
from ..store.migration import shelve_rows
from ..store.provenance import PROVENANCE, provenance
from ..store.roster import Member, Roster
from ..support.files import folder_name, write_json
from ..support.workers import logger, noted_warnings
from .study import Study

if TYPE_CHECKING:
    from ..data.animal import Animal


def download(study: Study) -> None:
    """Fetch IBL's trials, unless they are all there."""
    if study.outdated("download"):
        from ..data import ibl

        with study.making("download") as claims:
            claims.add(*study.paths.outputs("download"))
            ibl.download(study.settings, study.paths.download)


def cohort(study: Study) -> None:
    """Write each animal's trials, and last the roster, so that a killed job is done again."""
    from ..store.trials import write_trials

    paths, before = study.paths, study.roster
    roster, animals = _read_checked(study)
    study.planned = roster
    if not before.key:
        shelve_rows(paths, study.shelf, before, roster)
    _retire(study, before)
    for name, animal in zip(roster.fitted, animals, strict=True):
        write_trials(animal, paths.trials(name))
    for folder in (paths.root, paths.cohort, paths.work):  # none is ever taken for trial tables
        write_json(provenance(study.settings, roster.input_hash), folder / PROVENANCE)
    roster.write(paths.roster)
    for line in cautions(roster):
        logger.warning(line)


def cautions(roster: Roster) -> list[str]:
    """What to tell the user about the input."""
    unfitted = [f"{member.subject} is not fitted: {member.reason}" for member in roster.unfitted]
    return [f"Warning: {text}" for text in roster.warnings + unfitted]


def expected_roster(study: Study) -> Roster:
    """The roster that the cohort's job would write. This writes nothing, and simulates no mouse."""
    settings, saved = study.settings, study.roster
    if settings.data.source != "simulated":
        return _read_checked(study)[0]
    simulation = settings.data.simulation
    known = saved.fitted if saved.simulation == study.key("simulation") else {}
    size = simulation.sessions, simulation.sessions * simulation.trials
    mice = {name: known.get(name, Member(name, *size)) for name in _mice(settings)}
    roster = Roster(mice, simulated=True)
    _check_example(roster, settings)
    study.check_folder(roster)
    return roster


def _retire(study: Study, before: Roster) -> None:
    """Put fits of other trials or settings on the shelf, and remove all that rested on them."""
    now, changed = study.roster, set()
    for animal in before.fitted | now.fitted:
        if before.fitted.get(animal) != now.fitted.get(animal):
            changed.add(animal)
        if animal not in now.fitted:
            study.paths.trials(animal).unlink(missing_ok=True)
        if (saved := study.saved(animal)) and not study.has_draws(animal):
            changed.add(animal)
    if changed or before.unfitted != now.unfitted:
        for job in study.ledger.jobs():
            kind, _, name = job.partition("/")
            if name in changed if name else kind not in ("download", "planning"):
                study.ledger.withdraw(job)
    for animal in sorted(changed):
        if (saved := study.saved(animal)) and not study.has_draws(animal):
            place = study.shelf.keep(saved, animal)
            saved.remove()
            logger.info(f"{saved.subject}: the earlier fit is kept in {place.resolve()}.")


def _read_checked(study: Study) -> tuple[Roster, list["Animal"]]:
    """The roster, and its `fitted` animals. Refuses what would stop a later step."""
    from ..analysis.checks import check_analysis
    from ..data.check import input_warnings
    from ..model.cohort import simulate_mouse
    from ..posterior.excerpt import check_excerpts
    from ..store.trials import table_hash
    from ..validation.crossval import entrants

    settings, simulation = study.settings, ""
    unfitted: list[Member] = []
    if settings.data.source == "simulated":
        animals = [simulate_mouse(name, settings).animal for name in _mice(settings)]
        simulation = study.key("simulation")
    else:
        animals, unfitted = _read_tables(study)
    if not animals:
        reasons = [f"  {member.subject}: {member.reason}" for member in unfitted[:5]]
        raise InputError("\n".join(["No animal can be fitted.", *reasons]))
    fitted = {
        folder_name(each.subject): Member(
            each.subject, len(each.sessions), len(each.trials), table_hash(each), each.digest()
        )
        for each in animals
    }
    roster = Roster(fitted, unfitted, any(animal.simulated for animal in animals))

    _check_example(roster, settings)
    check_excerpts(animals, settings)
    for animal in animals:
        entrants(animal, settings)
    check_analysis(animals, roster.subjects, settings)
    if settings.neural.signals:
        from ..analysis.neural import read_signals

        signals = read_signals(settings.neural.signals, settings, roster.subjects)
        for animal in animals:
            signals.of(animal)
    study.check_folder(roster)
    noted = noted_warnings() + [text for each in animals for text in input_warnings(each, settings)]
    return replace(roster, warnings=noted, key=study.key("cohort"), simulation=simulation), animals


def _check_example(roster: Roster, settings: Settings) -> None:
    subjects, wanted = [each.subject for each in roster.fitted.values()], settings.figures.subject
    if wanted not in (None, *subjects):
        raise InputError(
            f"figures.subject: expected an animal that can be fitted, such as {subjects[0]!r}, "
            f"found {wanted!r}."
        )


def _mice(settings: Settings) -> list[str]:
    """The names of the simulated mice."""
    wanted, names = settings.data.subjects, settings.data.simulation.names
    if unknown := [subject for subject in wanted if subject not in names]:
        raise InputError(
            f"data.subjects: expected simulated mice ({names[0]} to {names[-1]}), found "
            f"{unknown[0]!r}. To fit your own animals, name their table in data.table."
        )
    return [name for name in names if not wanted or name in wanted]


def _read_tables(study: Study) -> tuple[list["Animal"], list[Member]]:
    from ..data.read import read_cohort

    settings, download = study.settings, study.paths.download
    source: Path | str | None = settings.data.table
    left_out = []
    if settings.data.source == "ibl":
        mice = json.loads((download / "manifest.json").read_bytes())["subjects"]
        left_out = [Member(m["subject"], reason=m["reason"]) for m in mice if not m["used"]]
        source = download / "trials.parquet"
        settings = load_settings(settings, {"data": {"subjects": []}})  # the download has chosen
    if source is None:
        raise InputError("data.source is `table`: expected its path in data.table, found none.")
    animals, failures = read_cohort(source, settings)
    failed = [Member(f.subject, f.sessions, f.trials, reason=f.reason) for f in failures]
    return animals, failed + left_out
