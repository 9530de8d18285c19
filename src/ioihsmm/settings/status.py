"""Settings: the flags of `ioihsmm status`, and how long it samples."""

from typing import Self

from pydantic import Field, model_validator

from .section import Section


class StatusSettings(Section):
    """The rules of `ioihsmm status`. Performances are as for two sides, where chance is 0.5."""

    level_sessions: int = Field(3, ge=3, le=100)
    """An animal's level is its median performance over so many sessions."""
    ready_performance: float = Field(0.8, gt=0, lt=1)
    """The level from which it is `ready`."""
    set_back_fall: float = Field(0.1, gt=0, lt=1)
    """It is `set_back` this far below its best earlier level."""
    stuck_sessions: int = Field(10, ge=5, le=100)
    """The last sessions, over which its gain is taken."""
    stuck_gain: float = Field(0.08, gt=0, lt=1)
    """It is `stuck` if it gained less than this."""
    probability: float = Field(0.8, gt=0.5, lt=1)
    """Posterior probability that its rule holds, to raise a flag; or fails, to lower it."""
    first_sweeps: int = Field(400, ge=20)
    """Sweeps before the first verdict on a row."""
    max_sweeps: int = Field(12_000, ge=20)
    """Sweeps at which its chains stop, converged or not."""

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.stuck_sessions <= self.level_sessions:
            raise ValueError("stuck_sessions must be more than level_sessions")
        return self
