"""What a job asks of a cluster. Each figure is a few times what a current processor needs."""

import math
from collections.abc import Sequence

BASE_MB = 800
MB_PER_TRIAL_AND_CHAIN = 0.01
MB_PER_ANIMAL = 10
BASE_MINUTES = 10
MINUTES_PER_TRIAL = 1e-4
"""For all but sampling: reading, summarising and drawing."""
MINUTES_PER_TRIAL_AND_SWEEP = 1e-8
GROWTH = 2
"""Factor on memory and time from one attempt to the next."""


def memory_mb(trials: Sequence[int], chains: int, attempt: int) -> int:
    """For a job that takes animals of these sizes in turn, holding `chains` chains of each."""
    need = BASE_MB + MB_PER_TRIAL_AND_CHAIN * max(trials) * chains + MB_PER_ANIMAL * len(trials)
    return math.ceil(need) * GROWTH ** (attempt - 1)


def minutes(trials: Sequence[int], sweeps: float, attempt: int) -> int:
    """For a job that runs `sweeps` on each core, for each of the animals of these sizes."""
    need = BASE_MINUTES + sum(trials) * (MINUTES_PER_TRIAL + MINUTES_PER_TRIAL_AND_SWEEP * sweeps)
    return math.ceil(need) * GROWTH ** (attempt - 1)
