"""A file or a DataFrame as named columns of cells, before any of them has a meaning."""

import re
import zipfile
import zlib
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import ParseError

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import InputError
from ..settings.data import DataSettings
from ..support.wording import listed
from .delimited import read_delimited
from .header import name_key
from .limits import check_parquet
from .nwb import read_nwb
from .sources import NWB, PARQUET, WORKBOOK, find_files, foreign_format
from .text import BLANKS, as_text
from .workbook import read_workbook

_DAMAGED = (EOFError, KeyError, ValueError, ParseError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True)
class Cells:
    """A table without its title, its empty rows and its unnamed columns.

    Attributes:
        name: What messages call the table.
        frame: Columns of numbers, or of trimmed text with "" for empty. The index is what messages
            call a row: its number as a spreadsheet shows it, or a DataFrame's own label.
        decimal: The decimal mark to expect.
    """

    name: str
    frame: pd.DataFrame
    decimal: str = "."


def read_cells(source: Path | pd.DataFrame, wanted: Collection[str], data: DataSettings) -> Cells:
    """The table whose header has the most of the `wanted` names."""
    if isinstance(source, pd.DataFrame):
        return _tidy("The DataFrame", _with_index(source))
    try:
        frame, decimal = _read_file(source, wanted, data)
    except InputError:
        raise
    except UnicodeError:
        raise InputError(
            f"{source} is not text in {data.encoding or 'UTF-8, UTF-16 or cp1252'}. Save it as CSV "
            "UTF-8. For a table of trials, you can name its encoding in data.encoding instead."
        ) from None
    except (OSError, pa.ArrowException, *_DAMAGED) as error:
        reason = getattr(error, "strerror", None)
        reason = reason or f"it is damaged, or not the kind of file that its name says ({error})"
        raise InputError(f"Cannot read {source}: {reason}.") from None
    return _tidy(str(source), frame, decimal)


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
    return _with_index(frame).reset_index(drop=True)


def _read_file(path: Path, wanted: Collection[str], data: DataSettings) -> tuple[pd.DataFrame, str]:
    suffix = path.suffix.lower()
    if advice := foreign_format(path):
        raise InputError(f"Cannot read {path}: {advice}.")
    if suffix == NWB:
        return read_nwb(path), "."
    if suffix in WORKBOOK:
        return read_workbook(path, wanted, data.sheet), "."
    if suffix in PARQUET:
        with pq.ParquetFile(path) as file:
            check_parquet(str(path), file.metadata)
            frame = _with_index(file.read().to_pandas())
        return frame.set_axis(pd.RangeIndex(1, len(frame) + 1)), "."
    frame, separator = read_delimited(path, wanted, data.encoding)
    return frame, "," if separator == ";" else "."


def _with_index(frame: pd.DataFrame) -> pd.DataFrame:
    """Named levels of the index count as columns."""
    levels = [name for name in frame.index.names if name is not None and name not in frame]
    return frame.reset_index(levels) if levels else frame


def _tidy(name: str, frame: pd.DataFrame, decimal: str = ".") -> Cells:
    names, columns = [], []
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
        raise InputError(f"{name} is empty: expected a header and rows.")
    keep = ~(empty | is_header)
    if not keep.any():
        raise InputError(f"{name}: expected rows below the header ({listed(names)}), found none.")
    tidy = pd.concat(columns, axis=1).set_axis(names, axis=1).set_axis(frame.index)
    return Cells(name, tidy if keep.all() else tidy[keep], decimal)
