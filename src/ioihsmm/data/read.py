"""From a trial table to animals that are ready to be fitted."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from natsort import natsorted
from numpy.typing import NDArray

from ..errors import InputError
from ..settings import Settings
from ..settings.regressors import RegressorSettings
from ..support.files import folder_name
from ..support.wording import counted, listed
from .animal import Animal
from .cells import by_position
from .conditions import has_value, level_key, levels
from .layout import is_native
from .limits import MAX_ANIMAL_TRIALS, MAX_SESSION_TRIALS, MAX_SESSIONS, check_count
from .notes import warn
from .regressors import build_animal, build_like, references
from .sessions import session_order
from .table import Source, Table, read_rows
from .unused import check_dates


@dataclass(frozen=True)
class Unfittable:
    """An animal whose rows are sound, but hold nothing to fit."""

    subject: str
    sessions: int
    trials: int
    reason: str


def read_animals(source: Source, settings: Settings) -> list[Animal]:
    """The animals of a file, a folder, a glob or a DataFrame, in the natural order of their names.

    Raises:
        InputError: For any fault in the table, and for an animal that cannot be fitted.
    """
    animals, unfittable = read_cohort(source, settings)
    refuse_unfittable(unfittable, others=bool(animals))
    return animals


def refuse_unfittable(unfittable: list[Unfittable], others: bool) -> None:
    """Raise an error if there are any. `others` is whether the table has sound animals too."""
    if unfittable:
        trials = counted(sum(each.trials for each in unfittable), "trial")
        raise InputError(
            f"Cannot fit {listed([each.subject for each in unfittable])}: {unfittable[0].reason} "
            f"(of {trials})."
            + (" To fit the others, list them in data.subjects." if others else "")
        )


def read_cohort(source: Source, settings: Settings) -> tuple[list[Animal], list[Unfittable]]:
    """Like `read_animals`, but an animal that cannot be fitted is returned apart."""
    return split_table(read_rows(source, settings), settings)


def read_like(
    source: Source, like: Animal, settings: Settings, need_choice: bool = True
) -> tuple[Animal, NDArray]:
    """New trials with the regressors of a fitted animal, and the row that each trial came from.

    A table of several animals must have this one. A DataFrame's rows are counted from 0. Unless
    `need_choice`, the table may lack choices and rewards.
    """
    if isinstance(source, pd.DataFrame):
        source = by_position(source)
    data = settings.data.model_copy(update={"subjects": ()})
    table = read_rows(source, settings.model_copy(update={"data": data}), need_choice)
    rows, subjects = table.rows, table.rows["subject"].unique().tolist()
    if len(subjects) > 1:
        if like.subject not in subjects:
            raise InputError(
                f"Expected the trials of {like.subject!r}, or of one animal, found those of "
                f"{listed(subjects)}."
            )
        rows = rows[rows["subject"] == like.subject]
    _check_limits(like.subject, rows)
    orders = session_order({like.subject: rows["session"].unique().tolist()}, data)
    trials = _in_order(like.subject, rows, orders[like.subject], table)
    animal = build_like(like, trials, settings.regressors)
    return animal, table.origins["row"].to_numpy()[trials.index]


def split_table(table: Table, settings: Settings) -> tuple[list[Animal], list[Unfittable]]:
    """The table's animals, each with its trials in order."""
    subjects = dict(natsorted(table.rows.groupby("subject"), key=lambda group: group[0]))
    _check_folders(list(subjects))
    for subject, rows in subjects.items():
        _check_limits(subject, rows)
    orders = session_order(
        {subject: rows["session"].unique().tolist() for subject, rows in subjects.items()},
        settings.data,
    )
    animals, unfittable = [], []
    for subject, rows in subjects.items():
        trials = _in_order(subject, rows, orders[subject], table)
        if settings.data.session_order == "natural":
            check_dates(subject, trials, settings.data)
        if trials["choice"].any():
            animal = build_animal(subject, trials, settings.regressors)
            layout = table.layouts[table.origins["file"].iloc[trials.index[0]]]
            animals.append(replace(animal, in_ibl_columns=is_native(layout)))
        else:
            reason = "no trial has a response"
            unfittable.append(Unfittable(subject, len(orders[subject]), len(trials), reason))
    _check_references(animals, settings.regressors)
    return animals, unfittable


def _check_references(animals: list[Animal], settings: RegressorSettings) -> None:
    """A condition's weights must mean the same in every animal."""
    found = pd.DataFrame([references(animal.trials, settings) for animal in animals])
    for name, column in found.items():
        values = column.dropna().tolist()
        if len(set(map(level_key, values))) > 1:
            raise InputError(
                f"The animals differ in their values of the regressor {name!r}, which would be "
                f"compared with {listed(dict.fromkeys(values))} by turns. Name the control:\n"
                f"  regressors:\n    reference: {{{name}: {values[0]!r}}}"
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


def _check_limits(subject: str, rows: pd.DataFrame) -> None:
    sizes = rows["session"].value_counts()
    check_count(subject, len(rows), "trials", MAX_ANIMAL_TRIALS)
    check_count(subject, len(sizes), "sessions", MAX_SESSIONS)
    longest = f"trials in the session {sizes.index[0]!r}"
    check_count(subject, sizes.iloc[0], longest, MAX_SESSION_TRIALS)


def _in_order(subject: str, rows: pd.DataFrame, sessions: list[str], table: Table) -> pd.DataFrame:
    """One subject's rows by session and trial. Their index is their position in the table."""
    session = pd.Index(sessions).get_indexer(rows["session"])
    trial = rows["trial"].to_numpy()
    if (unnumbered := np.isnan(trial)).any():
        _check_row_order(subject, rows, session, unnumbered, table)
        skipped = table.origins["skipped"].to_numpy()[rows.index]
        trial = np.where(unnumbered, rows.groupby(session).cumcount() + 1 + skipped, trial)
    order = np.lexsort((trial, session))
    rows = rows.assign(trial=trial.astype(np.int64)).iloc[order]
    twice = (np.diff(session[order]) == 0) & (np.diff(trial[order]) == 0)
    if twice.any():
        first = int(twice.argmax())
        raise InputError(
            f"{subject}, session {rows['session'].iloc[first]!r}: expected each trial once, found "
            f"trial {rows['trial'].iloc[first]} twice, in {table.place(rows.index[first])} and in "
            f"{table.place(rows.index[first + 1])} ({twice.sum():,} repeated in all).\n"
            "Remove the copy or, if these are different animals or sessions, name them apart."
        )
    return rows


def _check_row_order(
    subject: str, rows: pd.DataFrame, session: np.ndarray, unnumbered: np.ndarray, table: Table
) -> None:
    """Without trial numbers, a session's rows must say their order themselves."""
    files = pd.Series(table.origins["file"].to_numpy()[rows.index])
    first_file = files.groupby(session).transform("first")
    if (split := (files != first_file) & np.isin(session, session[unnumbered])).any():
        row = int(split.argmax())
        raise InputError(
            f"{subject}, session {rows['session'].iloc[row]!r} is both in "
            f"{table.files[first_file[row]]} and in {table.files[files[row]]}. Remove the copy "
            "or, if these are parts of one session, number their trials in a column 'trial'."
        )
    if np.count_nonzero(np.diff(session[unnumbered])) >= len(np.unique(session[unnumbered])):
        warn(
            f"{subject}: the rows of different sessions are mixed, and there is no column 'trial', "
            "so the rows' order is taken for that of the trials. If they were sorted by something "
            "else, name the trials' numbers in data.columns.trial."
        )
