"""The trials table of an NWB file. Nothing else in it is loaded, so the rest may be faulty."""

from collections.abc import Collection
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from dateutil.parser import isoparse

from ...settings.data import DataSettings
from ...support.wording import counted
from ..limits import check_size
from ..questions import Doubt, warn
from .cells import Cells, NoTrials
from .header import name_key
from .text import as_text


def read(path: Path, wanted: Collection[str], data: DataSettings) -> Cells:
    """The columns with one value a trial, after `subject` and `session`, in the order of time."""
    with h5py.File(path) as file:
        start = isoparse(_text(file, "session_start_time")).replace(tzinfo=None)
        frame = _table(str(path), file)
        invalid = file.get("intervals/invalid_times", {})
        spans = [np.ravel(invalid.get(end, [])) for end in ("start_time", "stop_time")]
        subject, key = _text(file, "general/subject/subject_id"), _text(file, "general/session_id")

    # The table's own column outranks the file's metadata, if it says more or is asked for.
    for role, value in (("session", start.isoformat(timespec="seconds")), ("subject", subject)):
        own = next((label for label in frame if name_key(label) == role), None)
        named = map(name_key, np.ravel(getattr(data.columns, role)))
        if value and not (own and (frame[own].nunique() > 1 or role in named)):
            frame = frame.rename(columns={own: f"trials_{own}"})
            frame.insert(0, role, value)
    keys = [label for label in frame if name_key(label) in ("subject", "session")]
    session = frame.groupby(keys, sort=False, dropna=False).ngroup()
    if frame["start_time"].notna().all():
        frame = frame.iloc[np.lexsort((frame["start_time"], session))]

    starts, stops = (frame[[end]].to_numpy(float) for end in ("start_time", "stop_time"))
    overlaps = ((starts < spans[1]) & (spans[0] < stops)).any(axis=1)
    if overlaps.any() and data.invalid_times != "keep":
        trials = f"{counted(overlaps.sum(), 'trial')} within the file's invalid_times"
        if data.invalid_times is None:
            raise Doubt(f"{path} has {trials}.", [{"invalid_times": a} for a in ("drop", "keep")])
        warn(f"{path}: left out {trials}.")
        if "trial" not in map(name_key, frame):  # the others keep their numbers
            frame = frame.assign(trial=frame.groupby(session).cumcount() + 1)
        frame = frame[~overlaps]
    return Cells(str(path), frame, session_id=key)


def _text(file: h5py.File, name: str) -> str:
    return as_text(pd.Series(np.ravel(file[name][()]), dtype=object))[0] if name in file else ""


def _table(name: str, file: h5py.File) -> pd.DataFrame:
    """Without the columns that have a list for each trial, or refer to recordings or tables."""
    trials = file.get("intervals/trials")
    if trials is None or not (rows := len(trials["id"])):
        raise NoTrials(f"{name}: expected a table of trials (intervals/trials), found none.")
    labels = ["id", *as_text(pd.Series(trials.attrs["colnames"], dtype=object))]
    columns = {
        label: column
        for label in labels
        if f"{label}_index" not in trials or f"{label}_index" in labels
        if (column := trials[label]).shape[1:] in ((), (1,)) and "table" not in column.attrs
        if column.dtype.kind in "biuf" or h5py.check_string_dtype(column.dtype)
    }
    check_size(name, sum(column.nbytes for column in columns.values()), rows, len(columns))
    table = {label: column[:].ravel() for label, column in columns.items()}
    for label, column in columns.items():
        if "elements" in column.attrs:  # EnumData holds positions in a list of values
            table[label] = file[column.attrs["elements"]][:][table[label]]
    return pd.DataFrame(table, pd.RangeIndex(1, rows + 1))
