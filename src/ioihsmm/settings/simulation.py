"""Settings: the simulated cohort."""

from pydantic import Field

from .section import Section


class DrugSettings(Section):
    """A simulated drug study: the column `drug` says whether a session had `saline` or `drug`."""

    every: int = Field(0, ge=0, le=100)
    """Every so many sessions is a drug day, from a random first one; 0 gives no such column."""
    lapses: float = Field(0.0, ge=0, le=1)
    """Share of a drug day's trials, in one stretch, in a state that ignores the stimulus."""
    bias: float = Field(0.0, ge=-10, le=10)
    """Added to every state's `bias` weight on a drug day."""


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
    wander: bool | None = None
    """Whether the mice's weights wander as real ones do. By default, as `model.wander` is."""
    reaction_times: bool = False
    """Add a column `reaction_time`: longer late in a session, in errors and when disengaged."""
    drug: DrugSettings = DrugSettings()

    @property
    def names(self) -> list[str]:
        """The mice's names."""
        return [f"sim_{number:02}" for number in range(1, self.animals + 1)]
