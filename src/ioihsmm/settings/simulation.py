"""Settings: the size of the simulated cohort."""

from pydantic import Field

from .section import Section


class SimulationSettings(Section):
    """Simulated mice under IBL's training protocol, for `data.source: simulated`."""

    animals: int = Field(8, ge=1, le=10_000)
    """Mice in the cohort. Adding more changes none of the others."""
    sessions: int = Field(18, ge=1, le=200)
    """Mean number of sessions of a mouse."""
    trials: int = Field(600, ge=10, le=5000)
    """Mean number of trials of a session."""
    non_learners: float = Field(0.15, ge=0, le=1)
    """Probability that a mouse never learns the task."""

    @property
    def names(self) -> list[str]:
        """The mice's names."""
        return [f"sim_{number:02}" for number in range(1, self.animals + 1)]
