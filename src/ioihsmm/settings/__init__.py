"""Every setting, defined once: validation and the reference page follow from these classes."""

from typing import Any, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from .analysis import AnalysisSettings
from .data import DataSettings
from .diagnostics import DiagnosticSettings
from .figures import FigureSettings
from .model import ModelSettings
from .neural import NeuralSettings
from .regressors import RegressorSettings, usual_regressors
from .sampler import SamplerSettings
from .section import Section
from .status import StatusSettings
from .task import Task
from .validation import ValidationSettings
from .workflow import WorkflowSettings


class Settings(Section):
    """The whole configuration."""

    seed: int = Field(0, ge=0, lt=2**63)
    """Fixes every random number. Streams are keyed by subject and chain."""
    data: DataSettings = DataSettings()
    model: ModelSettings = ModelSettings()
    regressors: RegressorSettings = Field(RegressorSettings(), validate_default=True)
    sampler: SamplerSettings = SamplerSettings()
    diagnostics: DiagnosticSettings = DiagnosticSettings()
    analysis: AnalysisSettings = AnalysisSettings()
    status: StatusSettings = StatusSettings()
    validation: ValidationSettings = ValidationSettings()
    neural: NeuralSettings = NeuralSettings()
    figures: FigureSettings = FigureSettings()
    workflow: WorkflowSettings = WorkflowSettings()

    @field_validator("regressors")
    @classmethod
    def _suited_to_the_task(
        cls, regressors: RegressorSettings, info: ValidationInfo
    ) -> RegressorSettings:
        data, model = info.data.get("data"), info.data.get("model")
        if data is None or model is None:
            return regressors
        task = Task(data.options, bool(data.choice.go), data.repeats, model.omissions)
        if "use" not in regressors.model_fields_set:
            use = usual_regressors(task, data.columns.has_stimulus, model.preset == "paper")
            given: dict[str, Any] = dict(regressors, use=use)
            # Still unset, so that it follows another preset too.
            regressors = RegressorSettings.model_construct(regressors.model_fields_set, **given)
        return regressors.for_task(task)

    @property
    def task(self) -> Task:
        """What the animals can do on a trial."""
        return self.regressors.task

    @model_validator(mode="after")
    def _variants_can_be_used(self) -> Self:
        if self.validation.crossval.variants or self.validation.sensitivity.priors:
            from .variants import prior_settings, variant_settings  # which load settings in turn

            variant_settings(self)
            prior_settings(self)
        return self
