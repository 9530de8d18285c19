"""Where an animal stands: the few draws that its status needs, and no longer chains than that."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..data.animal import Animal
from ..sampler.samples import Samples
from ..settings import Settings
from .findings import judge
from .partitions import spread
from .sampling import sample
from .usage import Usage

DRAWS = 400
"""Over all chains. Reading a draw costs about as much as a sweep."""


class Standing(NamedTuple):
    """Draws of an animal's performance and stages, with one verdict on all of them.

    Attributes:
        performance: (draws, sessions), NaN where a session has no trial to score.
        stage: (draws, sessions) 1, 2 or 3.
        lean: (draws,) the last session's bias, or its criterion in go/no-go; NaN among options.
        rhat, ess_bulk: The worst, or NaN if that is undefined.
    """

    performance: NDArray[np.float32]
    stage: NDArray[np.int8]
    lean: NDArray[np.float32]
    converged: bool
    rhat: float
    ess_bulk: float
    sweeps: int


def sample_standing(animal: Animal, settings: Settings, cores: int = 1) -> Standing:
    """Run the chains until the `Standing` has converged, whether or not the states have."""
    lengths = settings.status.model_dump(include={"first_sweeps", "max_sweeps"})
    sampler = settings.sampler.model_copy(update=lengths | {"sweeps": None})
    settings = settings.model_copy(update={"sampler": sampler})
    read = lru_cache(1)(lambda samples: _standing(animal, samples, settings))
    return read(sample(animal, settings, cores=cores, enough=lambda s: read(s).converged))


def sessions_in_stage(stage: NDArray[np.int8]) -> NDArray[np.int64]:
    """(draws,) how many sessions are in the stage of the last."""
    return (stage == stage[:, -1:]).sum(1)


def _standing(animal: Animal, samples: Samples, settings: Settings) -> Standing:
    chains = len(samples.draws)
    draws = [draw for chain in samples.draws for draw in spread(chain, max(50, DRAWS // chains))]
    usage = Usage(animal, draws, settings)
    performance, stage = usage.curves["performance"], usage.stage.astype(np.int8)
    lean = usage.curves.get("bias", usage.curves.get("criterion", np.nan * performance))[:, -1]
    curve = np.column_stack([performance, lean])
    quantities = {
        "learning_curve": curve[:, ~np.isnan(curve[0])],
        "stages": np.column_stack([stage[:, -1], sessions_in_stage(stage)]),
    }
    verdicts = [judge(name, own, chains, settings.sampler) for name, own in quantities.items()]
    rhats, sizes = (np.array([v[name] for v in verdicts], float) for name in ("rhat", "ess_bulk"))
    return Standing(
        performance.astype(np.float32),
        stage,
        lean.astype(np.float32),
        all(verdict["converged"] for verdict in verdicts),
        float(rhats.max()),
        float(sizes.min()),
        samples.sweeps,
    )
