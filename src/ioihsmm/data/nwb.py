"""The trials table of an NWB file. Its recordings stay on disk."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from .header import name_key
from .limits import check_size


class NoTrials(InputError):
    """A sound file that holds something else, such as the session's recordings."""


def read_nwb(path: Path) -> pd.DataFrame:
    """The columns with one value a trial, by row number, after `subject` and `session`."""
    from hdmf.build import ConstructError  # slow to import, and seldom needed
    from pynwb import NWBHDF5IO

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about versions of the schema, and other objects
        try:
            with NWBHDF5IO(path, "r") as io:
                return _table(str(path), io.read())
        except (ConstructError, TypeError, AttributeError) as error:
            raise ValueError(str(error.args[-1])[:200]) from None


def _table(name: str, file: Any) -> pd.DataFrame:
    trials = file.trials
    if trials is None or not len(trials):
        raise NoTrials(f"{name}: expected a table of trials (intervals/trials), found none.")
    columns = {label: trials[label].data for label in trials.colnames if _is_plain(trials[label])}
    size = sum(values.dtype.itemsize * len(values) for values in columns.values())
    check_size(name, size, len(trials), len(columns))
    table: dict[str, Any] = {}
    if file.subject is not None and file.subject.subject_id:
        table["subject"] = file.subject.subject_id
    table["session"] = file.session_start_time.replace(tzinfo=None).isoformat(timespec="seconds")
    metadata = set(table)
    for label, values in {"id": trials.id.data, **columns}.items():
        table[f"trials_{label}" if name_key(label) in metadata else label] = np.asarray(values[:])
    return pd.DataFrame(table, pd.RangeIndex(1, len(trials) + 1))


def _is_plain(column: Any) -> bool:
    """Not a list for each trial, nor a reference to a recording or to another table."""
    if column.data_type in ("VectorIndex", "DynamicTableRegion", "TimeSeriesReferenceVectorData"):
        return False
    dtype = getattr(column.data, "dtype", None)
    return isinstance(dtype, np.dtype) and dtype.kind in "biufOSU" and len(column.data.shape) == 1
