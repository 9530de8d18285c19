"""Settings: what the workflow makes, and where."""

from .section import Section


class WorkflowSettings(Section):
    """What the workflow makes, and where."""
