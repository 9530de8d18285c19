"""Excel workbooks."""

import warnings
import zipfile
from collections.abc import Collection
from pathlib import Path
from typing import Any

import openpyxl
import pandas as pd

from ...errors import InputError
from ...settings.data import DataSettings
from ...support.wording import listed
from ..limits import MAX_COLUMNS, check_size
from ..questions import Doubt
from .cells import Cells
from .header import SEARCHED_ROWS, find_header, name_key


def read(path: Path, wanted: Collection[str], data: DataSettings) -> Cells:
    """The cells below the header, of `data.sheet` or the sheet with the `wanted` names."""
    with zipfile.ZipFile(path) as archive:
        check_size(str(path), sum(member.file_size for member in archive.infolist()))
    with warnings.catch_warnings(action="ignore"):  # about styles that it would not save
        pages = openpyxl.load_workbook(path, data_only=True).worksheets
    page, position = _choose_sheet(str(path), pages, wanted, data.sheet)
    header = next(page.iter_rows(position + 1, position + 1, values_only=True), ())
    width = max((n for n, cell in enumerate(header, 1) if cell is not None), default=1)
    check_size(str(path), rows=page.max_row, columns=width)
    body = list(page.iter_rows(position + 2, max_col=width, values_only=True))
    frame = pd.DataFrame(
        body, range(position + 2, position + 2 + len(body)), range(1, width + 1), object
    )
    for merged in page.merged_cells.ranges:  # a merged cell has its value in its first row alone
        if merged.min_row in frame.index and merged.min_col <= width:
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
            corner = min(page.max_row, SEARCHED_ROWS), 1, min(page.max_column, MAX_COLUMNS)
            headers[page] = find_header(list(page.iter_rows(1, *corner, values_only=True)), wanted)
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
