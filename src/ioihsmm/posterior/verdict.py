"""A fit's diagnostics in one line."""

from collections.abc import Callable
from typing import Any

from ..sampler.samples import OCCUPANCY
from ..support.wording import counted


def verdict(diagnostics: dict[str, Any]) -> str:
    """Whether the chains have converged, with the worst of the numbers that decide it."""
    varying = {name: q for name, q in diagnostics["quantities"].items() if q["sd"] != 0}
    rhats = [varying[name]["rhat"] for name in (*OCCUPANCY, "log_likelihood") if name in varying]
    sizes = [varying[name]["ess_bulk"] for name in OCCUPANCY if name in varying]
    outcome = "converged" if diagnostics["converged"] else "NOT converged"
    run = f"{counted(diagnostics['chains'], 'chain')} of {diagnostics['sweeps']:,} sweeps"
    numbers = _worst("R-hat", rhats, max, ".3f") + _worst("occupancy ESS", sizes, min, ",.0f")
    return f"{outcome} after {run}" + f" ({', '.join(numbers)})" * bool(numbers)


def _worst(name: str, values: list[Any], pick: Callable[..., float], form: str) -> list[str]:
    if None in values:  # as when chains stand still apart: the other values must not reassure
        return [f"{name} undefined"]
    return [f"worst {name} {pick(values):{form}}"] if values else []
