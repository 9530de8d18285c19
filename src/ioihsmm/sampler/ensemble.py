"""An animal's chains, run side by side in threads and saved as they go."""

import time
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import reduce
from typing import Protocol

import numpy as np

from ..data.animal import Animal
from ..model.draw import Draw
from ..model.response import Responses
from ..settings import Settings
from ..support.streams import stream
from .chain import Chain, Record
from .inputs import ChainInputs
from .plan import ONE_LABEL, Plan
from .samples import QUANTITIES, Samples
from .starts import dispersed_start
from .state import Move

BATCH_SECONDS = 0.25
CHECKPOINT_SECONDS = 4.0


class Checkpoints(Protocol):
    """Where the chains of one animal, under one model and seed, are saved."""

    def load(self, number: int, shortest: int, longest: int) -> Record | None:
        """The longest record of this chain whose sweeps are within these bounds."""

    def save(self, number: int, record: Record, lasting: bool) -> None:
        """Keep `record`; unless it is `lasting`, only until there is a longer one."""


class Ensemble:
    """The chains with these numbers. No sweep that `checkpoints` holds is run again."""

    def __init__(
        self,
        animal: Animal,
        settings: Settings,
        numbers: Iterable[int],
        checkpoints: Checkpoints | None = None,
    ) -> None:
        responses = Responses.of(animal)
        self._inputs = ChainInputs(
            responses, animal.session_starts, animal.regressors, settings.model
        )
        self._groups = responses.groups
        self._warmup, self._checkpoints = settings.sampler.warmup, checkpoints
        plan = ONE_LABEL if settings.model.labels == 1 else Plan()
        self._plan = plan.for_sessions(animal.session_starts)
        self._chains: dict[int, Chain] = {}
        for number in numbers:
            rng = stream(settings.seed, animal.subject, "chain", number)
            start = dispersed_start(
                number, animal.session_starts, animal.regressors, settings.model, rng
            )
            record = Record(start, dict(rng.bit_generator.state))
            self._chains[number] = Chain(self._inputs, self._plan, record)
        self._saved = dict.fromkeys(self._chains, 0)

    def resume(self, sweeps: int) -> None:
        """Take each chain as near to this length as its checkpoints can."""
        if self._checkpoints is None:
            return
        for number, chain in self._chains.items():
            if record := self._checkpoints.load(number, chain.record.sweeps + 1, sweeps):
                self._chains[number] = Chain(self._inputs, self._plan, record)
                self._saved[number] = record.sweeps

    def run_to(
        self,
        sweeps: int,
        cores: int = 1,
        progress: Callable[[int, int], None] | None = None,
        planned: int | None = None,
    ) -> None:
        """Bring every chain to this length. What is done is saved even if this is interrupted.

        `progress` is told the sweeps of all chains, and their total at the length `planned`.
        """

        def report() -> None:
            if progress:
                done = sum(chain.record.sweeps for chain in self._chains.values())
                progress(done, (planned or sweeps) * len(self._chains))

        self.resume(sweeps)
        try:
            with ThreadPoolExecutor(cores) as pool:
                self._schedule(pool, sweeps, cores, report)
        except BaseException:
            with suppress(OSError):
                self._save(sweeps)
            raise
        self._save(sweeps)

    def _schedule(
        self, pool: ThreadPoolExecutor, sweeps: int, cores: int, report: Callable[[], None]
    ) -> None:
        """Hand out short batches, the shortest chain first, so that no core idles at the end."""
        running: dict[Future[None], Chain] = {}
        due = time.monotonic() + CHECKPOINT_SECONDS
        while True:
            report()
            idle = [c for c in self._chains.values() if c not in running.values()]
            for chain in sorted(idle, key=lambda chain: chain.record.sweeps):
                if chain.record.sweeps < sweeps and len(running) < cores:
                    running[pool.submit(chain.advance, _batch(chain.record, sweeps))] = chain
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                del running[future]
                future.result()
            if time.monotonic() > due:
                self._save(sweeps)
                due = time.monotonic() + CHECKPOINT_SECONDS

    def _save(self, goal: int) -> None:
        for number, chain in self._chains.items():
            record = chain.record
            if self._checkpoints and record.sweeps != self._saved[number]:
                self._checkpoints.save(number, record, lasting=record.sweeps == goal)
                self._saved[number] = record.sweeps

    def samples(self) -> Samples:
        """The chains after their warm-up. They must be equally long."""
        records = [chain.record for chain in self._chains.values()]
        warmup = int(self._warmup * records[0].sweeps)
        traces, draws = zip(*(record.after(warmup) for record in records), strict=True)
        proposed, accepted = np.sum([record.tally for record in records], axis=0).T
        return Samples(
            traces=dict(zip(QUANTITIES, np.moveaxis(np.array(traces), 2, 0), strict=True)),
            draws=[[reduce(Draw.centred, self._groups, draw) for draw in own] for own in draws],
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
