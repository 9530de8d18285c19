"""The first steps: fetch and read the input, and retire the results that are not current.

Snakemake imports this module, so each step imports its own libraries.
"""

from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError
from ..settings import Settings
from ..settings.load import load_settings
from ..store.kinds import KINDS
from ..store.layout import Layout
from ..store.older_formats import forget_bookkeeping, sampled_with
from ..store.provenance import PROVENANCE, provenance, read_json
from ..store.result import UNCHECKED, Result
from ..store.roster import Member, Roster
from ..support.files import folder_name, write_json
from ..support.workers import logger, noted_warnings
from .study import Job, Study

if TYPE_CHECKING:
    from ..data.animal import Animal


def download(job: Job) -> None:
    """Fetch IBL's trials. They arrive in the study's own folder, beside the cache."""
    if not find_spec("one"):
        raise InputError(
            "IBL's mice need the package ONE-api, which pip cannot install on an Intel Mac. "
            "Download them on another machine, and fit download/trials.parquet here."
        )
    from ..data import ibl

    result, files = job.study.result(job.kind), KINDS[job.kind].files
    result.check(files)
    result.set_aside_changed()
    result.enter(None, dict.fromkeys(files, UNCHECKED))
    ibl.download(job.study.settings, result.folder)
    result.copy_to(job.out)


def cohort(job: Job) -> None:
    """Write the roster and each animal's trials, and leave nothing stale in the folder."""
    from ..store.trials import write_trials

    roster, animals = _read_checked(job.study)
    _retire(job.study.again(roster))
    staged, record = Layout(job.out), provenance(job.study.settings, roster.input_hash)
    roster.write(staged.roster)
    for name, animal in zip(roster.fitted, animals, strict=True):
        write_trials(animal, staged.trials(name))
    for folder in ("", "cohort", "work"):  # so that none is ever taken for trial tables
        write_json(record, job.out / folder / PROVENANCE)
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


def _retire(study: Study) -> None:
    """Remove each stale result, having archived what took sampling."""
    stale, root = list(study.stale()), study.paths.root
    for name, result in stale:
        if result.kind == "fit":
            if (place := study.archive.keep(result.folder)) and not study.has_draws(name):
                logger.info(f"{name}: the earlier fit is kept in {place.resolve()}.")
        elif study.is_unlisted and (then := sampled_with(root, result.kind, name)):
            _archive_rows(study, name, result, then)
    for _, result in reversed(stale):
        result.remove()
    for animal in study.roster.fitted:
        if study.is_current("fit", animal) and (saved := study.saved(animal)):
            saved.restate(study.settings)
    if study.is_unlisted:
        study.result("cohort").enter(None, study.result("cohort").files)
        forget_bookkeeping(root)


def _archive_rows(study: Study, name: str, rows: Result, settings: Settings) -> None:
    """Keep an earlier release's validation under its key, if the animal's trials are the same."""
    then, now = (each.roster.fitted.get(name) for each in (study.again(), study))
    unchanged = then and now and then.digest == now.digest
    if then == now or (unchanged and not settings.validation.crossval.variants):
        moved = load_settings(settings, {"workflow": {"results": study.paths.root}})
        key = Study(moved, {}, study.roster).key(rows.kind, name)
        study.archive.remembered(rows.kind, name, key, rows.copy_to)


def _read_checked(study: Study) -> tuple[Roster, list["Animal"]]:
    """The roster, and its `fitted` animals. Refuses what would stop a later step."""
    from ..analysis.checks import check_analysis
    from ..data.checks import input_warnings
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
    return replace(roster, warnings=noted, simulation=simulation), animals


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

    settings, download = study.settings, study.paths.folder("download")
    source: Path | str | None = settings.data.table
    left_out = []
    if settings.data.source == "ibl":
        mice = read_json(download / "manifest.json")["subjects"]
        left_out = [Member(m["subject"], reason=m["reason"]) for m in mice if not m["used"]]
        source = download / "trials.parquet"
        settings = load_settings(settings, {"data": {"subjects": []}})  # the download has chosen
    if source is None:
        raise InputError("data.source is `table`: expected its path in data.table, found none.")
    animals, failures = read_cohort(source, settings)
    failed = [Member(f.subject, f.sessions, f.trials, reason=f.reason) for f in failures]
    return animals, failed + left_out
