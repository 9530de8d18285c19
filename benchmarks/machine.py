"""Units that carry over from one machine to another."""

import sys
import timeit

import numpy as np

MEGABYTE = 1e6 if sys.platform == "darwin" else 1e6 / 1024  # in the units of ru_maxrss


def yardstick() -> float:
    """The best of 20 timings of a fixed piece of NumPy, in seconds."""
    rng = np.random.default_rng(0)
    x, w = rng.normal(size=(10_310, 4)), rng.normal(size=(4, 15))
    return min(timeit.repeat(lambda: np.logaddexp(0, x @ w), number=1, repeat=20))
