"""Every setting, defined once: validation and the reference page follow from these classes."""

from pydantic import Field

from .analysis import AnalysisSettings
from .data import DataSettings
from .diagnostics import DiagnosticSettings
from .figures import FigureSettings
from .model import ModelSettings
from .neural import NeuralSettings
from .regressors import RegressorSettings
from .sampler import SamplerSettings
from .section import Section
from .validation import ValidationSettings
from .workflow import WorkflowSettings


class Settings(Section):
    """The whole configuration."""

    seed: int = Field(0, ge=0, lt=2**63)
    """Fixes every random number. Streams are keyed by subject and chain."""
    data: DataSettings = DataSettings()
    regressors: RegressorSettings = RegressorSettings()
    model: ModelSettings = ModelSettings()
    sampler: SamplerSettings = SamplerSettings()
    diagnostics: DiagnosticSettings = DiagnosticSettings()
    analysis: AnalysisSettings = AnalysisSettings()
    validation: ValidationSettings = ValidationSettings()
    neural: NeuralSettings = NeuralSettings()
    figures: FigureSettings = FigureSettings()
    workflow: WorkflowSettings = WorkflowSettings()
