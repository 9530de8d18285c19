"""An animal's chains on disk, from which they go on after an interruption or for more sweeps."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from ..sampler.chain import Record
from ..sampler.plan import Plan
from ..sampler.samples import QUANTITIES
from ..sampler.state import Move
from ..settings import Settings
from ..support.files import UNREADABLE, atomic
from .kinds import key
from .packing import pack_draws, unpack_draws


def chains_key(settings: Settings, posterior: str) -> str:
    """It names the moves too, against a changed sampler whose revision was not raised."""
    return key("chains", settings, posterior, str(Plan()), QUANTITIES, [m.name for m in Move])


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

    @property
    def longest(self) -> int:
        """The sweeps of the chain that has got furthest."""
        return max((sweeps for sweeps, _ in self._files("*")), default=0)

    def _files(self, number: int | str) -> list[tuple[int, Path]]:
        paths = self.folder.glob(f"chain{number}-*.npz")
        return [(int(path.stem.split("-")[1]), path) for path in paths]


def _write(record: Record, path: Path) -> None:
    header = [record.generator, record.sweeps, record.cpu_seconds]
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
    """None if the file is missing or damaged."""
    try:
        with path.open("rb") as file, np.load(file) as archive:
            generator, sweeps, cpu_seconds = json.loads(archive["header"].item())
            saved = dict(archive)
    except UNREADABLE:
        return None
    [(position,)], [draws] = (
        unpack_draws({k.removeprefix(part): v for k, v in saved.items() if k.startswith(part)})
        for part in ("position.", "draws.")
    )
    return Record(position, generator, sweeps, cpu_seconds, saved["trace"], draws, saved["tally"])
