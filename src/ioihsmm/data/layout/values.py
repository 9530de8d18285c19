"""From a table's own coding to the standard stimulus, choice, reward and regressors."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...errors import InputError
from ...settings import Settings
from ...settings.data import DataSettings
from ...settings.regressors import RegressorSettings
from ...settings.text import value_key
from ...support.wording import listed
from ..animal import ANOTHER, CORRECT, CUE
from ..formats import Cells, Column, as_text, name_key
from ..formats.column import MISSING
from ..formats.numerals import read_numbers
from ..limits import MAX_REGRESSOR_VALUE
from ..questions import Change
from ..regressors.conditions import has_value, named_reference
from ..regressors.design import STANDARD_COLUMNS, user_columns
from .columns import (
    IBL_CONTRASTS,
    IBL_REWARD,
    Layout,
    columns_of,
    find_column,
    is_native,
    require_column,
)

_SIDES = {"left": -1, "l": -1, "right": 1, "r": 1}
OTHER_SIDE = {"left": "right", "right": "left"}
_IBL_CHOICES = {"1": -1, "-1": 1, "0": 0}  # the wheel's direction
_TRUTH = {"true": 1, "false": 0}
_REWARDS = {"1": 1, "0": 0, "-1": 0, "y": 1, "n": 0, **_TRUTH}
_ROUNDING = 1e-6


def read_values(cells: Cells, layout: Layout, settings: Settings) -> dict[str, Any]:
    """`stimulus`, `choice` and `reward` as in `Animal.trials`, then the user's other columns."""
    data = settings.data
    stimulus, ours = _stimulus(cells, layout, data) + 0.0, {}  # no negative zero
    choice = np.zeros(len(stimulus))
    if "choice" in layout:
        choice = _choice(Column(cells, layout["choice"]), layout, data)
    correct = np.sign(stimulus)
    if data.options and "side" in layout:
        ours[CUE] = _side(Column(cells, layout["side"]), data, needed=np.False_).astype(np.int8)
        correct = correct * ours[CUE]
    elif data.choice.go and data.columns.has_stimulus:
        correct = np.where(stimulus > 0, 1, -1)
    by_reward = "correct" in layout and layout["correct"] == layout.get("reward")
    if "correct" in layout and not by_reward:
        correct = _correct(Column(cells, layout["correct"]), layout, data)
    if outcomes := [_reward(Column(cells, name), data) for name in columns_of(layout, "reward")]:
        reward = np.fmax.reduce(outcomes)
    else:
        reward = np.where(correct == 0, np.nan, choice == correct)
        reward *= choice > 0 if data.choice.go else 1
    if by_reward and data.options:
        correct = np.select([reward == 1, reward == 0], [choice, ANOTHER], 0) * (choice != 0)
    elif by_reward:
        correct = choice * np.nan_to_num(2 * reward - 1)
    values = {"stimulus": stimulus, "choice": choice.astype(np.int8), "reward": reward} | ours
    if "correct" in layout:
        values[CORRECT] = correct.astype(np.int8)

    taken = {name for role, name in layout.items() if role not in ("correct", "time", "date")}
    for name in user_columns(settings.regressors, partial(find_column, cells)):
        if name != "trial":
            found = require_column(cells, name, "regressors.use")
            values[name] = _regressor(cells, found, layout, settings.regressors)
            taken.add(found)
    for label, column in cells.frame.items():
        if label not in taken and name_key(label) not in ("subject", CORRECT, *STANDARD_COLUMNS):
            values.setdefault(label, _other(column, cells.decimal))
    return values


def _meanings(*spellings: tuple[tuple[str, ...], int]) -> dict[str, int]:
    return {text: meaning for texts, meaning in spellings for text in texts}


