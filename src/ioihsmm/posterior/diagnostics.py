"""The verdict on whether an animal's chains have converged."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..sampler.samples import OCCUPANCY, Samples
from ..settings.sampler import SamplerSettings


def diagnose(samples: Samples, settings: SamplerSettings) -> dict[str, Any]:
    """The verdict and its grounds, as strict JSON: what is undefined or infinite is None.

    The occupancy quantities must pass on R-hat and bulk ESS, and `log_likelihood` on R-hat.
    One chain cannot show that others would agree, so it never passes.
    """
    quantities = {name: _describe(trace) for name, trace in samples.traces.items()}
    failed = [
        name
        for name in (*OCCUPANCY, "log_likelihood")
        if len(samples.draws) == 1 or not _passes(name, quantities[name], settings)
    ]
    return {
        "converged": not failed,
        "failed": failed,
        "quantities": quantities,
        "chains": len(samples.draws),
        "sweeps": samples.sweeps,
        "warmup": samples.warmup,
        "cpu_seconds": samples.cpu_seconds,
        "acceptance": samples.acceptance,
    }


def _describe(trace: NDArray[np.float64]) -> dict[str, float | None]:
    """Rank-normalised split R-hat and bulk ESS (Vehtari et al. 2021) of (chains, draws)."""
    from arviz_stats.base import array_stats  # slow to import, and a lone chain's job needs none

    if np.ptp(trace) == 0:
        return {"rhat": 1.0, "ess_bulk": float(trace.size), "mean": float(trace[0, 0]), "sd": 0.0}
    with np.errstate(all="ignore"):
        rhat = array_stats.rhat(trace, method="rank")
        ess = array_stats.ess(trace, method="bulk")
    if rhat > 1e9:  # the chains stand still apart, and only rounding keeps it finite
        rhat = np.inf
    values = {"rhat": rhat, "ess_bulk": ess, "mean": trace.mean(), "sd": trace.std()}
    return {name: float(value) if np.isfinite(value) else None for name, value in values.items()}


def _passes(name: str, quantity: dict[str, Any], settings: SamplerSettings) -> bool:
    if quantity["sd"] == 0:
        return True
    agrees = (quantity["rhat"] or np.inf) <= settings.max_rhat
    return agrees and (name not in OCCUPANCY or (quantity["ess_bulk"] or 0) >= settings.min_ess)
