"""Settings that define the model."""

from typing import Literal, Self

from pydantic import Field, model_validator

from .section import Section

MAX_LABELS = 64


class DurationSettings(Section):
    """The prior on how long a state lasts."""

    family: Literal["negative_binomial", "geometric"] = "negative_binomial"
    """Distribution of a segment's length minus one; `geometric` fixes the shape r at 1."""
    min_shape: int = Field(5, ge=1)
    """Smallest negative-binomial shape r, whose prior is uniform."""
    max_shape: int = Field(704, ge=1, le=100_000)
    """Largest negative-binomial shape r."""
    min_mean: float = Field(20.0, ge=0, le=4000)
    """Floor on a state's mean duration, in trials; 0 is the published prior."""

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.min_shape > self.max_shape:
            raise ValueError("min_shape must not be above max_shape")
        return self


class ModelSettings(Section):
    """The priors of the model."""

    labels: int = Field(15, ge=1, le=MAX_LABELS)
    """Most states that an animal can have: the truncation of the Dirichlet process."""
    concentration_shape: float = Field(2.0, gt=0)
    """Shape of the Gamma prior on both concentrations, alpha and gamma."""
    concentration_rate: float = Field(40.0, gt=0)
    """Rate of the Gamma prior on both concentrations."""
    first_state_concentration: float = Field(3.0, gt=0)
    """Total Dirichlet concentration of the state in which a session starts."""
    initial_variance: float = Field(8.0, gt=0)
    """Prior variance of each weight in a state's first session."""
    drift_variance: float = Field(0.04, ge=0)
    """Variance of a weight's step from one session to the next; 0 turns drift off."""
    max_gap: int = Field(2, ge=1)
    """A state that was absent for longer drifts as if only this many sessions had passed."""
    infer_drift: bool = False
    """Infer a drift variance per regressor, under a log-normal prior around `drift_variance`."""
    drift_spread: float = Field(1.5, gt=0, le=3)
    """Prior standard deviation of the log drift variance, with `infer_drift`."""
    durations: DurationSettings = DurationSettings()

    @model_validator(mode="after")
    def _drift_to_infer(self) -> Self:
        if self.infer_drift and self.drift_variance == 0:
            raise ValueError("infer_drift needs a drift_variance above 0")
        return self
