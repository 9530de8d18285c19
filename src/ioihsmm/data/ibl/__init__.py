"""Training sessions from an Alyx database, through ONE."""

from .study import download

__all__ = ["download"]
