"""Settings of the chains."""

from typing import Annotated, Literal, get_args

from pydantic import BeforeValidator, Field

from .section import Section

Finding = Literal["learning_curve", "stages", "states_in_use", "states"]
FINDINGS: tuple[Finding, ...] = get_args(Finding)
_ONE_OR_MANY = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)


class SamplerSettings(Section):
    """How many chains run, and for how long."""

    chains: int = Field(4, ge=1, le=64)
    """Chains per animal, from dispersed starts."""
    sweeps: int | None = Field(None, ge=20)
    """Sweeps per chain, warm-up included; empty extends the chains until they have converged."""
    findings: Annotated[tuple[Finding, ...], _ONE_OR_MANY] = Field(FINDINGS, min_length=1)
    """The findings that must converge before the chains stop. All four are judged regardless."""
    first_sweeps: int = Field(8000, ge=20)
    """Sweeps per chain before convergence is first judged."""
    max_sweeps: int = Field(150_000, ge=20)
    """Budget: sweeps per chain at which extending stops, converged or not."""
    warmup: float = Field(0.25, ge=0, le=0.9)
    """Share of each chain that is discarded as warm-up."""
    max_rhat: float = Field(1.05, gt=1)
    """Largest R-hat at which the states count as converged. The other findings may be twice as
    far from 1."""
    min_ess: float = Field(400.0, gt=0)
    """Smallest bulk effective sample size of an occupancy quantity at which the states count as
    converged. The other findings need a quarter of it, and the learning curve an eighth."""
