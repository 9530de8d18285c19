"""From a trial table to animals that are ready to be fitted, or to a question about it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, TypeAlias

import pandas as pd
from natsort import natsorted
from numpy.typing import NDArray

from ..errors import InputError
from ..settings import Settings
from ..settings.regressors import RegressorSettings
from ..support.files import folder_name
from ..support.wording import counted, listed
from .animal import Animal
from .checks import Rows, examine, warn_of_copies
from .formats import by_position, read_cells, read_files
from .layout import Table, read_table, wanted_names
from .layout.columns import Layout, is_native
from .questions import Doubt, ask
from .regressors import build_animal, has_value, level_key, levels, references
from .regressors.design import build_like
from .report import outcome
from .sessions import arrange
from .sources import is_one_file

Source: TypeAlias = Path | str | pd.DataFrame


@dataclass(frozen=True)
class Unfittable:
    """An animal whose rows are sound, but hold nothing to fit."""

    subject: str
    sessions: int
    trials: int
    reason: str


class Reading(NamedTuple):
    """A table's animals in the natural order of their names, and each file's columns."""

    animals: list[Animal]
    unfittable: list[Unfittable]
    layouts: list[Layout]

    def refuse_unfittable(self) -> None:
        if self.unfittable:
            trials = counted(sum(each.trials for each in self.unfittable), "trial")
            raise InputError(
                f"Cannot fit {listed([each.subject for each in self.unfittable])}: "
                f"{self.unfittable[0].reason} (of {trials})."
                + (" To fit the others, list them in data.subjects." if self.animals else "")
            )


def read(source: Source, settings: Settings) -> Reading:
    """What a file, a folder, a glob or a DataFrame holds.

    Raises:
        InputError: For a fault in the table; as a `Question`, if it can be read in several ways.
    """
    try:
        return _read(source, settings)
    except Doubt as doubt:
        path = None if isinstance(source, pd.DataFrame) else str(source)
        raise ask(doubt, settings, lambda s: outcome(_read(source, s).animals), path) from None


def read_animals(source: Source, settings: Settings) -> list[Animal]:
    """The animals alone. One that cannot be fitted is an error."""
    reading = read(source, settings)
    reading.refuse_unfittable()
    return reading.animals


def read_cohort(source: Source, settings: Settings) -> tuple[list[Animal], list[Unfittable]]:
    """The animals, and apart from them those that cannot be fitted."""
    return read(source, settings)[:2]


def read_like(
    source: Source, like: Animal, settings: Settings, need_choice: bool = True
) -> tuple[Animal, NDArray]:
    """New trials with the regressors of a fitted animal, and the row that each trial came from.

    A table of several animals must have this one. A DataFrame's rows are counted from 0. Unless
    `need_choice`, the table may lack choices and rewards.
    """
    source = by_position(source) if isinstance(source, pd.DataFrame) else source
    data = settings.data.model_copy(update={"subjects": ()})
    settings = settings.model_copy(update={"data": data})
    table = _table(source, settings, need_choice)
    if len(subjects := table.rows["subject"].unique()) > 1:
        if not (own := table.rows["subject"] == like.subject).any():
            raise InputError(
                f"Expected the trials of {like.subject!r}, or of one animal, found those of "
                f"{listed(subjects)}."
            )
        rows, origins = (each[own].reset_index(drop=True) for each in (table.rows, table.origins))
        table = replace(table, rows=rows, origins=origins)
    table, orders = arrange(table, data)
    (sessions,) = orders.values()
    trials = examine(Rows(like.subject, table.rows, sessions, table, settings))
    animal = build_like(like, trials, settings.regressors)
    return animal, table.origins["row"].to_numpy()[trials.index]


def _table(source: Source, settings: Settings, need_choice: bool = True) -> Table:
    data, wanted = settings.data, wanted_names(settings)
    if isinstance(source, pd.DataFrame):
        return read_table([read_cells(source, wanted, data)], [], True, settings, need_choice)
    if not isinstance(source, Path | str):
        raise InputError(f"Expected trials as a path or DataFrame, found {type(source).__name__}.")
    files = read_files(source, wanted, data)
    return read_table([*files.values()], [*files], is_one_file(source), settings, need_choice)


def _read(source: Source, settings: Settings) -> Reading:
    table, orders = arrange(_table(source, settings), settings.data)
    _check_folders(natsorted(orders))
    animals, unfittable = [], []
    for subject, own in natsorted(table.rows.groupby("subject"), key=lambda group: group[0]):
        trials = examine(rows := Rows(subject, own, orders[subject], table, settings))
        if trials["choice"].any():
            animal = build_animal(subject, trials, settings.regressors)
            animals.append(replace(animal, in_ibl_columns=is_native(rows.layout)))
        else:
            reason = "no trial has a response"
            unfittable.append(Unfittable(subject, len(orders[subject]), len(trials), reason))
    _check_references(animals, settings.regressors)
    warn_of_copies(animals)
    return Reading(animals, unfittable, table.layouts)


def _check_references(animals: list[Animal], settings: RegressorSettings) -> None:
    """A condition's weights must mean the same in every animal."""
    found = pd.DataFrame([references(animal.trials, settings) for animal in animals])
    for name, column in found.items():
        values = list(dict.fromkeys(column.dropna()))
        if len(set(map(level_key, values))) > 1:
            raise Doubt(
                f"The animals differ in their values of the regressor {name!r}, which would be "
                f"compared with {listed(values)} by turns.",
                [{"reference": {**settings.reference, name: value}} for value in values],
                "regressors",
            )
        if not any(has_value(animal.trials[name], values[:1]).any() for animal in animals):
            raise InputError(
                f"regressors.reference: expected a value of {name!r} "
                f"({listed(levels(animals[0].trials[name]))}), found {values[0]!r}."
            )


def _check_folders(subjects: list[str]) -> None:
    owners: dict[str, str] = {}
    for subject in subjects:
        if (owner := owners.setdefault(folder_name(subject).casefold(), subject)) != subject:
            raise InputError(
                f"The subjects {owner!r} and {subject!r} would share one folder of results, as "
                "macOS and Windows ignore letter case. If they are one animal, write them alike; "
                "if two, rename one."
            )
