"""CSV and TSV, gzipped or not."""

import csv
import gzip
import io
import re
from collections.abc import Collection
from itertools import islice
from pathlib import Path
from typing import IO

import pandas as pd

from ..errors import InputError
from .header import SEARCHED_ROWS, find_header
from .limits import check_size

_SEPARATORS = ",;\t|"
_CHUNK = 2**20
_PREVIEW = 2**17 - 1  # characters; the csv module takes no longer cell


def read_delimited(path: Path, wanted: Collection[str], encoding: str) -> tuple[pd.DataFrame, str]:
    """The text of the cells below the header, indexed by row number, and the separator."""
    name = str(path)
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "rt", encoding=encoding) as file:
        lines = _count_lines(name, file)
        file.seek(0)
        preview = file.read(_PREVIEW)
        headers = {mark: find_header(_rows(preview, mark)[0], wanted) for mark in _SEPARATORS}
        separator = max(headers, key=lambda mark: headers[mark][:2])
        _, filled, position = headers[separator]
        if not filled:
            return pd.DataFrame(), separator
        rows, ends = _rows(preview, separator)
        header, width = rows[position], max(map(len, rows[position:]))
        check_size(name, rows=lines, columns=width)

        file.seek(0)
        file.read(ends[position])
        frame = _parse(name, file, separator, width + 1, first_row=position + 2)
    if len(frame) + position + 1 < lines:
        _check_quotes(name, frame, separator, len(header))
    return _under_header(name, frame, header), separator


def _count_lines(name: str, file: IO[str]) -> int:
    """Go through the file once, without keeping it, so that too large a one costs no memory."""
    size = lines = 0
    while chunk := file.read(_CHUNK):
        if "\0" in chunk:
            raise InputError(
                f"{name} has zero bytes, which text has not. It may be damaged, or in UTF-16: "
                "save it as CSV UTF-8, or set data.encoding."
            )
        size, lines = size + len(chunk), lines + chunk.count("\n")
        check_size(name, size, lines)
        unfinished = not chunk.endswith("\n")
    return lines + unfinished if size else 0


def _rows(text: str, separator: str) -> tuple[list[list[str]], list[int]]:
    """The first rows, and the character at which each ends."""
    stream = io.StringIO(text)
    stream.seek(text.startswith("\ufeff"))
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True)
    rows = [(row, stream.tell()) for row in islice(reader, SEARCHED_ROWS)]
    return [row for row, _ in rows], [end for _, end in rows]


def _parse(name: str, file: IO[str], separator: str, width: int, first_row: int) -> pd.DataFrame:
    try:
        frame = pd.read_csv(
            file,
            sep=separator,
            names=range(width),
            index_col=False,
            dtype="str",
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except pd.errors.ParserError as error:
        if long := re.search(r"in line (\d+), saw", str(error)):
            raise _too_long(name, first_row + int(long[1]) - 1) from None
        if unclosed := re.search(r"string starting at row (\d+)", str(error)):
            raise _unclosed(name, first_row + int(unclosed[1])) from None
        raise
    return frame.set_axis(frame.index + first_row)


def _check_quotes(name: str, frame: pd.DataFrame, separator: str, width: int) -> None:
    """A cell may span lines, but one that holds a whole row has swallowed a trial."""
    for _, column in frame.items():
        spanning = column[column.str.contains("\n", regex=False)]
        for row, text in spanning.items():
            if text.count(separator) >= width - 1:
                raise _unclosed(name, row)


def _under_header(name: str, frame: pd.DataFrame, header: list[str]) -> pd.DataFrame:
    """Name the columns. Rows may end in separators or, as R writes them, start with a name."""
    beyond = frame.iloc[:, len(header) :].apply(lambda column: column.str.strip()).ne("")
    if beyond.any(axis=None):
        filled = frame.ne("").any(axis=1)
        one_more = beyond[filled].iloc[:, 0].all() and not beyond.iloc[:, 1:].any(axis=None)
        if not (one_more and frame[0][filled].is_unique):
            raise _too_long(name, beyond.any(axis=1).idxmax())
        header = ["", *header]
    return frame.iloc[:, : len(header)].set_axis(header, axis=1)


def _too_long(name: str, row: object) -> InputError:
    return InputError(
        f"{name}, row {row}: expected no more cells than the header has, found more. A cell "
        "that contains the separator, such as a decimal comma among commas, needs quotes."
    )


def _unclosed(name: str, row: object) -> InputError:
    return InputError(f'{name}, row {row}: a cell opens with a quote (") that it does not close.')
