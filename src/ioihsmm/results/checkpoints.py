"""An animal's chains on disk, from which they go on after an interruption or for more sweeps."""

import json
import zipfile
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from ..model.draw import Draw
from ..sampler.chain import Record
from ..sampler.plan import Plan
from ..sampler.samples import QUANTITIES
from ..sampler.state import Move
from ..support.files import atomic

_EVEN = [f.name for f in fields(Draw) if f.name not in ("bounds", "labels", "weights")]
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
    draws = [record.position, *record.draws]
    header = [_SWEEP, record.generator, record.sweeps, record.cpu_seconds]
    weights = np.array([draw.weights for draw in record.draws], np.float32)
    active = ~np.isnan(weights)
    arrays: dict[str, Any] = {name: [getattr(draw, name) for draw in draws] for name in _EVEN}
    with atomic(path) as temporary:
        np.savez(
            temporary,
            header=json.dumps(header),
            trace=record.trace,
            tally=record.tally,
            segments=[len(draw.labels) for draw in draws],
            ends=np.concatenate([draw.bounds[1:] for draw in draws]),
            labels=np.concatenate([draw.labels for draw in draws]),
            position_weights=record.position.weights,
            active=np.packbits(active),
            weights=weights[active],
            **arrays,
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

    shape = (len(saved["segments"]) - 1, *saved["position_weights"].shape)
    weights = np.full(shape, np.nan, np.float32)
    weights.ravel()[np.unpackbits(saved["active"], count=weights.size) > 0] = saved["weights"]
    cuts = np.cumsum(saved["segments"])[:-1]
    ragged = np.split(saved["ends"], cuts), np.split(saved["labels"], cuts)
    position, *draws = (
        Draw(np.insert(ends, 0, 0), labels, w, **{name: saved[name][i] for name in _EVEN})
        for i, (ends, labels, w) in enumerate(
            zip(*ragged, [saved["position_weights"], *weights], strict=True)
        )
    )
    return Record(position, generator, sweeps, cpu_seconds, saved["trace"], draws, saved["tally"])
