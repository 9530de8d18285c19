"""Moved to `formats`."""

from .formats import as_text

__all__ = ["as_text"]
