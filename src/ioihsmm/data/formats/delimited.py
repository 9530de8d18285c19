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

from ...errors import InputError
from ...settings.data import DataSettings
from ..limits import check_size
from ..questions import warn
from .cells import Cells
from .header import SEARCHED_ROWS, find_header

_SEPARATORS = "\t;|, "  # one that comes later may be part of a column's name
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_PREVIEW = 2**17 - 1  # characters; the csv module takes no longer cell


def read(path: Path, wanted: Collection[str], data: DataSettings) -> Cells:
    """The text of the cells below the header."""
    name, text = str(path), _text(path, data.encoding)
    separator, rows, offsets = _first_rows(text, wanted)
    _, filled, position = find_header(rows, wanted)
    if not filled:
        return Cells(name, pd.DataFrame())
    header, width = rows[position], max(map(len, rows[position:]))
    if separator == " " and header[0] in ("#", "%"):  # as NumPy and MATLAB mark a header
        header = header[1:]
    text = text[offsets[position] :]
    lines = text.count("\n") + (not text.endswith("\n"))
    check_size(name, rows=lines, columns=width)

    frame = _parse(name, text, separator, width + 1, first_row=position + 2)
    if separator == " ":
        _check_spaces(name, text, first_row=position + 2)
    if len(frame) < lines:
        _check_quotes(name, frame, separator, len(header))
    table = _under_header(name, frame, header)
    _check_end(name, frame, rows[position + 1 : -1], text[-_PREVIEW:], separator, len(header))
    return Cells(name, table, "," if separator == ";" else ".")


def has_column(path: Path, name: str, data: DataSettings) -> bool:
    """Whether a file is a table with this column, and not notes that have the word."""
    try:
        _, rows, _ = _first_rows(_text(path, data.encoding), [name])
    except (InputError, OSError, EOFError, UnicodeError, csv.Error):
        return False
    known, filled, position = find_header(rows, [name])
    below = [len(row) for row in rows[position + 1 :] if row]
    return bool(known and filled > 1 and sum(n >= filled for n in below) > 0.8 * len(below))


def _text(path: Path, encoding: str | None) -> str:
    """Too large a file is refused before it costs memory. A byte-order mark outranks `encoding`."""
    opener: Callable[..., IO] = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "rb") as file:
        size = lines = 0
        while chunk := file.read(2**20):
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
    text = io.TextIOWrapper(io.BytesIO(content), encoding).read().removeprefix("\ufeff")
    if "\0" in text:
        raise InputError(
            f"{path} has zero bytes, which text has not. It may be damaged, or no text file. "
            "If it is UTF-16 without a byte-order mark, set data.encoding: utf-16-le."
        )
    return text


def _first_rows(text: str, wanted: Collection[str]) -> tuple[str, list[list[str]], list[int]]:
    """The separator in the header's line, the first rows, and the character at which each ends."""
    lines = text[:_PREVIEW].split("\n")[:SEARCHED_ROWS]
    cells = [re.split(r'[\t;|,"]' if re.search(r"[\t;|,]", s) else r'[ "]', s) for s in lines]
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    header = re.sub(r'"[^"]*"|[^\t;|, ]+', "x", lines[find_header(cells, wanted)[2]])
    separator = sniffer.sniff(f"{header} ", _SEPARATORS).delimiter
    stream = io.StringIO(text[:_PREVIEW])
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True)
    rows = [(row, stream.tell()) for row in islice(reader, SEARCHED_ROWS)]
    return separator, [row for row, _ in rows], [end for _, end in rows]


def _check_spaces(name: str, text: str, first_row: int) -> None:
    """Between spaces an empty cell cannot be seen, and would shift the cells after it."""
    rows = csv.reader(map(str.strip, text.split("\n")), delimiter=" ", skipinitialspace=True)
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
    if len(lines) < 2 or len(frame) < 2:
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


def _parse(name: str, text: str, separator: str, width: int, first_row: int) -> pd.DataFrame:
    try:
        frame = pd.read_csv(
            io.BytesIO(text.encode()),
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
