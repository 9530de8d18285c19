"""How much of an animal's change is by switches, and how much is gradual."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data.animal import Animal
from ..model.draw import Draw
from ..model.response import Responses
from .partitions import spread

DRAWS = 400


def switch_counts(animal: Animal, draws: Sequence[Draw]) -> NDArray[np.int64]:
    """(draws, sessions) the switches within each session."""
    return np.array([np.diff(np.searchsorted(d.bounds, animal.session_starts)) - 1 for d in draws])


def jump_path(animal: Animal, draw: Draw) -> NDArray[np.floating]:
    """(segments, regressors) the running sum of the jumps, wherever one state follows another."""
    own = draw.weights[draw.labels, draw.segment_sessions(animal.session_starts)]
    jumps = np.diff(own, axis=0, prepend=own[:1]) * (np.diff(draw.labels, prepend=-1) != 0)[:, None]
    return jumps.cumsum(axis=0)


def switch_share(animal: Animal, draw: Draw, metric: NDArray[np.float64]) -> float:
    """The share of the weights' variation over training that their jumps make.

    The path of the weights is their `jump_path` plus a gradual rest. The share is the variance of
    the first over that of both, measured by `Responses.metric`: in the log-odds that they give on
    the animal's own trials.
    """
    edges, segment, weights = draw.pieces(animal.session_starts)
    sudden = jump_path(animal, draw)[segment]

    def variance(path: NDArray) -> float:
        return float(np.sum(np.cov(path.T, fweights=np.diff(edges), bias=True) * metric))

    by_jumps = variance(sudden)
    return by_jumps and by_jumps / (by_jumps + variance(weights - sudden))


def change_summary(animal: Animal, draws: Sequence[Draw]) -> dict[str, Any]:
    """The keys `mean_switches` and `switch_share` of the diagnostics."""
    metric = Responses.of(animal).metric
    shares = [switch_share(animal, draw, metric) for draw in spread(draws, DRAWS)]
    ends = np.round([np.mean(shares), *np.quantile(shares, [0.025, 0.975])], 4).tolist()
    return {
        "mean_switches": round(switch_counts(animal, draws).sum(axis=1).mean(), 3),
        "switch_share": dict(zip(("mean", "low", "high"), ends, strict=True)),
    }
