"""Settings: what a state's choices may depend on."""

from .section import Section


class RegressorSettings(Section):
    """What a state's choices may depend on."""
