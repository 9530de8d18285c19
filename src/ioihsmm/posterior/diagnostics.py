"""The verdict on whether an animal's chains have converged on its states."""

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


def rhat_and_ess(traces: NDArray) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Rank-normalised split R-hat and bulk ESS (Vehtari et al. 2021), each (quantities,).

    `traces` is (quantities, chains, draws). A constant has an R-hat of 1, and all draws count.
    """
    from arviz_stats.base import array_stats  # slow to import, and a lone chain's job needs none

    rhat, ess = np.ones(len(traces)), np.full(len(traces), float(np.prod(traces.shape[1:])))
    if (varies := np.ptp(traces, axis=(1, 2)) != 0).any():
        with np.errstate(all="ignore"):
            rhat[varies] = array_stats.rhat(traces[varies], method="rank")
            ess[varies] = array_stats.ess(traces[varies], method="bulk")
    rhat[rhat > 1e9] = np.inf  # the chains stand still apart, and only rounding keeps it finite
    return rhat, ess


def finite(value: float) -> float | None:
    """A number for strict JSON."""
    return float(value) if np.isfinite(value) else None


def _describe(trace: NDArray[np.float64]) -> dict[str, float | None]:
    (rhat,), (ess,) = rhat_and_ess(trace[None])
    mean, sd = (trace.mean(), trace.std()) if np.ptp(trace) else (trace[0, 0], 0.0)
    return {"rhat": finite(rhat), "ess_bulk": finite(ess), "mean": finite(mean), "sd": finite(sd)}


def _passes(name: str, quantity: dict[str, Any], settings: SamplerSettings) -> bool:
    if quantity["sd"] == 0:
        return True
    agrees = (quantity["rhat"] or np.inf) <= settings.max_rhat
    return agrees and (name not in OCCUPANCY or (quantity["ess_bulk"] or 0) >= settings.min_ess)
