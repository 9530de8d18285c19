"""How large an input may be. Each limit is far above real use, and the manual lists it."""

import statistics
from collections.abc import Sequence
from typing import Any

from ..errors import InputError
from ..support.wording import counted

MAX_FILES = 20_000
MAX_BYTES = 500_000_000
MAX_ROWS = 10_000_000
MAX_COLUMNS = 1_000
MAX_CELLS = 100_000_000
MAX_SESSIONS = 2_000
MAX_SESSION_TRIALS = 20_000
MAX_ANIMAL_TRIALS = 500_000
MAX_REGRESSOR_VALUE = 1_000_000
_CROWD, _FEW = 200, 5


def check_size(name: str, size: int = 0, rows: int = 0, columns: int = 0) -> None:
    """Refuse a file that is too large, judging by as much of it as has been counted."""
    for count, limit, unit in (
        (size, MAX_BYTES, "bytes, unpacked"),
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(
                f"{name} is over the limit for one file of {limit:,} {unit}. "
                "Leave out columns that are not needed, or save a file per animal."
            )


def check_parquet(name: str, about: Any) -> None:
    """`check_size` for a Parquet file, from its metadata."""
    size = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
    check_size(name, size, about.num_rows, about.num_columns)


def check_subjects(trials: Sequence[int], subjects: int) -> None:
    """Refuse a crowd of subjects whose sessions have next to no `trials`: a wrong column."""
    if subjects > _CROWD and (usual := statistics.median_low(trials)) < _FEW:
        raise InputError(
            f"The table has {subjects:,} subjects, with {counted(usual, 'trial')} in a usual "
            "session. Is data.columns.subject the right column?"
        )


def check_count(subject: str, count: int, what: str, limit: int) -> None:
    """Refuse an animal that has too many of `what`."""
    if count > limit:
        raise InputError(
            f"{subject} has {count:,} {what}, and the limit is {limit:,}. "
            "Are data.columns.subject and data.columns.session the right columns?"
        )
