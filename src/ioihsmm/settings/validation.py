"""Settings: recovery, cross-validation, sensitivity, predictive checks and planning."""

from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, Field, field_validator

from .section import Section
from .text import Text

Case = Literal[
    "one_drifting", "five_states", "six_states", "nine_states", "brief_states", "nearly_equal"
]
Model = Literal["ioihsmm", "glm_hmm", "dynamic_glm_hmm", "psytrack", "session_glm", "static_glm"]
Prior = Literal["paper", "flexible", "less_drift", "more_drift"]
States = Annotated[int, Field(ge=1, le=8)]
Variants = Annotated[dict[Text, dict[str, Any]], BeforeValidator(lambda given: given or {})]
_ALONE = BeforeValidator(lambda given: [given] if isinstance(given, str | int) else given)


def _some(values: tuple) -> tuple:
    """`min_length` would report a list of one wrong value as empty."""
    if not values:
        raise ValueError("expected at least one, found none")
    return values


def _check_names(variants: Variants, reserved: tuple[str, ...]) -> Variants:
    for name in variants:
        if not name.strip() or name in reserved:
            raise ValueError(f"expected names other than {', '.join(reserved)}, found {name!r}")
    return variants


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


class GlmHmmSettings(Section):
    """The search for the best `glm_hmm` and `dynamic_glm_hmm`, in each fold's training trials."""

    states: Annotated[tuple[States, ...], _ALONE, AfterValidator(_some)] = (2, 3, 4, 5)
    """Numbers of states to choose from."""
    starts: int = Field(8, ge=1, le=1000)
    """Starts of EM for each number of states."""


class CrossvalSettings(Section):
    """Prediction of held-out choices, by the model, its variants and its rivals."""

    models: Annotated[tuple[Model, ...], _ALONE, AfterValidator(_some)] = get_args(Model)
    """The models to score. The others are compared with `ioihsmm`, or else with the first.
    `psytrack` is left out of a task with more than two responses."""
    variants: Variants = Field({})
    """Further models, as `{name: settings}`: ours with other `regressors` or another `model`."""
    scheme: Literal["interleaved", "forecast"] = "interleaved"
    """Hold out trials all over training, or `forecast` whole sessions from the earlier ones."""
    hide_from_history: bool = True
    """Count a held-out choice as no response in later trials' regressors, which else leak it."""
    folds: int = Field(10, ge=2, le=100)
    """Folds, the same for every model. In a forecast, the most sessions to predict."""
    block_trials: int = Field(1, ge=1)
    """Consecutive trials that are held out together; blocks are dealt to the folds in turn."""
    chains: int = Field(2, ge=1, le=64)
    """Chains per fold."""
    sweeps: int = Field(1000, ge=20)
    """Sweeps of each chain, warm-up included."""
    session_steps: bool = True
    """Give PsyTrack's weights a second step size, between sessions."""
    glm_hmm: GlmHmmSettings = GlmHmmSettings()

    @field_validator("variants")
    @classmethod
    def _own_names(cls, variants: Variants) -> Variants:
        return _check_names(variants, get_args(Model))

    @property
    def names(self) -> list[str]:
        """Those of the models and the variants."""
        return list(dict.fromkeys([*self.models, *self.variants]))


class SensitivitySettings(Section):
    """Refits under other priors, and how far a finding may move and still hold."""

    standard: Annotated[tuple[Prior, ...], _ALONE] = get_args(Prior)
    """The presets, and a quarter and four times the drift variance. The study's own is skipped."""
    priors: Variants = Field({})
    """Your own, as `{name: settings}`, such as `{inferred: {model: {infer_drift: true}}}`."""
    max_sweeps: int = Field(20_000, ge=20)
    """Budget of each refit's chains, where `sampler.max_sweeps` is higher."""
    max_curve_change: float = Field(0.05, gt=0)
    """Largest change of a session's performance, bias or share of a response at which they hold."""
    max_onset_change: int = Field(1, ge=0)
    """Sessions by which a stage's onset may move."""
    max_states_change: float = Field(0.5, gt=0)
    """Largest change of the mean number of states in use, in any third of training."""
    min_agreement: float = Field(0.8, gt=0, le=1)
    """Smallest adjusted Rand index between the two partitions of the trials into states."""
    level: float = Field(0.05, gt=0, lt=1)
    """A group test holds if its corrected p-value stays on the same side of this."""

    @field_validator("priors")
    @classmethod
    def _own_names(cls, priors: Variants) -> Variants:
        return _check_names(priors, get_args(Prior))


class PredictiveSettings(Section):
    """Each session's choices against what the fit expects of them."""

    replicates: int = Field(400, ge=20, le=10_000)
    """The most posterior draws from which that is worked out."""
    level: float = Field(0.05, gt=0, lt=1)
    """The chance that a session which the model describes is flagged."""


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
    """Recovery, cross-validation, sensitivity, predictive checks and planning."""

    recovery: RecoverySettings = RecoverySettings()
    crossval: CrossvalSettings = CrossvalSettings()
    sensitivity: SensitivitySettings = SensitivitySettings()
    predictive: PredictiveSettings = PredictiveSettings()
    planning: PlanningSettings = PlanningSettings()
