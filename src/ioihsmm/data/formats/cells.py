"""What every format is read into."""

import csv
import re
import zipfile
import zlib
from collections.abc import Collection
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from xml.etree.ElementTree import ParseError

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pyarrow import ArrowException

from ...errors import InputError
from ...settings.data import DataSettings
from ...support.wording import listed
from ..sources import FORMATS, ends, find_files, foreign_format
from .header import name_key
from .text import BLANKS, as_text

_DAMAGED = (EOFError, KeyError, ValueError, ParseError, zipfile.BadZipFile, zlib.error, csv.Error)


class NoTrials(InputError):
    """A file without rows, such as that of a session which was aborted."""


@dataclass(frozen=True)
class Cells:
    """A table without its title, its empty rows and its unnamed columns.

    Attributes:
        name: What messages call the table.
        frame: Columns of numbers, or of trimmed text with "" for empty. The index is what messages
            call a row: its number as a spreadsheet shows it, or a DataFrame's own label.
        decimal: The decimal mark to expect.
        session_id: What tells a file's session from others of the same name.
    """

    name: str
    frame: pd.DataFrame
    decimal: str = "."
    session_id: str = ""

    def rows(self, chosen: NDArray) -> "Cells":
        """Some of the rows, by a mask or by their positions."""
        return replace(self, frame=self.frame.iloc[chosen])


def read_cells(source: Path | pd.DataFrame, wanted: Collection[str], data: DataSettings) -> Cells:
    """The table whose header has the most of the `wanted` names."""
    if isinstance(source, pd.DataFrame):
        return _tidy(Cells("The DataFrame", with_index(source)))
    if advice := foreign_format(source):
        raise InputError(f"Cannot read {source}: {advice}.")
    module = next((name for name in FORMATS if ends(source, FORMATS[name])), "delimited")
    try:
        return _tidy(import_module(f"{__package__}.{module}").read(source, wanted, data))
    except InputError:
        raise
    except UnicodeError:
        raise InputError(
            f"{source} is not text in {data.encoding or 'UTF-8, UTF-16 or cp1252'}. Save it as CSV "
            "UTF-8. For a table of trials, you can name its encoding in data.encoding instead."
        ) from None
    except (OSError, ArrowException, *_DAMAGED) as error:
        reason = getattr(error, "strerror", None)
        reason = reason or f"it is damaged, or not the kind of file that its name says ({error})"
        raise InputError(f"Cannot read {source}: {reason}.") from None


def read_text_table(source: Path | str | pd.DataFrame, key: str) -> pd.DataFrame:
    """A small table whose header has the name `key`, as trimmed text, with NaN for empty cells."""
    if not isinstance(source, pd.DataFrame):
        source, *others = find_files(source)
        if others:
            raise InputError(f"Expected one table, found several: {source}, {others[0]}.")
    cells = read_cells(source, [key], DataSettings())
    if (twice := cells.frame.columns.map(name_key).duplicated()).any():
        raise InputError(f"{cells.name} has two columns {cells.frame.columns[twice][0]!r}.")
    return cells.frame.apply(as_text).replace("", np.nan).reset_index(drop=True)


def by_position(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with its rows counted from 0, and the named levels of its index as columns."""
    return with_index(frame).reset_index(drop=True)


def with_index(frame: pd.DataFrame) -> pd.DataFrame:
    """Named levels of the index count as columns."""
    levels = [name for name in frame.index.names if name is not None and name not in frame]
    return frame.reset_index(levels) if levels else frame


def _tidy(cells: Cells) -> Cells:
    name, frame, names, columns = cells.name, cells.frame, [], []
    empty = np.ones(len(frame), dtype=bool)
    is_header = empty.copy()  # files that were joined end to end repeat it
    for label, column in frame.reset_index(drop=True).items():
        label = str(label).strip(BLANKS)
        if not label or re.fullmatch(r"Unnamed: \d+", label):
            continue
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf":
            empty &= column.isna().to_numpy()
            is_header[:] = False
        else:
            column = as_text(column)
            empty &= column.eq("").to_numpy()
            if is_header.any():
                is_header &= column.eq(label).to_numpy()
        names.append(label)
        columns.append(column)
    if not names:
        raise NoTrials(f"{name} is empty: expected a header and rows.")
    keep = ~(empty | is_header)
    if not keep.any():
        raise NoTrials(f"{name}: expected rows below the header ({listed(names)}), found none.")
    tidy = pd.concat(columns, axis=1).set_axis(names, axis=1).set_axis(frame.index)
    return replace(cells, frame=tidy if keep.all() else tidy[keep])