def _stimulus(cells: Cells, layout: Layout, data: DataSettings) -> NDArray[np.float64]:
    if is_native(layout):
        left, right = (Column(cells, layout[name]) for name in IBL_CONTRASTS)
        return _contrasts(left, right, data)
    if not layout.keys() & {"stimulus", "side"}:
        return np.zeros(len(cells.frame))
    if data.options:
        cued = _side(Column(cells, layout["side"]), data, needed=np.False_) != 0
        named = "stimulus" in layout
        return cued * (_strength(Column(cells, layout["stimulus"]), data, cued) if named else 1.0)
    if "stimulus" not in layout:
        return _side(Column(cells, layout["side"]), data, needed=np.True_)
    column, positive = Column(cells, layout["stimulus"]), _SIDES[data.positive]
    strength = _strength(column, data, needed=np.True_)
    if "side" not in layout:
        return strength * positive
    side = _side(Column(cells, layout["side"]), data, needed=strength != 0)
    column.refuse(
        (strength < 0) & (side == positive),
        f"no negative strength where {layout['side']!r} is on the {data.positive}",
        f"If {layout['side']!r} is the rewarded side, name it in data.columns.correct instead.",
        [{"positive": OTHER_SIDE[data.positive]}],
    )
    return np.abs(strength) * side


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
    """(rows,) from −1 to 1, and 0 where the cell is empty and not `needed`."""
    full = data.full_strength
    numbers = column.numbers(hundred_percent=100 if full > 1 else 1)
    if (unknown := needed & ~np.isfinite(numbers)).any():
        sides = np.isfinite(column.coded(_SIDES)).any()
        advice = "A column of sides goes in data.columns.side." if sides else ""
        column.refuse(unknown, "the stimulus's strength as a number", advice)
    numbers = np.nan_to_num(numbers)
    largest = float(np.abs(numbers).max())
    column.refuse(
        np.abs(numbers) > full * (1 + _ROUNDING),
        f"a stimulus from {-full:g} to {full:g}",
        f"The largest is {largest:g}. data.full_strength is that of the strongest possible one.",
        [{"full_strength": value} for value in sorted({max(100, largest), largest}, reverse=True)],
    )
    return np.clip(numbers / full, -1, 1)


def _side(column: Column, data: DataSettings, needed: NDArray | np.bool_) -> NDArray[np.float64]:
    signs = {"-1": -_SIDES[data.positive], "1": _SIDES[data.positive]}
    meanings = _meanings((data.side.left, -1), (data.side.right, 1)) or _SIDES | signs
    side = column.coded(_own_codes(data) or meanings)
    if (unknown := needed & np.isnan(side)).any():
        expected = f"the stimulus's side ({listed(meanings)})"
        column.refuse(unknown, expected, *_codings(column, "side", "left", "right"))
    return np.nan_to_num(side)


def _own_codes(data: DataSettings) -> dict[str, int]:
    options = {option: code for code, option in enumerate(data.options, 1)}
    return options or _meanings((data.choice.nogo, -1), (data.choice.go, 1))


def _responses(layout: Layout, data: DataSettings) -> tuple[dict[str, int], dict[str, int]]:
    """The codes of the sides; and those together with the codes for neither."""
    coding = data.choice
    sides = _own_codes(data) or _meanings((coding.left, -1), (coding.right, 1)) or _SIDES
    ibl = is_native(layout) and name_key(layout.get("reward")) == name_key(IBL_REWARD)
    if ibl and not coding.left and name_key(layout.get("choice")) == "choice":
        sides = sides | _IBL_CHOICES
    return sides, _meanings((MISSING, 0)) | sides | _meanings((coding.none, 0))


def _correct(column: Column, layout: Layout, data: DataSettings) -> NDArray[np.float64]:
    sides, meanings = _responses(layout, data)
    side = column.coded(_SIDES | meanings)
    column.refuse(
        np.isnan(side),
        f"the better side, coded like the choices ({listed(sides)}), or an empty cell",
        "List a value for which neither side is better in data.choice.none. A column that says "
        "whether the choice was correct can be named as both reward and correct.",
    )
    return side


def read_choices(column: Column, layout: Layout, data: DataSettings) -> NDArray[np.float64]:
    """(rows,) −1 left, +1 right, 0 no response, and NaN for a value without a meaning."""
    return column.coded(_responses(layout, data)[1])


def _choice(column: Column, layout: Layout, data: DataSettings) -> NDArray[np.float64]:
    sides, _ = _responses(layout, data)
    choice = read_choices(column, layout, data)
    unknown = np.isnan(choice)
    if unknown.any() and np.isin(choice, (-1, 1)).any():
        strange = set(column.spread(column.texts)[unknown])
        column.refuse(
            unknown,
            f"one of two responses ({listed(sides)}) or an empty cell",
            "The model knows two responses. If this is a side, list it in data.choice.left or "
            "data.choice.right.",
            [{"choice": {"none": [*data.choice.none, *strange]}}] * (len(strange) == 1),
        )
    if unknown.any():
        advice, changes = _codings(column, "choice", "left", "right", "none")
        never = "Which value is left is never guessed, since laboratories disagree."
        column.refuse(unknown, f"{listed(sides)} or an empty cell", f"{never} {advice}", changes)
    return choice


