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
    """Per animal."""
    sweeps: int | None = Field(None, ge=20)
    """A fixed length, warm-up included; empty runs until convergence."""
    findings: Annotated[tuple[Finding, ...], _ONE_OR_MANY] = Field(FINDINGS, min_length=1)
    """Those that must converge before the chains stop."""
    first_sweeps: int = Field(8000, ge=20)
    """Sweeps before the first verdict."""
    max_sweeps: int = Field(150_000, ge=20)
    """Sweeps at which a chain stops, converged or not."""
    warmup: float = Field(0.25, ge=0, le=0.9)
    """Share of each chain that is discarded."""
    max_rhat: float = Field(1.05, gt=1)
    """For the states. Other findings may be twice as far from 1."""
    min_ess: float = Field(400.0, gt=0)
    """For the states. The learning curve needs an eighth, and other findings a quarter."""
