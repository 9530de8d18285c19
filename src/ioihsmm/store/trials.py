"""One animal's clean table on disk."""

import json
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ..data.animal import Animal
from ..data.regressors import build_animal
from ..settings import Settings
from ..support.files import atomic
from .kinds import fingerprint

_KEY = b"ioihsmm"


def write_trials(animal: Animal, path: Path | str) -> None:
    """Write Parquet that loses nothing. The same animal gives the same bytes."""
    table = pa.Table.from_pandas(animal.trials, preserve_index=False, nthreads=1).combine_chunks()
    about = json.dumps({"subject": animal.subject, "simulated": animal.simulated})
    table = table.replace_schema_metadata({**table.schema.metadata, _KEY: about})
    with atomic(path) as temporary:
        pq.write_table(table, temporary, compression="zstd")


def read_trials(path: Path | str, settings: Settings) -> Animal:
    """The animal that `write_trials` wrote, with the regressors that `settings` ask for."""
    with pq.ParquetFile(path) as file:
        table = file.read()
    about = json.loads(table.schema.metadata[_KEY])
    return build_animal(
        about["subject"], table.to_pandas(), settings.regressors, about["simulated"]
    )


def table_hash(animal: Animal) -> str:
    """A hash of every column, those that the model does not use included, and of their codes."""
    rows = pd.util.hash_pandas_object(animal.trials, index=False).tolist()
    meaning = [] if animal.task.has_sides else [animal.task.names, animal.task.repeats]
    return fingerprint([list(animal.trials), rows, *meaning])
