"""The user's table of signals, and which trial each of its rows belongs to."""

import unicodedata
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...data.animal import Animal
from ...data.formats import Cells, Column, name_key, read_cells
from ...data.layout import columns_of, find_column, joined, require_column, wanted_names
from ...data.read import Source
from ...data.sources import file_stem, find_files
from ...errors import InputError, InputWarning
from ...settings import Settings
from ...support.wording import listed
from .covariates import Covariates, covariates_of
from .keys import Keys


class Recording(NamedTuple):
    """One animal's signals by name, each (trials,) and NaN where not recorded; its covariates."""

    signals: dict[str, NDArray[np.float64]]
    covariates: Covariates


@dataclass(frozen=True, eq=False)
class _File:
    keys: Keys
    subjects: NDArray
    values: dict[str, NDArray[np.float64]]


@dataclass(frozen=True, eq=False)
class Signals:
    """What `read_signals` found for the animals called `subjects`."""

    subjects: list[str]
    _files: list[_File]
    _covariates: tuple[str, ...]

    def of(self, animal: Animal) -> Recording:
        """The signals that have a value for this animal. Every row must find its trial."""
        signals: dict[str, NDArray[np.float64]] = {}
        for file in self._files:
            rows = np.flatnonzero(file.subjects == animal.subject)
            if not len(rows):
                continue
            trials = file.keys.locate(rows, animal)
            for name, column in file.values.items():
                if (given := ~np.isnan(column[rows])).any():
                    values = signals.setdefault(name, np.full(len(animal.x), np.nan))
                    if (twice := ~np.isnan(values[trials]) & given).any():
                        problem = f"another file has {name!r} for this trial too"
                        raise file.keys.error(rows[twice], problem)
                    values[trials[given]] = column[rows[given]]
        return Recording(signals, covariates_of(animal, self._covariates))


def read_signals(source: Source, settings: Settings, subjects: Iterable[str]) -> Signals:
    """The signals in a file, a folder, a glob or a DataFrame, for the animals called `subjects`."""
    if not isinstance(source, Source):
        raise InputError(
            f"Expected a path or a DataFrame of signals, found {type(source).__name__}."
        )
    subjects, neural = list(subjects), settings.neural
    wanted = ["subject", *neural.keys, *neural.columns, *wanted_names(settings)]
    # The trial table's sheet says nothing about another workbook.
    data = settings.data.model_copy(update={"sheet": None})
    sources = [source] if isinstance(source, pd.DataFrame) else find_files(source)
    files = []
    for file in sources:
        cells = read_cells(file, wanted, data)
        if isinstance(file, Path):
            owner = unicodedata.normalize("NFC", file_stem(file))
        else:
            cells, owner = replace(cells, name="The table of signals"), None
        # Among several files, one without a subject may be another animal's.
        if len(subjects) == len(sources) == 1:
            owner = subjects[0]
        files.append(_read_file(cells, owner, settings))

    found = dict.fromkeys(name for file in files for name in pd.unique(file.subjects))
    strangers = [name for name in found if name not in subjects]
    if len(strangers) == len(found):
        raise InputError(
            f"Expected signals of {listed(subjects, 5)}, found only those of "
            f"{listed(strangers, 5)}. Name the animals as the trial table does, in a column "
            "'subject'."
        )
    if strangers and not settings.data.subjects:
        _warn(f"Signals of unknown animals are not tested: {listed(strangers)}.")
    named = dict.fromkeys(name for file in files for name in file.values)
    if absent := [name for name in neural.columns if name not in named]:
        raise InputError(f"neural.columns: the signals have no column {listed(absent)}.")
    filled = {name for f in files for name, column in f.values.items() if np.isfinite(column).any()}
    if empty := [name for name in named if name not in filled]:
        _warn(f"Signals without any value are not tested: {listed(empty)}.")
    return Signals(subjects, files, neural.covariates)


def _read_file(cells: Cells, owner: str | None, settings: Settings) -> _File:
    """`owner` is the animal of a table that names none."""
    keys = Keys(cells, settings)
    if subject := columns_of(keys.layout, "subject"):
        for name in subject:
            Column(cells, name).names()
        owners = joined(cells, keys.layout, "subject").to_numpy()
    elif owner:
        owners = np.full(len(cells.frame), owner, object)
    else:
        raise InputError(f"{cells.name} needs a column 'subject', as there are several animals.")

    if settings.neural.columns:
        columns = {name: find_column(cells, name) for name in settings.neural.columns}
    else:
        names = chain(["subject", "session", "trial"], keys.layout.values(), *keys.columns.values())
        taken = {name_key(name) for name in names}
        others = [name for name in cells.frame if name_key(name) not in taken]
        if not others:
            raise InputError(f"{cells.name}: expected a column per signal, found only keys.")
        columns = {name: require_column(cells, name, "neural.columns") for name in others}
    values = {name: _numbers(cells, found) for name, found in columns.items() if found}
    return _File(keys, owners, values)


def _numbers(cells: Cells, name: str) -> NDArray[np.float64]:
    if cells.frame[name].dtype.kind in "iuf" and not np.isinf(cells.frame[name]).any():
        return cells.frame[name].to_numpy(np.float64)
    column = Column(cells, name)
    numbers = column.numbers()
    advice = "If this column is not a signal, list those that are in neural.columns."
    column.refuse(~np.isfinite(numbers) & ~column.missing, "a number or an empty cell", advice)
    return numbers


def _warn(message: str) -> None:
    warnings.warn(message, InputWarning, stacklevel=3)
