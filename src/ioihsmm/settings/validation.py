"""Settings: recovery, cross-validation, predictive checks and planning."""

from typing import Annotated, Literal, Self, get_args

from pydantic import Field, model_validator

from .section import Section

Case = Literal[
    "one_drifting", "five_states", "six_states", "nine_states", "brief_states", "nearly_equal"
]


class RecoverySettings(Section):
    """Simulated animals with known states, fitted blind."""

    cases: tuple[Case, ...] = get_args(Case)
    """The kinds of animal to simulate."""
    replicates: int = Field(1, ge=1)
    """Animals per case."""
    sessions: int = Field(15, ge=5, le=200)
    """Sessions of each animal."""
    trials: int = Field(600, ge=100, le=5000)
    """Trials of each session."""
    replay: bool = True
    """Also recover each animal's own fit, played again on its own stimuli."""
    sweeps: int = Field(3000, ge=20)
    """Sweeps of each of the `sampler.chains` chains."""

    @property
    def names(self) -> list[str]:
        """The animals' names: the case, then the number of the replicate."""
        cases = dict.fromkeys(self.cases)
        return [f"{case}_{n}" for case in cases for n in range(1, self.replicates + 1)]


class CrossvalSettings(Section):
    """Prediction of held-out choices, by the model, its ablations and the baselines."""

    folds: int = Field(10, ge=2, le=100)
    """Folds, the same for every model."""
    block_trials: int = Field(1, ge=1)
    """Consecutive trials that are held out together; blocks are dealt to the folds in turn."""
    chains: int = Field(2, ge=1, le=64)
    """Chains per fold."""
    sweeps: int = Field(1000, ge=20)
    """Sweeps of each chain, warm-up included."""
    session_steps: bool = True
    """Give PsyTrack's weights a second step size, between sessions."""


class PredictiveSettings(Section):
    """Choices simulated from the posterior, against the data."""

    replicates: int = Field(400, ge=20, le=10_000)
    """Simulations of each animal."""
    level: float = Field(0.05, gt=0, lt=1)
    """Bound on the chance that a session which the model describes is flagged."""

    @model_validator(mode="after")
    def _can_flag(self) -> Self:
        if self.level < 1 / (self.replicates + 1):
            raise ValueError(
                f"{self.replicates} replicates can flag nothing at a level of {self.level:g}; "
                "raise either"
            )
        return self


class PlanningSettings(Section):
    """Recovery on a planned design, to see what size of change it could detect."""

    sessions: int = Field(10, ge=1, le=200)
    """Planned sessions per animal."""
    trials: int = Field(400, ge=10, le=5000)
    """Planned trials per session."""
    stimuli: tuple[Annotated[float, Field(ge=-1, le=1)], ...] = Field(
        (-1.0, -0.5, -0.25, 0.25, 0.5, 1.0), min_length=1
    )
    """Planned signed stimuli, drawn equally often; repeat one to make it more frequent."""
    change: Literal["bias", "sensitivity"] = "bias"
    """What changes: the bias weight, or the weights of the stimulus on both sides."""
    sizes: tuple[Annotated[float, Field(gt=0)], ...] = Field((1.0, 1.5, 2.0, 3.0), min_length=1)
    """Sizes of the change to try, in log-odds. Animals without a change are always added."""
    replicates: int = Field(10, ge=1)
    """Animals per size."""
    power: float = Field(0.8, gt=0, le=1)
    """Share of animals in which a change must be found for its size to count as detectable."""
    min_overlap: float = Field(0.8, gt=0.5, le=1)
    """Share of the trials on each side of the change that must fall in states of that side."""
    sweeps: int = Field(1000, ge=20)
    """Sweeps of each of the `sampler.chains` chains."""


class ValidationSettings(Section):
    """Recovery, cross-validation, predictive checks and planning."""

    recovery: RecoverySettings = RecoverySettings()
    crossval: CrossvalSettings = CrossvalSettings()
    predictive: PredictiveSettings = PredictiveSettings()
    planning: PlanningSettings = PlanningSettings()
