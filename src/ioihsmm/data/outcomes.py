"""A column of rewards that would be passed over, while correct choices count as rewarded."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import InputError
from ..settings import Settings
from .layout import uses_rewards
from .lookalikes import is_named_like
from .notes import warn

_MOST_VALUES = 4
_CHANCE = 1e-6


def check_outcomes(
    subject: str, rows: pd.DataFrame, others: list[str], file: str, settings: Settings
) -> None:
    """Refuse where a regressor would be wrong; else only the accuracy is at stake, so warn."""
    known = rows[rows["reward"].notna() & (rows["choice"] != 0)]
    correct = known["reward"].to_numpy() == 1
    for name in others:
        if not _differs(name, known, correct):
            continue
        message = (
            f"{file} has no column 'reward', so correct choices count as rewarded, but the column "
            f"{name!r} looks like {subject}'s rewards, and differs from them.\nSet "
            f"data.columns.reward to {name!r} or, to count correct choices, to false."
        )
        if uses_rewards(settings):
            raise InputError(message)
        warn(message.replace("\n", " "))
        return


def _differs(name: str, known: pd.DataFrame, correct: NDArray[np.bool_]) -> bool:
    """Whether a column seems to hold outcomes that are not just whether the choice was correct."""
    column = known[name].replace("", None) if known[name].dtype.kind == "O" else known[name]
    if column.nunique() > _MOST_VALUES:
        if column.dtype.kind not in "iuf" or not (column == 0).any():
            return False
        column = (column > 0).astype(float).where(column.notna())  # an amount
    filled = column.notna().to_numpy()
    codes, correct, known = pd.factorize(column[filled])[0], correct[filled], known[filled]
    if not codes.any() or _tells(codes, correct):
        return False
    if is_named_like(name, "reward") and _varies_by_trial(codes, known):
        return True
    return _only_when_correct(codes, correct, known["stimulus"].to_numpy())


def _tells(codes: NDArray[np.int64], fact: NDArray[np.bool_]) -> bool:
    """Whether each value goes with only one of true and false."""
    return len(np.unique(2 * codes + fact)) == len(np.unique(codes))


def _varies_by_trial(codes: NDArray[np.int64], known: pd.DataFrame) -> bool:
    """Not a setting of the session, nor the rewarded side."""
    by_session = pd.Series(codes).groupby(known["session"].to_numpy()).nunique()
    return by_session.max() > 1 and not _tells(codes, known["stimulus"].to_numpy() > 0)


def _only_when_correct(codes: NDArray, correct: NDArray[np.bool_], stimulus: NDArray) -> bool:
    """Whether all errors have one value, and too many correct choices another for chance."""
    if correct.all() or len(np.unique(codes[~correct])) > 1:
        return False
    given = codes != codes[~correct][0]
    if np.count_nonzero(np.diff(given)) < 0.1 * len(given):  # a late phase without errors
        return False
    share = pd.Series(given).groupby(pd.cut(np.abs(stimulus), 8), observed=True).transform("mean")
    return np.log1p(-share[~correct]).sum() < np.log(_CHANCE)
