"""A column of rewards that would be passed over, while correct choices count as rewarded."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..animal import CUE
from ..layout.columns import uses_rewards
from ..layout.lookalikes import is_named_like
from ..questions import Doubt, warn
from .rows import Rows, label_of

_MOST_VALUES = 4
_ENOUGH = 15
_CHANCE = 1e-6
_CLOSE = 0.35  # a correlation; rewards of 70% against 30% give about 0.38


def check_rewards(animal: Rows) -> None:
    """Ask where a regressor would be wrong. Otherwise only the accuracy is at stake, so warn."""
    rows, matters = animal.rows, uses_rewards(animal.settings)
    _check_correct_rejections(animal)
    if not animal.is_open("reward") or "choice" not in animal.layout:
        return
    can_earn = rows["choice"] > 0 if animal.settings.task.go_nogo else rows["choice"] != 0
    known = rows[rows["reward"].notna() & can_earn]
    correct = known["reward"].to_numpy() == 1
    own = [name for name in animal.others if name == label_of(name) != animal.layout.get("correct")]
    names = [name for name in own if _differs(name, known, correct, matters)]
    problem = (
        f"{animal.subject}: without a column 'reward', correct choices count as rewarded, but "
    )
    if names:
        problem += f"the column {names[0]!r} looks like rewards, and differs from them."
    else:
        problem += "the regressors of a task without a stimulus need its real rewards. "
        problem += "If no column has them, add one."
    if matters and (names or not animal.settings.data.columns.has_stimulus):
        names = names or [n for n in own if n not in animal.steady and rows[n].nunique() == 2]
        raise Doubt(problem, [{"columns": {"reward": name}} for name in (*names, False)])
    if names:
        warn(f"{problem} Name it in data.columns.reward, or write false there.")


def _check_correct_rejections(animal: Rows) -> None:
    """True rewards are 0 after any no-go, so they cannot say which of those were correct."""
    name, held = animal.layout.get("correct"), animal.rows["reward"][animal.rows["choice"] < 0]
    if not (animal.settings.task.go_nogo and name and name == animal.layout.get("reward")):
        return
    if len(held) >= _ENOUGH and not (held == 1).any():
        raise Doubt(
            f"{animal.subject}: by the column {name!r}, none of its {len(held):,} no-gos was "
            "correct. A correct no-go earns no reward, so data.columns.correct needs a column "
            "that says what was called for, or whether the choice was correct.",
            [{"columns": {"correct": None}}],
        )


def _differs(name: str, known: pd.DataFrame, correct: NDArray[np.bool_], matters: bool) -> bool:
    """Whether a column seems to hold outcomes that are not just whether the choice was correct."""
    column = known[name].replace("", None) if known[name].dtype.kind == "O" else known[name]
    numeric = column.dtype.kind in "iuf"
    named = is_named_like(name, "reward")
    matters = matters and column.nunique() <= _MOST_VALUES  # licks, too, go with correct choices
    if column.nunique() > _MOST_VALUES and numeric and (column == 0).any():
        column = (column > 0).astype(float).where(column.notna())  # an amount
    elif column.nunique() == 1 or column.nunique() > _MOST_VALUES:
        column = column.notna()  # the time of a reward, or a mark for one
    elif numeric and column.notna().all() and (column > 0).all():
        named = False  # the size of the reward that is on offer
    filled = column.notna().to_numpy()
    codes, correct, known = pd.factorize(column[filled])[0], correct[filled], known[filled]
    if not codes.any() or _tells(codes, correct):
        return False
    if named and _varies_by_trial(codes, known):
        return True
    if matters and _follows(codes, correct, known["session"].to_numpy()):
        return True
    return _only_when_correct(codes, correct, known["stimulus"].to_numpy())


def _follows(codes: NDArray[np.int64], correct: NDArray[np.bool_], session: NDArray) -> bool:
    """Whether two values go closely with correct and wrong, either way round in each session."""
    if codes.max() > 1:
        return False
    from scipy.special import chdtrc  # slow to import, and seldom needed

    sessions = pd.DataFrame({"a": codes, "b": correct, "both": codes * correct}).groupby(session)
    mean, size = sessions.mean(), sessions.size()
    spread = np.sqrt(mean["a"] * (1 - mean["a"]) * mean["b"] * (1 - mean["b"]))
    if not (varies := spread > 0).any():
        return False
    r = ((mean["both"] - mean["a"] * mean["b"]) / spread)[varies].abs()
    chance = chdtrc(len(r), (size[varies] * r**2).sum())
    return bool(np.average(r, weights=(size * spread)[varies]) > _CLOSE and chance < _CHANCE)


def _tells(codes: NDArray[np.int64], fact: NDArray) -> bool:
    """Whether each value goes with only one of the `fact`, which is true, false or a code."""
    return len(np.unique((fact.max() + 1) * codes + fact)) == len(np.unique(codes))


def _varies_by_trial(codes: NDArray[np.int64], known: pd.DataFrame) -> bool:
    """Not a setting of the session, nor the rewarded side."""
    by_session = pd.Series(codes).groupby(known["session"].to_numpy()).nunique()
    side = known.get(CUE, known["stimulus"] > 0).to_numpy(np.int64)
    return by_session.max() > 1 and not _tells(codes, side)


def _only_when_correct(codes: NDArray, correct: NDArray[np.bool_], stimulus: NDArray) -> bool:
    """Whether all errors have one value, and too many correct choices another for chance."""
    if correct.all() or len(np.unique(codes[~correct])) > 1:
        return False
    given = codes != codes[~correct][0]
    if np.count_nonzero(np.diff(given)) < 0.1 * len(given):  # a late phase without errors
        return False
    share = pd.Series(given).groupby(pd.cut(np.abs(stimulus), 8), observed=True).transform("mean")
    return np.log1p(-share[~correct]).sum() < np.log(_CHANCE)
