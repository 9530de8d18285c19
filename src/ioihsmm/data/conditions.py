"""Moved to `regressors`."""

from .regressors import has_value, level_key, levels, reference_level

__all__ = ["has_value", "level_key", "levels", "reference_level"]
