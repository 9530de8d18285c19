"""An animal's chains, run side by side in threads and saved as they go."""

import hashlib
import time
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..data.animal import Animal
from ..settings import Settings
from ..support.streams import stream
from .chain import Chain, Record
from .checkpoints import load_checkpoint, save_checkpoint
from .plan import Plan
from .problem import Problem
from .samples import QUANTITIES, Samples
from .starts import dispersed_start
from .state import Move

BATCH_SECONDS = 0.25
CHECKPOINT_SECONDS = 4.0


class Ensemble:
    """The chains with these numbers, each from its checkpoint in `folder` if it has one."""

    def __init__(
        self,
        animal: Animal,
        settings: Settings,
        numbers: Iterable[int],
        held_out: NDArray[np.bool_] | None = None,
        folder: Path | None = None,
    ) -> None:
        choice = animal.choice if held_out is None else animal.choice * ~held_out
        problem = Problem(animal.x, choice, animal.session_starts, settings.model)
        plan = Plan()
        self._key = _key(animal, choice, settings, plan)
        self._warmup = settings.sampler.warmup
        self._paths: dict[Chain, Path] = {}
        self._chains: list[Chain] = []
        for number in numbers:
            path = folder and folder / f"chain{number}.npz"
            record = path and load_checkpoint(path, self._key)
            if not record:
                rng = stream(settings.seed, animal.subject, "chain", number)
                start = dispersed_start(
                    number, animal.session_starts, len(animal.regressors), settings.model, rng
                )
                record = Record(start, dict(rng.bit_generator.state))
            self._chains.append(Chain(problem, plan, record))
            if path:
                self._paths[self._chains[-1]] = path
        self._saved = {chain: chain.record.sweeps for chain in self._chains}

    @property
    def furthest(self) -> int:
        """The sweeps of the longest chain."""
        return max(chain.record.sweeps for chain in self._chains)

    def run_to(
        self, sweeps: int, cores: int = 1, progress: Callable[[int, int], None] | None = None
    ) -> None:
        """Bring every chain to this length. What is done is saved even if this is interrupted."""
        try:
            with ThreadPoolExecutor(cores) as pool:
                self._schedule(pool, sweeps, cores, progress)
        except BaseException:
            with suppress(OSError):
                self._save()
            raise
        self._save()

    def _schedule(
        self,
        pool: ThreadPoolExecutor,
        sweeps: int,
        cores: int,
        progress: Callable[[int, int], None] | None,
    ) -> None:
        """Hand out short batches, the shortest chain first, so that no core idles at the end."""
        running: dict[Future[None], Chain] = {}
        due = time.monotonic() + CHECKPOINT_SECONDS
        while True:
            if progress:
                done = sum(chain.record.sweeps for chain in self._chains)
                progress(done, sweeps * len(self._chains))
            idle = [c for c in self._chains if c not in running.values()]
            for chain in sorted(idle, key=lambda chain: chain.record.sweeps):
                if chain.record.sweeps < sweeps and len(running) < cores:
                    running[pool.submit(chain.advance, _batch(chain.record, sweeps))] = chain
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                del running[future]
                future.result()
            if time.monotonic() > due:
                self._save()
                due = time.monotonic() + CHECKPOINT_SECONDS

    def _save(self) -> None:
        for chain, path in self._paths.items():
            record = chain.record
            if record.sweeps != self._saved[chain]:
                save_checkpoint(record, path, self._key)
                self._saved[chain] = record.sweeps

    def samples(self) -> Samples:
        """The chains after their warm-up. They must be equally long."""
        records = [chain.record for chain in self._chains]
        warmup = int(self._warmup * records[0].sweeps)
        traces, draws = zip(*(record.after(warmup) for record in records), strict=True)
        proposed, accepted = np.sum([record.tally for record in records], axis=0).T
        return Samples(
            traces=dict(zip(QUANTITIES, np.moveaxis(np.array(traces), 2, 0), strict=True)),
            draws=list(draws),
            sweeps=records[0].sweeps,
            warmup=warmup,
            cpu_seconds=sum(record.cpu_seconds for record in records),
            acceptance={
                move.name.lower(): float(accepted[move] / proposed[move])
                for move in Move
                if proposed[move]
            },
        )


def _batch(record: Record, goal: int) -> int:
    """Sweeps that take about `BATCH_SECONDS`, going by the chain's pace so far."""
    pace = record.sweeps / max(record.cpu_seconds, 1e-6)
    return max(1, min(int(pace * BATCH_SECONDS), 4 * record.sweeps, goal - record.sweeps))


def _key(animal: Animal, choice: NDArray[np.int8], settings: Settings, plan: Plan) -> str:
    """A hash of all that decides where the chains go and when they stop, the kernels included."""
    chosen = settings.model_dump_json(include={"seed", "model", "sampler"})
    digest = hashlib.sha256(f"{animal.digest()} {chosen} {plan}".encode() + choice.tobytes())
    for source in sorted(Path(__file__).parent.glob("*.*")):
        if source.suffix in (".py", ".pyx", ".pxd", ".h", ".c"):
            digest.update(source.read_bytes())
    return digest.hexdigest()
