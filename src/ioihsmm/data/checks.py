"""Doubts about a table that was read."""

from .check import input_warnings

__all__ = ["input_warnings"]
