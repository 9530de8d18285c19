"""Moved to `formats`."""

from .formats import name_key

__all__ = ["name_key"]
