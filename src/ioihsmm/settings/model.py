"""Settings that define the model."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Any, Literal, Self

from pydantic import Field, TypeAdapter, ValidationError, model_validator

from .section import Section

MAX_LABELS = 64
Preset = Literal["paper", "flexible"]
PAPER = {"wander": False, "concentration_shape": 2.0, "concentration_rate": 40.0}
PAPER_DURATIONS: dict[str, Any] = {"shapes": (), "max_mean": None}
"""Where `paper` differs from the defaults, which are `flexible`."""
MIN_MEAN_WITHOUT_WANDER = 20.0
_SHAPE_RANGE = {"min_shape", "max_shape"}


class DurationSettings(Section):
    """The prior on how long a state lasts."""

    family: Literal["negative_binomial", "geometric"] = "negative_binomial"
    """Of a segment's length; `geometric` fixes the shape at 1."""
    min_shape: int = Field(5, ge=1)
    """Smallest shape."""
    max_shape: int = Field(704, ge=1, le=100_000)
    """Largest shape."""
    shapes: tuple[Annotated[int, Field(ge=1, le=100_000)], ...] = (1, 2, 4)
    """Equally likely shapes, in place of that range, unless you set it."""
    min_mean: float = Field(50.0, ge=0, le=4000)
    """Floor on a state's mean duration in trials; 20 without `wander`. The authors have 0."""
    max_mean: float | None = Field(4000.0, gt=2, le=100_000)
    """Top of a log-uniform prior on that mean. Empty under `paper`."""

    @model_validator(mode="before")
    @classmethod
    def _own_range(cls, given: Any) -> Any:
        ranged = isinstance(given, Mapping) and _SHAPE_RANGE & given.keys()
        return {"shapes": (), **given} if ranged else given

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.min_shape > self.max_shape:
            raise ValueError("min_shape must not be above max_shape")
        if self.max_mean is not None and self.min_mean >= self.max_mean:
            raise ValueError("min_mean must be below max_mean")
        return self


class ModelSettings(Section):
    """The priors of the model."""

    preset: Preset = "flexible"
    """`paper` is the published model, and changes the defaults below."""
    wander: bool = True
    """Add wander, a course and a day effect, so that smooth change is not cut into states."""
    omissions: bool = False
    """Give each state a probability of responding, so that a trial without a response counts."""
    labels: int = Field(15, ge=1, le=MAX_LABELS)
    """Most states that an animal can have."""
    concentration_shape: float = Field(10.0, gt=0)
    """Of the Gamma prior on alpha and gamma."""
    concentration_rate: float = Field(2.0, gt=0)
    """That prior's rate."""
    first_state_concentration: float = Field(3.0, gt=0)
    """Of the Dirichlet prior on a session's first state."""
    initial_variance: float = Field(8.0, gt=0)
    """Of a state's first weights or, with `wander`, of their centre."""
    drift_variance: float = Field(0.04, ge=0)
    """Of a weight's step between sessions; 0 turns drift off."""
    max_gap: int = Field(2, ge=1)
    """Most sessions for which an absent state drifts."""
    infer_drift: bool = False
    """Infer each regressor's drift freely, which explains many jumps away."""
    drift_spread: float = Field(1.5, gt=0, le=3)
    """Prior SD of the log drift variance, for `infer_drift` and `lag_share`."""
    state_variance: float = Field(3.5, gt=0)
    """Of first weights around their centre. This and the rest need `wander`."""
    wander_sd: float = Field(0.4, gt=0, le=10)
    """Prior scale of how far a weight wanders in 100 trials."""
    course_sd: float = Field(0.25, gt=0, le=10)
    """Prior SD of a weight's course over the session."""
    day_variance: float = Field(0.008, gt=0, le=100)
    """Prior median of a day effect's variance."""
    day_spread: float = Field(0.8, gt=0, le=3)
    """Prior SD of its log."""
    drift_leeway: float = Field(0.4, ge=0, le=3)
    """Prior SD of the log drift variance: small, so that drift explains no jump."""
    lag_share: float = Field(0.03, gt=0, le=1)
    """Share of each prior variance for `choice_1`, `feedback` and further lags."""
    durations: DurationSettings = DurationSettings()

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        paper = given.get("preset") == "paper"
        given, usual = ({**PAPER, **given}, PAPER_DURATIONS) if paper else (given, {})
        with suppress(ValidationError):  # which the field itself reports
            if not TypeAdapter(bool).validate_python(given.get("wander", True)):
                usual = {**usual, "min_mean": MIN_MEAN_WITHOUT_WANDER}
        durations = given.get("durations", {})
        if isinstance(durations, DurationSettings):
            durations = durations.model_dump(exclude_unset=True)
        if usual and isinstance(durations, Mapping):
            return {**given, "durations": {**usual, **durations}}
        return given

    def changes(self) -> dict[str, Any]:
        """The keys that differ from the preset's, nested as in a configuration."""
        own, preset = self.model_dump(), ModelSettings(preset=self.preset).model_dump()
        usual = ModelSettings(preset=self.preset, wander=self.wander).durations
        durations = _differing(own.pop("durations"), usual.model_dump())
        if _SHAPE_RANGE & durations.keys():
            durations["shapes"] = self.durations.shapes
        return _differing(own, preset) | ({"durations": durations} if durations else {})

    @property
    def name(self) -> str:
        """The preset as figures and reports name it."""
        changes = self.changes()
        wander = {None: "", True: " with wander", False: " without wander"}
        name = self.preset + wander[changes.pop("wander", None)]
        name += ", with omissions" * changes.pop("omissions", False)
        return name + " (modified)" * bool(changes)

    @model_validator(mode="after")
    def _drift_to_infer(self) -> Self:
        if self.infer_drift and self.drift_variance == 0:
            raise ValueError("infer_drift needs a drift_variance above 0")
        return self


def _differing(own: dict[str, Any], other: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in own.items() if value != other[key]}
