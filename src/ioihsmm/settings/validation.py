"""Settings: recovery, cross-validation and predictive checks."""

from .section import Section


class ValidationSettings(Section):
    """Recovery, cross-validation and predictive checks."""
