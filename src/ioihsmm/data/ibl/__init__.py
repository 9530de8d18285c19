"""Training sessions from an Alyx database or a folder of ALF files, through ONE."""

from .download import download

__all__ = ["download"]
