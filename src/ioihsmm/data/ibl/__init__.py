"""Training sessions from an Alyx database, through ONE, or from a folder of ALF files."""

from .download import download

__all__ = ["download"]
