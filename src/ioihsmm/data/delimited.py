"""Text whose cells are set apart by commas, semicolons, tabs, bars or spaces; gzipped or not."""

import codecs
import csv
import gzip
import io
import re
from collections.abc import Callable, Collection
from itertools import islice
from pathlib import Path
from typing import IO

import pandas as pd
from charset_normalizer import from_bytes

from ..errors import InputError
from ..settings.data import DataSettings
from .header import SEARCHED_ROWS, find_header
from .limits import check_size
from .notes import warn

_SEPARATORS = ",;\t|"
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_CHUNK = 2**20
_PREVIEW = 2**17 - 1  # characters; the csv module takes no longer cell


def read_delimited(
    path: Path, wanted: Collection[str], encoding: str | None
) -> tuple[pd.DataFrame, str]:
    """The text of the cells below the header, indexed by row number, and the separator."""
    name = str(path)
    with _open_text(path, encoding) as file:
        lines, tail = _scan(name, file)
        file.seek(0)
        preview = file.read(_PREVIEW)
        separator, (_, filled, position) = _find_separator(preview, wanted)
        if not filled:
            return pd.DataFrame(), separator
        rows, ends = _rows(preview, separator)
        header, width = rows[position], max(map(len, rows[position:]))
        if separator == " " and header[0] in ("#", "%"):  # as NumPy and MATLAB mark a header
            header = header[1:]
        check_size(name, rows=lines, columns=width)

        file.seek(0)
        file.read(ends[position])
        frame = _parse(name, file, separator, width + 1, first_row=position + 2)
        if separator == " ":
            file.seek(0)
            file.read(ends[position])
            _check_spaces(name, file, first_row=position + 2)
    if len(frame) + position + 1 < lines:
        _check_quotes(name, frame, separator, len(header))
    table = _under_header(name, frame, header)
    _check_end(name, frame, rows[position + 1 : -1], tail, separator, len(header))
    return table, separator


def has_column(path: Path, name: str, data: DataSettings) -> bool:
    """Whether a file is a table with this column, and not notes that have the word."""
    try:
        with _open_text(path, data.encoding) as file:
            preview = file.read(_PREVIEW)
        separator, (known, filled, position) = _find_separator(preview, [name])
    except (InputError, OSError, EOFError, UnicodeError, csv.Error):
        return False
    below = [len(row) for row in _rows(preview, separator)[0][position + 1 :] if row]
    return bool(
        known and filled > 1 and below and sum(n >= filled for n in below) > 0.8 * len(below)
    )


def _open_text(path: Path, encoding: str | None) -> IO[str]:
    """Too large a file is refused before it costs memory. A byte-order mark outranks `encoding`."""
    opener: Callable[..., IO] = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "rb") as file:
        size = lines = 0
        while chunk := file.read(_CHUNK):
            size, lines = size + len(chunk), lines + chunk.count(b"\n")
            check_size(str(path), size, lines)
        file.seek(0)
        content = file.read()
    if not encoding or content.startswith(codecs.BOM_UTF8):
        # A table is no prose: judged by more than a sample of one, sound UTF-8 can look garbled.
        match = from_bytes(
            content, 1, 1, cp_isolation=_ENCODINGS, preemptive_behaviour=False
        ).best()
        if match is None:
            raise UnicodeError
        encoding = match.encoding
    return io.TextIOWrapper(io.BytesIO(content), encoding)


def _scan(name: str, file: IO[str]) -> tuple[int, str]:
    """The number of lines, and the text's end."""
    lines, tail = 0, ""
    while chunk := file.read(_CHUNK):
        if "\0" in chunk:
            raise InputError(
                f"{name} has zero bytes, which text has not. It may be damaged, or no text file. "
                "If it is UTF-16 without a byte-order mark, set data.encoding: utf-16-le."
            )
        lines, tail = lines + chunk.count("\n"), (tail + chunk)[-_PREVIEW:]
        check_size(name, rows=lines)
    return lines + bool(tail and not tail.endswith("\n")), tail


def _find_separator(preview: str, wanted: Collection[str]) -> tuple[str, tuple[int, int, int]]:
    """The separator, and what `find_header` says under it. Spaces must find more of the names."""
    headers = {mark: find_header(_rows(preview, mark)[0], wanted) for mark in _SEPARATORS + " "}
    separator = max(_SEPARATORS, key=lambda mark: headers[mark][:2])
    if headers[" "][0] > max(headers[separator][0], headers[separator][1] > 1):
        separator = " "
    return separator, headers[separator]


def _check_spaces(name: str, file: IO[str], first_row: int) -> None:
    """Between spaces an empty cell cannot be seen, and would shift the cells after it."""
    rows = csv.reader((line.strip() for line in file), delimiter=" ", skipinitialspace=True)
    widths = pd.Series([len(row) for row in rows], dtype=int)
    widths = widths[widths > 0]
    if len(short := widths[widths < widths.max()]):
        raise InputError(
            f"{name}, row {first_row + short.index[0]}: expected {widths.max()} cells, as in row "
            f"{first_row + widths.idxmax()}, found {short.iloc[0]}. Where spaces separate the "
            "cells, write NA for an empty one, and put text with a space in quotes."
        )


def _check_end(
    name: str, frame: pd.DataFrame, first: list[list[str]], tail: str, separator: str, width: int
) -> None:
    """A last row that is shorter than all others was cut off, as when a rig is stopped."""
    lines = tail.rstrip("\n").split("\n")
    if len(lines) < 3 or len(frame) < 2:
        return
    last = next(csv.reader(lines[-1:], delimiter=separator, skipinitialspace=True))
    others = [len(row) for row in first if any(row)][: len(frame) - 1]
    if lines[-1].count('"') % 2 or not any(map(str.strip, last)) or min(others, default=0) < width:
        return
    if len(last) >= width and not tail.endswith(separator):
        return
    filled = frame[frame.ne("").any(axis=1)]
    if len(last) < width:
        raise InputError(
            f"{name}, row {filled.index[-1]}: expected {width} cells, as in the other rows, found "
            f"{len(last)}. The file's end may be cut off: complete the row, or remove it."
        )
    if tail.endswith(separator) and len(filled) > 10 and filled[width - 1].iloc[:-1].ne("").all():
        warn(
            f"{name}, row {filled.index[-1]}: the file ends before the last cell, which no other "
            "row lacks. If it was cut off, remove the row."
        )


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
