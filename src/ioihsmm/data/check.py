"""Moved to `checks`."""

from .checks import input_warnings

__all__ = ["input_warnings"]
