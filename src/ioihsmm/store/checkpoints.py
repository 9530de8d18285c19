"""An animal's chains on disk, from which they go on after an interruption or for more sweeps."""

import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from ..sampler.chain import Record
from ..sampler.plan import Plan
from ..sampler.samples import QUANTITIES
from ..sampler.state import Move
from ..support.files import atomic
from .packing import pack_draws, unpack_draws

_SWEEP = f"{Plan()} {QUANTITIES} {[move.name for move in Move]}"
"""Guards against a changed sampler whose revision was not raised."""


class SavedChains:
    """The `Checkpoints` in a folder that is named by the chains' key.

    A chain thins its draws as it grows, so a long one cannot give back a shorter one. Each is
    therefore kept at every length at which a run may stop, and else only at its latest.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def load(self, number: int, shortest: int, longest: int) -> Record | None:
        for sweeps, path in sorted(self._files(number), reverse=True):
            if shortest <= sweeps <= longest and (record := _read(path)):
                return record
        return None

    def save(self, number: int, record: Record, lasting: bool) -> None:
        path = self.folder / f"chain{number}-{record.sweeps}{'' if lasting else '-latest'}.npz"
        _write(record, path)
        for sweeps, other in self._files(number):
            if other != path and other.stem.endswith("latest") and sweeps <= record.sweeps:
                other.unlink(missing_ok=True)

    def _files(self, number: int) -> list[tuple[int, Path]]:
        paths = self.folder.glob(f"chain{number}-*.npz")
        return [(int(path.stem.split("-")[1]), path) for path in paths]


def _write(record: Record, path: Path) -> None:
    header = [_SWEEP, record.generator, record.sweeps, record.cpu_seconds]
    arrays: dict[str, Any] = {
        f"{part}.{name}": values
        for part, draws in (("position", [record.position]), ("draws", record.draws))
        for name, (_, values) in pack_draws([draws]).items()
    }
    with atomic(path) as temporary:
        np.savez(
            temporary, header=json.dumps(header), trace=record.trace, tally=record.tally, **arrays
        )


def _read(path: Path) -> Record | None:
    """None if the file is missing, damaged or another sampler's."""
    try:
        with path.open("rb") as file, np.load(file) as archive:
            sweep, generator, sweeps, cpu_seconds = json.loads(archive["header"].item())
            saved = dict(archive)
    except (FileNotFoundError, zipfile.BadZipFile, EOFError, KeyError, ValueError):
        return None
    if sweep != _SWEEP:
        return None
    [(position,)], [draws] = (
        unpack_draws({k.removeprefix(part): v for k, v in saved.items() if k.startswith(part)})
        for part in ("position.", "draws.")
    )
    return Record(position, generator, sweeps, cpu_seconds, saved["trace"], draws, saved["tally"])
