"""Settings of the chains."""

from pydantic import Field

from .section import Section


class SamplerSettings(Section):
    """How many chains run, and for how long."""

    chains: int = Field(4, ge=1, le=64)
    """Chains per animal, from dispersed starts."""
    sweeps: int | None = Field(None, ge=20)
    """Sweeps per chain, warm-up included; empty extends the chains until they have converged."""
    first_sweeps: int = Field(8000, ge=20)
    """Sweeps per chain before convergence is first judged."""
    max_sweeps: int = Field(150_000, ge=20)
    """Budget: sweeps per chain at which extending stops, converged or not."""
    warmup: float = Field(0.25, ge=0, le=0.9)
    """Share of each chain that is discarded as warm-up."""
    max_rhat: float = Field(1.05, gt=1)
    """Largest R-hat that counts as converged."""
    min_ess: float = Field(400.0, gt=0)
    """Smallest bulk effective sample size of an occupancy quantity that counts as converged."""
