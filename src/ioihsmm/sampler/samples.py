"""What the chains of one animal leave behind."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..model.draw import Draw

OCCUPANCY = ("largest_state", "second_largest_state", "states_over_20pct", "states_over_10pct")
QUANTITIES = (*OCCUPANCY, "log_likelihood", "segments", "states", "alpha", "gamma")


@dataclass(frozen=True, eq=False)
class Samples:
    """Every chain after warm-up.

    Attributes:
        traces: Each of `QUANTITIES`, as (chains, draws).
        draws: Whole draws, thinned further: a list per chain, all equally long.
        sweeps: Per chain, warm-up included.
        warmup: Sweeps discarded from each chain.
        cpu_seconds: Spent in sweeps, over all chains.
        acceptance: Share of proposals accepted, by kind of move.
    """

    traces: dict[str, NDArray[np.float64]]
    draws: list[list[Draw]]
    sweeps: int
    warmup: int
    cpu_seconds: float
    acceptance: dict[str, float]

    @property
    def pooled(self) -> list[Draw]:
        """The draws of all chains, one chain after the other."""
        return [draw for chain in self.draws for draw in chain]