def _reward(column: Column, data: DataSettings) -> NDArray[np.float64]:
    meanings = _meanings((data.reward.rewarded, 1), (data.reward.unrewarded, 0)) or _REWARDS
    reward = column.coded(meanings)
    if "*" in data.reward.rewarded:
        reward[np.isnan(reward) & ~column.missing] = 1
    if (unknown := np.isnan(reward) & ~column.missing).any():
        advice, changes = _codings(column, "reward", "unrewarded", "rewarded")
        if not changes and np.isfinite(column.coded({"0": 0, "": 0})).any():  # amounts, or marks
            changes = [{"reward": {"unrewarded": ["0", ""], "rewarded": "*"}}]
        changes.append({"columns": {"reward": False}})  # correct choices then count as rewarded
        column.refuse(unknown, f"an outcome ({listed(meanings)}) or an empty cell", advice, changes)
    return reward


def _codings(column: Column, key: str, *meanings: str) -> tuple[str, list[Change]]:
    """Advice on a column's codes, and both ways to give its two commonest the first `meanings`."""
    texts = pd.Series(column.spread(column.texts)[~column.missing], dtype="str").value_counts()
    values = list({value_key(text): text for text in texts.index}.values())
    form = ", ".join(f"{meaning}: VALUES" for meaning in meanings)
    advice = f"The column holds {listed(sorted(values), 6) or 'nothing'}. "
    advice += f"Say what they mean in data.{key}: {{{form}}}."
    if not 2 <= len(values) <= len(meanings):
        return advice, []
    both = ([*sorted(values[:2], reverse=way), *values[2:]] for way in (False, True))
    return advice, [{key: dict(zip(meanings, each, strict=False))} for each in both]


def _regressor(
    cells: Cells, name: str, layout: Layout, settings: RegressorSettings
) -> NDArray[np.float64] | pd.api.extensions.ExtensionArray:
    """Numbers, or the text of a condition."""
    if name in (layout.get("choice"), *columns_of(layout, "reward")):
        raise InputError(
            f"regressors.use: {name!r} would give away the choice that is to be predicted. "
            "For the previous trial's, use choice_1 or feedback."
        )
    column = Column(cells, name)
    reference = named_reference(name, settings)
    numbers = column.numbers()
    if np.isnan(numbers).all() and np.isfinite(truths := column.coded(_TRUTH)).all():
        numbers = truths
    if reference is not None or np.isnan(numbers).all():
        blank = column.missing & ~has_value(cells.frame[name], ["none"])
        if reference is not None:
            blank &= ~has_value(cells.frame[name], [reference])
        column.refuse(
            blank,
            "a value of this regressor on every trial",
            "If that stands for the control condition, say so:\n  regressors:\n    "
            f"reference: {{{name}: {as_text(cells.frame[name]).iloc[blank.argmax()]!r}}}",
        )
        return as_text(cells.frame[name]).array
    column.refuse(
        ~np.isfinite(numbers),
        "a finite number in this regressor",
        "If its values are conditions, name the control in regressors.reference.",
    )
    column.refuse(
        np.abs(numbers) > MAX_REGRESSOR_VALUE,
        f"a regressor within the limit of ±{MAX_REGRESSOR_VALUE:,}",
        "Scale it to about −1…1.",
    )
    return numbers


def _other(column: pd.Series, decimal: str) -> NDArray | pd.api.extensions.ExtensionArray:
    """A column that is only carried along: as numbers if that loses nothing, not even of `007`."""
    if column.dtype.kind in "iuf":
        return column.to_numpy()
    codes, distinct = pd.factorize(column)
    texts = pd.Series(distinct)
    missing = texts.str.lower().isin(MISSING)
    if not missing.all() and (missing | texts.str.fullmatch("0|-?[1-9][0-9]*")).all():
        whole = [None if gap else int(text) for text, gap in zip(texts, missing, strict=True)]
        if all(abs(number or 0) < 2**63 for number in whole):
            values = pd.array(whole, dtype="Int64").take(codes)
            return values if missing.any() else values.to_numpy(np.int64)
    numbers, ambiguous = read_numbers(texts, decimal)
    identifiers = texts.str.fullmatch("0[0-9]+|-?[0-9]{16,}")
    if (missing | (np.isfinite(numbers) & ~ambiguous & ~identifiers)).all():
        return numbers[codes]
    return column.array
