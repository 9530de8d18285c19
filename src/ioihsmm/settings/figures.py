"""Settings: what the figures show."""

from .section import Section


class FigureSettings(Section):
    """What the figures show."""
