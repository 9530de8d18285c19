"""Settings: thresholds of the analyses."""

from .section import Section


class AnalysisSettings(Section):
    """Thresholds of the analyses."""
