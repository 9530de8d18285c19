"""Parquet files, alone or as partitions in folders `name=value`."""

from collections.abc import Collection
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

import pandas as pd
import pyarrow.parquet as pq

from ...settings.data import DataSettings
from ..limits import check_parquet
from ..sources import absolute
from .cells import Cells, with_index


def read(path: Path, wanted: Collection[str], data: DataSettings) -> Cells:
    with pq.ParquetFile(path) as file:
        check_parquet(str(path), file.metadata)
        frame = with_index(file.read().to_pandas())
    for folder in takewhile(lambda folder: "=" in folder.name, absolute(path).parents):
        name, value = map(unquote, folder.name.split("=", 1))
        if name not in frame:
            frame[name] = "" if value == "__HIVE_DEFAULT_PARTITION__" else value
    return Cells(str(path), frame.set_axis(pd.RangeIndex(1, len(frame) + 1)))
