"""The draws that a fit keeps."""

from dataclasses import replace

import numpy as np

from ..model.draw import Draw
from ..sampler.samples import Samples
from .partitions import spread

KEPT_BYTES = 16_000_000
"""Draws that would take more than about this on disk are thinned further."""


def thinned(samples: Samples) -> Samples:
    """The draws as they will be saved, so that a fit is the same before and after."""
    draws = [[draw.compact() for draw in chain] for chain in samples.draws]
    while len(draws[0]) > 1 and (size := sum(map(_stored_size, draws))) > KEPT_BYTES:
        draws = [spread(chain, max(1, len(chain) * KEPT_BYTES // size)) for chain in draws]
    return replace(samples, draws=draws)


def _stored_size(draws: list[Draw]) -> int:
    size = 0
    for draw in draws:
        weights = 4 * int(np.isfinite(draw.weights).sum())
        size += 3 * len(draw.labels) + weights
        size += weights + draw.wander.modes.nbytes if draw.wander else 0
    return size
