"""Doubts about a table that do not stop its reading."""

import warnings

from ..errors import InputWarning


def warn(message: str) -> None:
    """Tell the user of something that is read, but perhaps not as it was meant."""
    warnings.warn(message, InputWarning, stacklevel=2)
