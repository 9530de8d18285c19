"""Random streams, keyed so that no result depends on what else is computed, or in which order."""

import hashlib

import numpy as np


def stream(seed: int, *keys: str | int) -> np.random.Generator:
    """The generator for one purpose, such as `stream(seed, subject, "chain", 2)`."""
    digests = (hashlib.sha256(str(key).encode()).digest()[:16] for key in keys)
    spawn_key = tuple(int.from_bytes(digest, "little") for digest in digests)
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=spawn_key))
