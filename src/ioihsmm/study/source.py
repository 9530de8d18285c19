"""The animals of a study, from whichever source, checked against all that later steps need."""

import json
from dataclasses import replace
from pathlib import Path

import pandas as pd

from .. import __version__
from ..analysis.subjects import read_subjects
from ..data.animal import Animal
from ..data.check import input_warnings
from ..data.read import read_cohort
from ..errors import InputError
from ..model.cohort import simulate_mouse
from ..posterior.excerpt import check_excerpts
from ..settings import Settings
from ..settings.load import load_settings
from ..support.files import folder_name
from .notes import noted_warnings
from .roster import Member, Roster, fingerprint
from .study import FIT, Study


def read_input(study: Study) -> tuple[Roster, list[Animal]]:
    """The roster, and its `fitted` animals. Refuses what would stop a later step."""
    with noted_warnings() as noted:
        roster, animals = _read_checked(study)
    noted += [text for animal in animals for text in input_warnings(animal, study.settings)]
    return replace(roster, warnings=noted), animals


def _read_checked(study: Study) -> tuple[Roster, list[Animal]]:
    settings = study.settings
    if settings.data.source == "simulated":
        animals = [simulate_mouse(name, settings).animal for name in _mice(settings)]
        unfitted: list[Member] = []
    else:
        animals, unfitted = _read_tables(study)
    if not animals:
        reasons = [f"  {member.subject}: {member.reason}" for member in unfitted[:5]]
        raise InputError("\n".join(["No animal can be fitted.", *reasons]))

    fitted = {folder_name(animal.subject): _member(animal, settings) for animal in animals}
    simulated = any(animal.simulated for animal in animals)
    roster = Roster(fitted, unfitted, simulated, fingerprint(study.pick(*FIT)))

    _check_example(roster, settings)
    check_excerpts(animals, settings)
    read_subjects(settings.analysis.groups.table, settings.analysis.groups, roster.subjects)
    if settings.neural.signals:
        from ..analysis.neural import read_signals

        signals = read_signals(settings.neural.signals, settings, roster.subjects)
        for animal in animals:
            signals.of(animal)
    return roster, animals


def expected_roster(study: Study) -> Roster:
    """The roster that a dry run plans with. It writes nothing, and simulates no mouse."""
    if study.settings.data.source != "simulated":
        return read_input(study)[0]
    roster = Roster(_mice(study.settings), simulated=True)
    _check_example(roster, study.settings)
    return roster


def _check_example(roster: Roster, settings: Settings) -> None:
    subjects, wanted = [each.subject for each in roster.fitted.values()], settings.figures.subject
    if wanted not in (None, *subjects):
        raise InputError(
            f"figures.subject: expected an animal that can be fitted, such as {subjects[0]!r}, "
            f"found {wanted!r}."
        )


def _mice(settings: Settings) -> dict[str, Member]:
    """The simulated mice, at their expected size."""
    wanted, simulation = settings.data.subjects, settings.data.simulation
    names = simulation.names
    if unknown := [subject for subject in wanted if subject not in names]:
        raise InputError(
            f"data.subjects: expected simulated mice ({names[0]} to {names[-1]}), found "
            f"{unknown[0]!r}. To fit your own animals, name their table in data.table."
        )
    content = fingerprint([__version__, settings.seed, simulation.model_dump(exclude={"animals"})])
    size = simulation.sessions, simulation.sessions * simulation.trials
    return {name: Member(name, *size, content) for name in names if not wanted or name in wanted}


def _read_tables(study: Study) -> tuple[list[Animal], list[Member]]:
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


def _member(animal: Animal, settings: Settings) -> Member:
    if settings.data.source == "simulated":
        member = _mice(settings)[animal.subject]
    else:
        rows = pd.util.hash_pandas_object(animal.trials, index=False).tolist()
        member = Member(animal.subject, content=fingerprint([list(animal.trials), rows]))
    return replace(
        member,
        sessions=len(animal.sessions),
        trials=len(animal.trials),
        digest=animal.digest(),
    )
