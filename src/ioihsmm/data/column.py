"""Moved to `formats`."""

from .formats import Column

__all__ = ["Column"]
