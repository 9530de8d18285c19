"""What a state's choices may depend on, computed from an animal's trials."""

from .conditions import has_value, level_key, levels, reference_level
from .design import (
    OF_STIMULUS,
    RESPOND,
    RunningHistory,
    build_animal,
    by_option,
    common_columns,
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
    "RESPOND",
    "RunningHistory",
    "build_animal",
    "by_option",
    "common_columns",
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
