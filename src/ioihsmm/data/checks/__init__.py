"""Doubts about a table that was read: first about an animal's rows, then about its behaviour."""

import pandas as pd

from .animals import input_warnings, warn_of_copies
from .groups import check_groups
from .rewards import check_rewards
from .rows import Rows
from .trials import check_repeats, check_trials, without_copies

__all__ = ["Rows", "examine", "input_warnings", "warn_of_copies"]


def examine(animal: Rows) -> pd.DataFrame:
    """An animal's trials in order, unless a column that has no role speaks against the reading."""
    animal = without_copies(animal)
    check_groups(animal)
    check_trials(animal)
    check_rewards(animal)
    trials = animal.in_order()
    check_repeats(animal, trials)
    return trials
