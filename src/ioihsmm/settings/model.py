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
    """Distribution of a segment's length minus one; `geometric` fixes the shape r at 1."""
    min_shape: int = Field(5, ge=1)
    """Smallest negative-binomial shape r, whose prior is uniform."""
    max_shape: int = Field(704, ge=1, le=100_000)
    """Largest negative-binomial shape r."""
    shapes: tuple[Annotated[int, Field(ge=1, le=100_000)], ...] = (1, 2, 4)
    """Equally likely shapes, in place of that range. Empty under `paper`, or if you set one."""
    min_mean: float = Field(50.0, ge=0, le=4000)
    """Floor on a state's mean duration, in trials. It is 20 without `wander`, and 0 gives the
    published prior."""
    max_mean: float | None = Field(4000.0, gt=2, le=100_000)
    """Makes the mean duration log-uniform from `min_mean` up to this. Empty under `paper`."""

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
    """`flexible` tells a switch from drift, and real animals converge under it. `paper` is the
    published model, with its four regressors. A key that you set outranks the preset."""
    wander: bool = True
    """Add to the states' weights a slow wander within each session, a course that all sessions
    share, and a day effect. Without them, smooth change is cut into states. False under `paper`."""
    labels: int = Field(15, ge=1, le=MAX_LABELS)
    """Most states that an animal can have: the truncation of the Dirichlet process."""
    concentration_shape: float = Field(10.0, gt=0)
    """Shape of the Gamma prior on both concentrations, alpha and gamma. Under `paper`, 2."""
    concentration_rate: float = Field(2.0, gt=0)
    """Rate of the Gamma prior on both concentrations. Under `paper`, 40."""
    first_state_concentration: float = Field(3.0, gt=0)
    """Total Dirichlet concentration of the state in which a session starts."""
    initial_variance: float = Field(8.0, gt=0)
    """Prior variance of each weight in a state's first session. With `wander`, that of the centre
    around which all of the animal's states start."""
    drift_variance: float = Field(0.04, ge=0)
    """Variance of a weight's step from one session to the next; 0 turns drift off."""
    max_gap: int = Field(2, ge=1)
    """A state that was absent for longer drifts as if only this many sessions had passed."""
    infer_drift: bool = False
    """Infer each regressor's drift variance freely, under a log-normal prior around
    `drift_variance`. Drift then explains many jumps, so it changes what counts as a state. The
    target `sensitivity` shows what it does to your findings."""
    drift_spread: float = Field(1.5, gt=0, le=3)
    """Prior standard deviation of the log drift variance, with `infer_drift`, and for the
    regressors of `lag_share`."""
    state_variance: float = Field(3.5, gt=0)
    """With `wander`, the prior variance of a state's first weights around that centre."""
    wander_sd: float = Field(0.4, gt=0, le=10)
    """With `wander`, the half-normal prior's scale for how far a weight wanders in 100 trials."""
    course_sd: float = Field(0.25, gt=0, le=10)
    """With `wander`, the prior standard deviation of a weight's course over the session."""
    day_variance: float = Field(0.008, gt=0, le=100)
    """With `wander`, the prior median of the variance of a day effect."""
    day_spread: float = Field(0.8, gt=0, le=3)
    """With `wander`, the prior standard deviation of the log of that variance."""
    drift_leeway: float = Field(0.4, ge=0, le=3)
    """With `wander`, the prior standard deviation of each regressor's log drift variance. It is
    small, so that drift can follow a restless animal but cannot explain a jump away."""
    lag_share: float = Field(0.03, gt=0, le=1)
    """With `wander`, the share of each prior variance that the weights of single earlier trials
    get: `choice_1`, `feedback` and further lags. So they cost nothing where they are not used."""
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
        return self.preset + wander[changes.pop("wander", None)] + " (modified)" * bool(changes)

    @model_validator(mode="after")
    def _drift_to_infer(self) -> Self:
        if self.infer_drift and self.drift_variance == 0:
            raise ValueError("infer_drift needs a drift_variance above 0")
        return self


def _differing(own: dict[str, Any], other: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in own.items() if value != other[key]}
