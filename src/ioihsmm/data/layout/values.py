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
from ...support.wording import listed
from ..animal import ANOTHER, BARRED, CORRECT, CUE, OUR_COLUMNS
from ..formats import Cells, Column, as_text, name_key
from ..formats.column import MISSING
from ..formats.numerals import read_numbers
from ..limits import MAX_REGRESSOR_VALUE
from ..regressors.conditions import has_value, named_reference
from ..regressors.design import OPTION, STANDARD_COLUMNS, user_columns
from .codes import TRUTH, YES_OR_NO, checked_choices, read_correct, read_rewards
from .columns import Layout, columns_of, find_column, require_column
from .stimuli import leaning, read_stimuli


def read_values(cells: Cells, layout: Layout, settings: Settings) -> dict[str, Any]:
    """`stimulus`, `choice`, `reward` and `OUR_COLUMNS` as in `Animal.trials`, then the user's."""
    data, use = settings.data, settings.regressors
    values = _trials(cells, layout, data)
    closed = _closed(cells, layout, data, values["choice"]) if data.columns.available else {}
    if closed:
        values[BARRED] = (2 ** np.arange(len(closed)) @ np.array([*closed.values()])).astype(
            np.int16
        )
    features = [
        factor.strip() for name in use.use for factor in name.split(":") if OPTION in factor
    ]
    idle = {f.replace(OPTION, option): rows for f in features for option, rows in closed.items()}

    taken = {name for role, name in layout.items() if role not in ("correct", "time", "date")}
    for name in user_columns(use, partial(find_column, cells)):
        if name != "trial":
            found = require_column(cells, name, "regressors.use")
            values[name] = _regressor(cells, found, layout, use, idle.get(name, np.False_))
            taken.add(found)
    reserved = ("subject", *OUR_COLUMNS, *STANDARD_COLUMNS)
    for label, column in cells.frame.items():
        if label not in taken and name_key(label) not in reserved:
            values.setdefault(label, _other(column, cells.decimal))
    return values


def _trials(cells: Cells, layout: Layout, data: DataSettings) -> dict[str, NDArray]:
    """What was shown, chosen and earned, and what was right."""
    choice = np.zeros(len(cells.frame))
    if "choice" in layout:
        lean = partial(leaning, cells, layout, data)
        choice = checked_choices(Column(cells, layout["choice"]), layout, data, lean)
    stimulus, called = read_stimuli(cells, layout, data)
    correct = called * (stimulus != 0) if data.options else called
    by_reward = "correct" in layout and layout["correct"] == layout.get("reward")
    if "correct" in layout and not by_reward:
        correct = read_correct(Column(cells, layout["correct"]), layout, data)
    earns = (choice == correct) & (choice > 0 if data.choice.go else choice != 0)
    reward = np.where(correct == 0, np.nan, earns)
    if outcomes := [Column(cells, name) for name in columns_of(layout, "reward")]:
        reward = read_rewards(outcomes, data, earns, choice != 0)
    if by_reward:
        other = ANOTHER * (choice != 0) if data.options else -choice
        correct = np.select([reward == 1, reward == 0], [choice, other], 0)

    values = {"stimulus": stimulus + 0.0, "choice": choice.astype(np.int8), "reward": reward}
    if data.options and "side" in layout:
        values[CUE] = called.astype(np.int8)
    if "correct" in layout or (data.choice.go and layout.keys() >= {"stimulus", "side"}):
        values[CORRECT] = correct.astype(np.int8)
    return values


def _closed(
    cells: Cells, layout: Layout, data: DataSettings, choice: NDArray
) -> dict[str, NDArray[np.bool_]]:
    """For each option, (rows,) whether it could not be chosen."""
    closed = {}
    for code, option in enumerate(data.options, 1):
        name = str(data.columns.available).replace(OPTION, option)
        column = Column(cells, require_column(cells, name, "data.columns.available"))
        is_open = column.coded(YES_OR_NO)
        column.refuse(np.isnan(is_open), f"whether {option!r} was available ({listed(YES_OR_NO)})")
        closed[option] = is_open == 0
        if (chosen := closed[option] & (choice == code)).any():
            advice = f"The column {column.name!r} marks it as unavailable on this trial."
            Column(cells, layout["choice"]).refuse(chosen, "an available option", advice)
    return closed


def _regressor(
    cells: Cells, name: str, layout: Layout, settings: RegressorSettings, idle: NDArray | np.bool_
) -> NDArray[np.float64] | pd.api.extensions.ExtensionArray:
    """Numbers, or the text of a condition. On `idle` rows it has no effect, and may be empty."""
    if name_key(name) in OUR_COLUMNS:
        raise InputError(f"regressors.use: the name {name!r} is reserved. Rename the column.")
    if name in (layout.get("choice"), *columns_of(layout, "reward")):
        raise InputError(
            f"regressors.use: {name!r} would give away the choice that is to be predicted. "
            "For the previous trial's, use choice_1 or feedback."
        )
    column = Column(cells, name)
    reference = named_reference(name, settings)
    numbers = np.where(idle & column.missing, 0, column.numbers())
    if np.isnan(numbers).all() and np.isfinite(truths := column.coded(TRUTH)).all():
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
