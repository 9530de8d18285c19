"""Moved to `formats.numerals`."""

from .formats.numerals import read_numbers

__all__ = ["read_numbers"]
