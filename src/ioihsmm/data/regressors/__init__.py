"""What a state's choices may depend on, computed from an animal's trials."""

from .conditions import has_value, level_key, levels, reference_level
from .design import (
    OF_STIMULUS,
    RunningHistory,
    build_animal,
    factors,
    hidden_from_history,
    is_built_in,
    outside_design,
    references,
    stimulus_design,
    user_columns,
)

__all__ = [
    "OF_STIMULUS",
    "RunningHistory",
    "build_animal",
    "factors",
    "has_value",
    "hidden_from_history",
    "is_built_in",
    "level_key",
    "levels",
    "outside_design",
    "reference_level",
    "references",
    "stimulus_design",
    "user_columns",
]
