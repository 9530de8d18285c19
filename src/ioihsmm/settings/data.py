"""Settings: where the trials come from, and how their table is laid out."""

from .section import Section


class DataSettings(Section):
    """Where the trials come from, and how their table is laid out."""
