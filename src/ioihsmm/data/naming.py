"""Moved to `layout`."""

from .layout import joined, read_sessions

__all__ = ["joined", "read_sessions"]
