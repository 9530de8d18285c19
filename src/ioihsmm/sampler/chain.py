"""One Markov chain: its start, its sweeps, and what it keeps of them."""

import time
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..model.draw import Draw
from .inputs import ChainInputs
from .plan import Plan
from .samples import QUANTITIES
from .state import Move, State
from .sweep import Sweeper

MOST_TRACED = 4096
MOST_DRAWS = 400
MOST_WEIGHTS = 8_000_000  # over the draws that a chain holds


@dataclass(eq=False)
class Record:
    """What a chain has done. It depends on the number of sweeps, not on how they were batched.

    Attributes:
        position: The latest draw, at full precision.
        generator: The state of the bit generator.
        trace: (rows, quantities), evenly spaced over the sweeps.
        draws: Whole draws, evenly spaced too.
        tally: (moves, 2) proposals and acceptances.
    """

    position: Draw
    generator: dict[str, Any]
    sweeps: int = 0
    cpu_seconds: float = 0.0
    trace: NDArray[np.float64] = field(default_factory=lambda: np.empty((0, len(QUANTITIES))))
    draws: list[Draw] = field(default_factory=list)
    tally: NDArray[np.int64] = field(default_factory=lambda: np.zeros((len(Move), 2), np.int64))

    def strides(self, sweeps: int) -> tuple[int, int]:
        """Sweeps between rows of the trace, and between draws, in a chain of this length."""
        size, wander = self.position.weights.size, self.position.wander
        size += wander.trend.size + wander.modes.size if wander else 0
        most_draws = int(np.clip(MOST_WEIGHTS // size, 32, MOST_DRAWS))
        return _stride(sweeps, MOST_TRACED), _stride(sweeps, most_draws)

    def after(self, warmup: int) -> tuple[NDArray[np.float64], list[Draw]]:
        """The trace and the draws, without those of the first `warmup` sweeps."""
        row_stride, draw_stride = self.strides(self.sweeps)
        return self.trace[warmup // row_stride :], self.draws[warmup // draw_stride :]


def _stride(sweeps: int, most: int) -> int:
    """The least power of two that leaves at most `most` of the sweeps."""
    return 1 << (sweeps // (most + 1)).bit_length()


class Chain:
    """Goes on from a `Record`. `record` is replaced whole, so another thread may read it."""

    def __init__(self, inputs: ChainInputs, plan: Plan, record: Record) -> None:
        self.record = record
        self._rng = np.random.default_rng()
        self._rng.bit_generator.state = record.generator
        self._state = State(inputs, self._rng)
        self._state.restore(record.position)
        self._sweeper = Sweeper(self._state, plan)
        if not record.sweeps:
            self._sweeper.settle()

    def advance(self, sweeps: int) -> None:
        """Run this many further sweeps."""
        old, started = self.record, time.thread_time()
        done, goal = old.sweeps, old.sweeps + sweeps
        tally = old.tally - np.asarray(self._state.tally)
        row_stride, draw_stride = old.strides(goal)
        row_step, draw_step = np.array([row_stride, draw_stride]) // old.strides(done)
        rows = [old.trace[row_step - 1 :: row_step]]
        draws = old.draws[draw_step - 1 :: draw_step]
        while done < goal:
            stop = min(goal, (done // draw_stride + 1) * draw_stride)
            rows.append(self._sweeper.run(done, stop, row_stride))
            done = stop
            if done % draw_stride == 0:
                draws.append(self._state.draw().compact())
        self.record = Record(
            self._state.draw(),
            dict(self._rng.bit_generator.state),
            goal,
            old.cpu_seconds + time.thread_time() - started,
            np.concatenate(rows),
            draws,
            tally + np.asarray(self._state.tally),
        )
