"""Settings that define the model."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from .section import Section

MAX_LABELS = 64
Preset = Literal["paper", "flexible"]
FLEXIBLE = {"concentration_shape": 10.0, "concentration_rate": 2.0}
FLEXIBLE_DURATIONS = {"shapes": (1, 2, 4), "max_mean": 4000.0}
"""Where `flexible` differs from the defaults, which are `paper`."""
_SHAPE_RANGE = {"min_shape", "max_shape"}


class DurationSettings(Section):
    """The prior on how long a state lasts."""

    family: Literal["negative_binomial", "geometric"] = "negative_binomial"
    """Distribution of a segment's length minus one; `geometric` fixes the shape r at 1."""
    min_shape: int = Field(5, ge=1)
    """Smallest negative-binomial shape r, whose prior is uniform."""
    max_shape: int = Field(704, ge=1, le=100_000)
    """Largest negative-binomial shape r."""
    shapes: tuple[Annotated[int, Field(ge=1, le=100_000)], ...] = ()
    """Equally likely shapes, in place of that range. Under `flexible`, 1, 2 and 4."""
    min_mean: float = Field(20.0, ge=0, le=4000)
    """Floor on a state's mean duration, in trials; 0 is the published prior."""
    max_mean: float | None = Field(None, gt=2, le=100_000)
    """Makes the mean duration log-uniform from `min_mean` up to this. Under `flexible`, 4000."""

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.min_shape > self.max_shape:
            raise ValueError("min_shape must not be above max_shape")
        if self.max_mean is not None and self.min_mean >= self.max_mean:
            raise ValueError("min_mean must be below max_mean")
        return self


class ModelSettings(Section):
    """The priors of the model."""

    preset: Preset = "paper"
    """The priors on transitions and durations: the `paper`'s, or `flexible` ones, under which real
    animals converge. A key that you set outranks the preset."""
    labels: int = Field(15, ge=1, le=MAX_LABELS)
    """Most states that an animal can have: the truncation of the Dirichlet process."""
    concentration_shape: float = Field(2.0, gt=0)
    """Shape of the Gamma prior on both concentrations, alpha and gamma. Under `flexible`, 10."""
    concentration_rate: float = Field(40.0, gt=0)
    """Rate of the Gamma prior on both concentrations. Under `flexible`, 2."""
    first_state_concentration: float = Field(3.0, gt=0)
    """Total Dirichlet concentration of the state in which a session starts."""
    initial_variance: float = Field(8.0, gt=0)
    """Prior variance of each weight in a state's first session."""
    drift_variance: float = Field(0.04, ge=0)
    """Variance of a weight's step from one session to the next; 0 turns drift off."""
    max_gap: int = Field(2, ge=1)
    """A state that was absent for longer drifts as if only this many sessions had passed."""
    infer_drift: bool = False
    """Infer a drift variance per regressor, under a log-normal prior around `drift_variance`.
    It changes what counts as a state: the mouse KS014 goes from 9 states to 3. The target
    `sensitivity` shows what it does to your findings."""
    drift_spread: float = Field(1.5, gt=0, le=3)
    """Prior standard deviation of the log drift variance, with `infer_drift`."""
    durations: DurationSettings = DurationSettings()

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, given: Any) -> Any:
        if not (isinstance(given, Mapping) and given.get("preset") == "flexible"):
            return given
        durations = given.get("durations", {})
        if isinstance(durations, DurationSettings):
            durations = durations.model_dump(exclude_unset=True)
        if isinstance(durations, Mapping):
            own_range = {"shapes": ()} if _SHAPE_RANGE & durations.keys() else {}
            durations = {**FLEXIBLE_DURATIONS, **own_range, **durations}
        return {**FLEXIBLE, **given, "durations": durations}

    def changes(self) -> dict[str, Any]:
        """The keys that differ from the preset's, nested as in a configuration."""
        own, preset = self.model_dump(), ModelSettings(preset=self.preset).model_dump()
        durations = _differing(own.pop("durations"), preset["durations"])
        if _SHAPE_RANGE & durations.keys():
            durations["shapes"] = self.durations.shapes
        return _differing(own, preset) | ({"durations": durations} if durations else {})

    @property
    def name(self) -> str:
        """The preset as figures and reports name it."""
        return f"{self.preset} (modified)" if self.changes() else self.preset

    @model_validator(mode="after")
    def _drift_to_infer(self) -> Self:
        if self.infer_drift and self.drift_variance == 0:
            raise ValueError("infer_drift needs a drift_variance above 0")
        return self


def _differing(own: dict[str, Any], other: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in own.items() if value != other[key]}
