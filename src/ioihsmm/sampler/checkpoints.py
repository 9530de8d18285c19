"""A chain's `Record` on disk."""

import json
import zipfile
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from ..model.draw import Draw
from ..support.files import atomic
from .chain import Record

_EVEN = [f.name for f in fields(Draw) if f.name not in ("bounds", "labels", "weights")]


def save_checkpoint(record: Record, path: Path, key: str) -> None:
    """Write whole or not at all. `key` names all that the chain depends on."""
    draws = [record.position, *record.draws]
    header = [key, record.generator, record.sweeps, record.cpu_seconds]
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


def load_checkpoint(path: Path, key: str) -> Record | None:
    """The record saved under this key; None if the file is missing, damaged or another's."""
    try:
        with path.open("rb") as file, np.load(file) as archive:
            saved_key, generator, sweeps, cpu_seconds = json.loads(archive["header"].item())
            saved = dict(archive)
    except (FileNotFoundError, zipfile.BadZipFile, EOFError, KeyError, ValueError):
        return None
    if saved_key != key:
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
