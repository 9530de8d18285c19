"""A verdict on each finding: curves, stages and counts converge sooner than the states do."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data.animal import Animal
from ..sampler.samples import OCCUPANCY, Samples
from ..settings import Settings
from ..settings.analysis import AnalysisSettings
from ..settings.sampler import SamplerSettings
from .change import change_summary
from .diagnostics import diagnose, finite, rhat_and_ess
from .posterior import Posterior
from .thinning import thinned
from .usage import Usage, rethresholded

Verdict = dict[str, Any]
"""`converged`, and the worst `rhat` and `ess_bulk`. If undefined, all None, and a `reason`."""

RHAT_LEEWAY = 2
ESS_SHARE = {"learning_curve": 1 / 8, "stages": 1 / 4, "states_in_use": 1 / 4}
"""The findings' thresholds, from those of the states. They are judged on a few hundred draws a
chain where the states have thousands, and the curve on the worst of two quantities a session. At an
ESS of 50, the Monte Carlo error of that worst mean is a seventh of its posterior spread."""
TAIL = 0.1
"""Each tail of a quantity, up to this share of one chain's draws, is clipped. One rare excursion
to another stage would otherwise decide the ESS, though it moves no estimate and no interval."""


def reached(animal: Animal, samples: Samples, settings: Settings) -> bool:
    """Whether the chains may stop: all of `sampler.findings` that are defined have converged."""
    wanted = settings.sampler.findings
    if "states" in wanted and not diagnose(samples, settings.sampler)["converged"]:
        return False
    usage, chains = _usage(animal, thinned(samples), settings), len(samples.draws)
    return all(
        _verdict(name, usage, chains, settings.sampler)["converged"] is not False
        for name in wanted
        if name != "states"
    )


def completed(
    animal: Animal, samples: Samples, settings: Settings, diagnostics: dict[str, Any]
) -> dict[str, Any]:
    """`diagnostics` with `findings` and the counts of states and switches, if it lacks them."""
    if "switch_share" not in diagnostics:
        diagnostics = diagnostics | change_summary(animal, samples.pooled)
    if "findings" in diagnostics:
        return diagnostics
    usage = _usage(animal, samples, settings)
    findings = _findings(usage, diagnostics, settings.sampler)
    return diagnostics | {"findings": findings, "mean_states": round(usage.n_states.mean(), 3)}


def findings_under(posterior: Posterior, settings: Settings) -> dict[str, Verdict]:
    """The verdicts on the findings as the thresholds in `settings.analysis` define them."""
    animal, samples, own = posterior.animal, posterior.samples, posterior.settings
    if settings.analysis.model_dump(include=_DEFINING) == _DEFAULT.model_dump(include=_DEFINING):
        return completed(animal, samples, own, posterior.diagnostics)["findings"]
    usage = Usage(animal, samples.pooled, rethresholded(posterior, settings))
    return _findings(usage, posterior.diagnostics, own.sampler)


def judge(finding: str, quantities: NDArray, chains: int, settings: SamplerSettings) -> Verdict:
    """The verdict on `quantities` (draws, quantities), whose draws come chain after chain."""
    ends = np.quantile(quantities, [TAIL / chains, 1 - TAIL / chains], axis=0, method="nearest")
    traces = np.clip(quantities, *ends).T.reshape(quantities.shape[1], chains, -1)
    rhats, sizes = rhat_and_ess(traces.astype(float))
    rhat, ess = rhats.max(), sizes.min()
    # Of a very long animal the chains keep so few draws that the ESS must go by their number.
    min_ess = ESS_SHARE[finding] * min(settings.min_ess, len(quantities))
    converged = bool(chains > 1 and rhat <= most_rhat(settings) and ess >= min_ess)
    return {"converged": converged, "rhat": finite(rhat), "ess_bulk": finite(ess)}


def most_rhat(settings: SamplerSettings) -> float:
    """The largest R-hat at which anything but the states counts as converged."""
    return 1 + RHAT_LEEWAY * (settings.max_rhat - 1)


def _learning_curve(usage: Usage) -> NDArray:
    """Each session's performance, bias and rates. Without a performance, the weights stand in.

    With wander, also how those two change within each session, and the scales of all that is added.
    """
    scored = not usage.psychometrics.no_performance
    parts = [
        own for name, own in usage.curves.items() if not (scored and name.startswith("weight_"))
    ]
    if wanders := [draw.wander for draw in usage.draws if draw.wander]:
        parts += [usage.tilts, np.array([np.r_[w.sd, w.day_variance, w.trials] for w in wanders])]
    quantities = np.hstack(parts)
    return quantities[:, ~np.isnan(quantities[0])]  # NaN where there is no trial to score


def _stages(usage: Usage) -> NDArray:
    """The sessions before stage 2, and before stage 3; all of them if it is never reached."""
    return (usage.stage[..., None] < [2, 3]).sum(1)


def _states_in_use(usage: Usage) -> NDArray:
    """Its mean over the sessions of each third of training."""
    thirds = np.array_split(usage.in_use.sum(1), 3, axis=1)
    return np.column_stack([third.mean(1) for third in thirds if third.size])


_QUANTITIES: dict[str, Callable[[Usage], NDArray]] = {
    "learning_curve": _learning_curve,
    "stages": _stages,
    "states_in_use": _states_in_use,
}
_DEFAULT = AnalysisSettings()
_DEFINING = {
    "easy_strength",
    "in_use_share",
    "type_2_performance",
    "type_3_performance",
    "stage_share",
    "stage_sessions",
    "min_responses",
}


def _usage(animal: Animal, samples: Samples, settings: Settings) -> Usage:
    """Under the default thresholds, so that a change of `analysis` never calls for new draws."""
    return Usage(animal, samples.pooled, settings.model_copy(update={"analysis": _DEFAULT}))


def _findings(
    usage: Usage, diagnostics: dict[str, Any], settings: SamplerSettings
) -> dict[str, Verdict]:
    others = {name: _verdict(name, usage, diagnostics["chains"], settings) for name in _QUANTITIES}
    return others | {"states": states_verdict(diagnostics)}


def _verdict(name: str, usage: Usage, chains: int, settings: SamplerSettings) -> Verdict:
    if name == "stages" and (reason := usage.psychometrics.no_performance):
        return {"converged": None, "rhat": None, "ess_bulk": None, "reason": reason}
    return judge(name, _QUANTITIES[name](usage), chains, settings)


def states_verdict(diagnostics: dict[str, Any]) -> Verdict:
    """`converged`, with the worst of the numbers that decide it."""
    quantities = diagnostics["quantities"]
    rhats = [quantities[name]["rhat"] for name in (*OCCUPANCY, "log_likelihood")]
    sizes = [quantities[name]["ess_bulk"] for name in OCCUPANCY]
    # None is as when chains stand still apart: the other values must not reassure.
    return {
        "converged": diagnostics["converged"],
        "rhat": None if None in rhats else max(rhats),
        "ess_bulk": None if None in sizes else min(sizes),
    }
