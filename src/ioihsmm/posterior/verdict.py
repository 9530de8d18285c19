"""A fit's diagnostics in one line."""

from typing import Any

from ..sampler.samples import OCCUPANCY


def verdict(diagnostics: dict[str, Any]) -> str:
    """Whether the chains have converged, with the worst of the numbers that decide it."""
    quantities = diagnostics["quantities"]
    rhats = [quantities[name]["rhat"] for name in (*OCCUPANCY, "log_likelihood")]
    sizes = [quantities[name]["ess_bulk"] for name in OCCUPANCY]
    numbers = [
        template.format(worst(known))
        for template, worst, values in (
            ("worst R-hat {:.3f}", max, rhats),
            ("worst ESS {:,.0f}", min, sizes),
        )
        if (known := [value for value in values if value is not None])
    ]
    # A chain that stands still apart from the others has no R-hat: the rest must not reassure.
    numbers += [
        f"no R-hat for {name}" for name in diagnostics["failed"] if quantities[name]["rhat"] is None
    ][:1]
    outcome = "converged" if diagnostics["converged"] else "NOT converged"
    run = f"{counted(diagnostics['chains'], 'chain')} of {diagnostics['sweeps']:,} sweeps"
    return f"{outcome} after {run}" + f" ({', '.join(numbers)})" * bool(numbers)


def counted(number: int, noun: str) -> str:
    """A number of things.

    >>> counted(1, "state"), counted(1200, "trial")
    ('1 state', '1,200 trials')
    """
    return f"{number:,} {noun}{'s' * (number != 1)}"
