"""Excel workbooks."""

import warnings
import zipfile
from collections.abc import Collection
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import InputError
from .header import SEARCHED_ROWS, find_header, name_key
from .limits import check_size


def read_workbook(path: Path, wanted: Collection[str], sheet: str | None) -> pd.DataFrame:
    """The cells below the header, by row number, of `sheet` or the one with the `wanted` names."""
    import openpyxl  # slow to import, and seldom needed

    with zipfile.ZipFile(path) as archive:
        check_size(str(path), sum(member.file_size for member in archive.infolist()))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles that it would not save
        with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
            page, position = _choose_sheet(str(path), book.worksheets, wanted, sheet)
            rows = islice(page.values, position, None)
            header = next(rows, ())
            named = [column for column, cell in enumerate(header, 1) if cell is not None]
            header = header[: max(named, default=0)]  # formatting may reach the sheet's edge
            body = []
            for row in rows:
                body.append(row[: len(header)])
                check_size(str(path), rows=len(body), columns=len(header))
    frame = pd.DataFrame(body, dtype=object).reindex(columns=range(len(header)))
    names = ["" if name is None else name for name in header]
    return frame.set_axis(names, axis=1).set_axis(frame.index + position + 2)


def _choose_sheet(
    name: str, pages: list[Any], wanted: Collection[str], sheet: str | None
) -> tuple[Any, int]:
    """The sheet of the trials, and the position of its header."""
    titles = ", ".join(repr(page.title) for page in pages)
    headers = {}
    for page in pages:
        if sheet is None or name_key(page.title) == name_key(sheet):
            page.reset_dimensions()  # some writers record a wrong extent
            headers[page] = find_header(list(islice(page.values, SEARCHED_ROWS)), wanted)
    if not headers:
        raise InputError(f"{name}: expected the sheet {sheet!r} (data.sheet), found {titles}.")
    best = max(headers, key=lambda page: headers[page][:2])
    enough = max(1, min(3, headers[best][0]))
    rivals = [repr(page.title) for page, (known, *_) in headers.items() if known >= enough]
    if len(rivals) > 1:
        raise InputError(
            f"{name} has a table on several sheets: {', '.join(rivals)}. Put all rows on one "
            "sheet, or save each sheet as a file, or choose one with data.sheet."
        )
    return best, headers[best][2]
