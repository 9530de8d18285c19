"""A fit's diagnostics in one line."""

from collections.abc import Callable
from typing import Any

from ..sampler.samples import OCCUPANCY
from ..support.wording import counted
from .posterior import Posterior
from .usage import Usage

FINDING_NAMES = {
    "learning_curve": "learning curve",
    "stages": "stages",
    "states_in_use": "states in use",
    "states": "states",
}


def verdict(diagnostics: dict[str, Any], finding: str = "states") -> str:
    """Whether the chains have converged on `finding`, with the worst numbers that decide it."""
    if finding == "states":
        converged, numbers = diagnostics["converged"], _on_states(diagnostics)
    else:
        own = diagnostics["findings"][finding]
        if (converged := own["converged"]) is None:
            return f"undefined, because {own['reason']}"
        numbers = _worst("R-hat", [own["rhat"]], max, ".3f")
        numbers += _worst("ESS", [own["ess_bulk"]], min, ",.0f")
    outcome = "converged" if converged else "NOT converged"
    run = f"{counted(diagnostics['chains'], 'chain')} of {diagnostics['sweeps']:,} sweeps"
    return f"{outcome} after {run}" + f" ({', '.join(numbers)})" * bool(numbers)


def mean_states(posterior: Posterior) -> str:
    """The posterior mean number of states, in words."""
    usage = Usage(posterior.animal, posterior.samples.pooled, posterior.settings)
    mean = f"{usage.n_states.mean():.1f}"
    return f"{mean} state{'s' * (mean != '1.0')}"


def share_of_change(diagnostics: dict[str, Any]) -> str:
    """How much of the animal's change is by switches, in a sentence."""
    share = diagnostics["switch_share"]
    return (
        f"Switches of state make {share['mean']:.0%} of its change (95% interval "
        f"{share['low']:.0%} to {share['high']:.0%}), and the rest is gradual or too small to tell."
    )


def _on_states(diagnostics: dict[str, Any]) -> list[str]:
    varying = {name: q for name, q in diagnostics["quantities"].items() if q["sd"] != 0}
    rhats = [varying[name]["rhat"] for name in (*OCCUPANCY, "log_likelihood") if name in varying]
    sizes = [varying[name]["ess_bulk"] for name in OCCUPANCY if name in varying]
    return _worst("R-hat", rhats, max, ".3f") + _worst("occupancy ESS", sizes, min, ",.0f")


def _worst(name: str, values: list[Any], pick: Callable[..., float], form: str) -> list[str]:
    if None in values:  # as when chains stand still apart: the other values must not reassure
        return [f"{name} undefined"]
    return [f"worst {name} {pick(values):{form}}"] if values else []
