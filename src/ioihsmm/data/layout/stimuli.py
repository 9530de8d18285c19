"""A trial's stimulus or cue, and the response that it calls for."""

import numpy as np
from numpy.typing import NDArray

from ...settings.data import DataSettings
from ...support.wording import listed
from ..formats import Cells, Column
from ..formats.numerals import read_numbers
from .codes import GO_WORDS, OTHER_SIDE, SIDES, codings, or_none, sides
from .columns import IBL_CONTRASTS, Layout, is_native

_ROUNDING = 1e-6


def read_stimuli(cells: Cells, layout: Layout, data: DataSettings) -> tuple[NDArray, NDArray]:
    """`stimulus` as in `Animal.trials`, and the code of the response that it calls for, or 0."""
    level, side = (
        Column(cells, layout[role]) if role in layout else None for role in ("stimulus", "side")
    )
    if is_native(layout):
        left, right = (Column(cells, layout[name]) for name in IBL_CONTRASTS)
        stimulus = _contrasts(left, right, data)
    elif side and data.options:
        return _cue(level, side, data)
    elif side and data.choice.go:
        return _signal(level, side, data)
    elif side:
        stimulus = _lateral(level, side, data)
    elif level:
        stimulus = _strength(level, data, needed=np.True_) * SIDES[data.positive]
    else:
        stimulus = np.zeros(len(cells.frame))
    return stimulus, np.where(stimulus > 0, 1, -1) if level and data.choice.go else np.sign(
        stimulus
    )


def leaning(cells: Cells, layout: Layout, data: DataSettings) -> NDArray[np.float64]:
    """(rows,) the stimulus's sign as far as it can be read, and otherwise 0."""
    if "side" in layout:
        return np.nan_to_num(Column(cells, layout["side"]).coded(sides(data)))
    if "stimulus" not in layout:
        return np.zeros(len(cells.frame))
    column = Column(cells, layout["stimulus"])
    numbers = np.nan_to_num(read_numbers(column.texts, cells.decimal)[0])
    return column.spread(np.sign(numbers)) * SIDES[data.positive]


def _cue(level: Column | None, side: Column, data: DataSettings) -> tuple[NDArray, NDArray]:
    cue = side.coded(or_none(sides(data), data))
    side.refuse(
        np.isnan(cue),
        f"a cue that is one of the options ({listed(data.options)}), or an empty cell",
        "List it in data.options or, if it stands for a trial without a cue, in data.choice.none.",
    )
    strength = _strength(level, data, needed=cue != 0) if level else np.ones(len(cue))
    if level:
        level.refuse(strength < 0, "the cue's strength, which is not negative")
    return strength * (cue != 0), cue


def _signal(level: Column | None, side: Column, data: DataSettings) -> tuple[NDArray, NDArray]:
    """The side says what is called for, however weak the stimulus. A no-go trial may have none."""
    if not level:
        return (due := _side(side, data, needed=np.True_)), due
    due = _side(side, data, needed=~(side.missing & level.missing))
    strength = _strength(level, data, needed=(due > 0) | ~level.missing)
    level.refuse((strength < 0) & (due > 0), "no negative strength on a trial that calls for a go")
    due = np.where(due > 0, 1, -1)
    return np.abs(strength) * due, due


def _lateral(level: Column | None, side: Column, data: DataSettings) -> NDArray[np.float64]:
    if not level:
        return _side(side, data, needed=np.True_)
    strength = _strength(level, data, needed=np.True_)
    sign = _side(side, data, needed=strength != 0)
    level.refuse(
        (strength < 0) & (sign == SIDES[data.positive]),
        f"no negative strength where {side.name!r} is on the {data.positive}",
        f"If {side.name!r} is the rewarded side, name it in data.columns.correct instead.",
        [{"positive": OTHER_SIDE[data.positive]}],
    )
    return np.abs(strength) * sign


def _contrasts(left: Column, right: Column, data: DataSettings) -> NDArray[np.float64]:
    left.refuse(left.missing & right.missing, f"a contrast here or in {right.name!r}")
    on_left, on_right = (_strength(side, data, needed=~side.missing) for side in (left, right))
    left.refuse(on_left < 0, "a contrast of 0 or more")
    right.refuse(on_right < 0, "a contrast of 0 or more")
    left.refuse(
        (on_left > 0) & (on_right > 0),
        f"no contrast where {right.name!r} has one",
        "For stimuli on both sides, add a column with their signed difference, and name it in "
        "data.columns.stimulus.",
    )
    return on_right - on_left


def _strength(column: Column, data: DataSettings, needed: NDArray | np.bool_) -> NDArray:
    """(rows,) from −1 to 1, and 0 where the cell is no number and not `needed`."""
    full = data.full_strength
    numbers = column.numbers(hundred_percent=100 if full > 1 else 1)
    if (unknown := needed & ~np.isfinite(numbers)).any():
        are_sides = np.isfinite(column.coded(SIDES | GO_WORDS)).any() or np.isnan(numbers).all()
        advice = "A column of sides or cues goes in data.columns.side." * bool(are_sides)
        if data.choice.go and not data.columns.side:
            advice = "Name in data.columns.side the column that says which trials call for a go."
        as_side = {"columns": {"stimulus": False, "side": column.name}}
        changes = [as_side] if are_sides and not data.columns.side else []
        column.refuse(unknown, "the stimulus's strength as a number", advice, changes)
    numbers = np.nan_to_num(numbers)
    largest = float(np.abs(numbers).max())
    column.refuse(
        np.abs(numbers) > full * (1 + _ROUNDING),
        f"a stimulus from {0 if data.options else -full:g} to {full:g}",
        f"The largest is {largest:g}. data.full_strength is that of the strongest possible one.",
        [{"full_strength": value} for value in sorted({max(100, largest), largest}, reverse=True)],
    )
    return np.clip(numbers / full, -1, 1)


def _side(column: Column, data: DataSettings, needed: NDArray | np.bool_) -> NDArray[np.float64]:
    side = column.coded(sides(data))
    if (unknown := needed & np.isnan(side)).any():
        what = "what the stimulus calls for" if data.choice.go else "the stimulus's side"
        names = ("nogo", "go") if data.choice.go else ("left", "right")
        column.refuse(unknown, f"{what} ({listed(sides(data))})", *codings(column, "side", names))
    return np.nan_to_num(side)
