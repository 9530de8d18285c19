"""From animals to a folder of held-out scores, losing no work on the way."""

import hashlib
import json
import shutil
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ..data.animal import Animal
from ..errors import InputError
from ..plots.comparison import plot_crossval
from ..plots.style import save_figure
from ..settings import Settings
from ..support.files import atomic, write_json, write_table
from ..support.progress import show_progress
from ..validation.comparison import compare
from ..validation.crossval import assign_folds, crossvalidate
from .folder import claimed
from .provenance import PROVENANCE, provenance

_UNFINISHED = ".unfinished-crossval"
_FILES = (
    PROVENANCE, "scores.csv", "differences.csv", "crossval.png", "crossval.pdf", "crossval.txt"
)  # fmt: skip


def crossvalidate_into(
    animals: Sequence[Animal], settings: Settings, out: Path, cores: int
) -> pd.DataFrame:
    """Write the scores, their differences from PsyTrack's and a figure; return the differences."""
    for animal in animals:
        assign_folds(animal, settings)  # refuse any that is too small before the work begins
    with claimed(out):
        _check_replaceable(out)
        tables = []
        for animal in animals:
            with show_progress(animal.subject, "fits") as report:
                tables.append(crossvalidate(animal, settings, cores, out / _UNFINISHED, report))
        scores = pd.concat(tables, ignore_index=True)
        differences = compare(scores)
        figure, caption = plot_crossval(differences, any(animal.simulated for animal in animals))
        digest = hashlib.sha256(" ".join(animal.digest() for animal in animals).encode())

        # The record goes last and comes first, so it always describes the files that are there.
        for name in _FILES[1:]:
            (out / name).unlink(missing_ok=True)
        record = provenance(settings, digest.hexdigest())
        write_json({"command": "crossval", **record}, out / PROVENANCE)
        write_table(scores, out / "scores.csv")
        write_table(differences, out / "differences.csv")
        save_figure(figure, out / "crossval")
        with atomic(out / "crossval.txt") as temporary:
            temporary.write_text(caption + "\n", encoding="utf-8")
        shutil.rmtree(out / _UNFINISHED)
    return differences


def _check_replaceable(out: Path) -> None:
    """Refuse to overwrite anything but the files of an earlier `ioihsmm crossval`."""
    try:
        if json.loads((out / PROVENANCE).read_bytes())["command"] == "crossval":
            return
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        pass
    if taken := [out / name for name in _FILES if (out / name).exists()]:
        raise InputError(
            f"Saving the scores would overwrite {taken[0]}, which `ioihsmm crossval` did not "
            "write. Choose another folder."
        )
