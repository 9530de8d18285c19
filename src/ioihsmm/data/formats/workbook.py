"""Excel workbooks."""

import warnings
import zipfile
from collections.abc import Collection
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl
import pandas as pd

from ...errors import InputError
from ...settings.data import DataSettings
from ...support.wording import listed
from ..limits import check_size
from ..questions import Doubt
from .cells import Cells
from .header import SEARCHED_ROWS, find_header, name_key


def read(path: Path, wanted: Collection[str], data: DataSettings) -> Cells:
    """The cells below the header, of `data.sheet` or the sheet with the `wanted` names."""
    with zipfile.ZipFile(path) as archive:
        check_size(str(path), sum(member.file_size for member in archive.infolist()))
        # Streaming is quicker and smaller, but does not tell which cells are merged.
        streamed = not any(b"mergeCell " in archive.read(name) for name in archive.namelist())
    with (
        warnings.catch_warnings(action="ignore"),  # about styles that it would not save
        closing(openpyxl.load_workbook(path, streamed, data_only=True)) as book,
    ):
        for page in book.worksheets if streamed else ():
            page.reset_dimensions()  # some writers record a wrong extent
        page, position = _choose_sheet(str(path), book.worksheets, wanted, data.sheet)
        header = next(page.iter_rows(position + 1, values_only=True), ())
        width = max((n for n, cell in enumerate(header, 1) if cell is not None), default=1)
        body = []
        for row in page.iter_rows(position + 2, max_col=width, values_only=True):
            body.append(row)
            check_size(str(path), rows=len(body), columns=width)
    rows = range(position + 2, position + 2 + len(body))
    frame = pd.DataFrame(body, rows, range(1, width + 1), object)
    for merged in () if streamed else page.merged_cells.ranges:  # only the first row has the value
        if merged.min_row in rows and merged.min_col <= width:
            frame.loc[merged.min_row : merged.max_row, merged.min_col] = merged.start_cell.value
    names = ["" if name is None else name for name in (*header, None)[:width]]
    return Cells(str(path), frame.set_axis(names, axis=1))


def _choose_sheet(
    name: str, pages: list[Any], wanted: Collection[str], sheet: str | None
) -> tuple[Any, int]:
    """The sheet of the trials, and the position of its header."""
    headers = {}
    for page in pages:
        if sheet is None or name_key(page.title) == name_key(sheet):
            headers[page] = find_header(list(islice(page.values, SEARCHED_ROWS)), wanted)
    if not headers:
        titles = listed([page.title for page in pages])
        raise InputError(f"{name}: expected the sheet {sheet!r} (data.sheet), found {titles}.")
    best = max(headers, key=lambda page: headers[page][:2])
    enough = max(1, min(3, headers[best][0]))
    if len(rivals := [page.title for page in headers if headers[page][0] >= enough]) > 1:
        raise Doubt(
            f"{name} has a table on several sheets: {listed(rivals)}. To read them all, put their "
            "rows on one sheet, or save each as a file.",
            [{"sheet": title} for title in rivals],
        )
    return best, headers[best][2]
