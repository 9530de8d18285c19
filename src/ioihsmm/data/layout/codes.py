"""What the codes of responses, sides and outcomes mean, and what to offer where one is unknown."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from natsort import natsorted
from numpy.typing import NDArray

from ...settings.data import DataSettings, SideCoding
from ...settings.task import MAX_OPTIONS
from ...settings.text import value_key
from ...support.wording import listed
from ..formats import Column, name_key
from ..formats.column import MISSING
from ..questions import Change
from .columns import IBL_REWARD, Layout, is_native

Meanings = dict[str, int]
"""Each spelling's code. Of two that are spelt alike, the later counts."""

SIDES = {"left": -1, "l": -1, "right": 1, "r": 1}
OTHER_SIDE = {"left": "right", "right": "left"}
GO_WORDS = {"go": 1, "nogo": -1, "no-go": -1, "no_go": -1, "no go": -1}
TRUTH = {"true": 1, "false": 0}
YES_OR_NO = {"1": 1, "0": 0, "y": 1, "n": 0, **TRUTH}
_ACTS = {
    **GO_WORDS,
    **dict.fromkeys(("lick", "press", "peck"), 1),
    **dict.fromkeys(("nolick", "no lick", "no_lick", "wait", "hold", "withhold"), -1),
}
_IBL_CHOICES = {"1": -1, "-1": 1, "0": 0}  # the wheel's direction
_FEW = 3


def responses(data: DataSettings) -> Meanings:
    """The responses' codes, as in `Animal.choice`."""
    options = {option: code for code, option in enumerate(data.options, 1)}
    return options or _pair(data.choice) or SIDES


def sides(data: DataSettings) -> Meanings:
    """The same for `data.columns.side`."""
    if data.options:
        return responses(data)
    if data.choice.go:
        return _pair(data.side) or GO_WORDS | responses(data)
    return _pair(data.side) or SIDES | {"-1": -SIDES[data.positive], "1": SIDES[data.positive]}


def or_none(meanings: Meanings, data: DataSettings) -> Meanings:
    """With 0 for an empty cell or `NA`, unless that is given a meaning."""
    return dict.fromkeys(MISSING, 0) | meanings | dict.fromkeys(data.choice.none, 0)


def read_choices(column: Column, layout: Layout, data: DataSettings) -> NDArray[np.float64]:
    """(rows,) as in `Animal.choice`, and NaN for a value without a meaning."""
    return column.coded(or_none(_responses(layout, data), data))


def checked_choices(
    column: Column, layout: Layout, data: DataSettings, leaning: Callable[[], NDArray]
) -> NDArray[np.float64]:
    """The same, or a doubt. Its first answer has the choices follow the `leaning` (rows,)."""
    choice = read_choices(column, layout, data)
    if not (unknown := np.isnan(choice)).any():
        return choice
    known, strange = listed(_responses(layout, data)), _values(column, unknown)
    changes: list[Change] = [{"choice": {"none": [*data.choice.none, *strange]}}]
    changes *= len(strange) <= _FEW
    values = _values(column, choice != 0)
    if len(values) > MAX_OPTIONS:
        beyond = column.coded(dict.fromkeys(values[MAX_OPTIONS:], 1)) == 1
        column.refuse(
            unknown if data.options else beyond,
            f"one of at most {MAX_OPTIONS} options",
            f"The column holds {len(values):,} different responses. Is data.columns.choice the "
            "right column? If so, join some of them, or list in data.choice.none those that are "
            "no response.",
            changes,
        )
    if data.options:
        more = [{"options": [*data.options, *natsorted(strange)]}]
        advice = "List it in data.options or, if it is no response, in data.choice.none."
        column.refuse(
            unknown, f"one of the options ({known}) or an empty cell", advice, changes + more
        )
    if data.choice.go:
        advice = "List it in data.choice.go, data.choice.nogo or data.choice.none."
        column.refuse(unknown, f"a go or a no-go ({known}) or an empty cell", advice, changes)

    expected, are_open = f"one of two responses ({known}) or an empty cell", not data.choice.left
    if are_open and (coding := _go_nogo(column)):
        column.refuse(unknown, expected, "These look like go and no-go.", [{"choice": coding}])
    if np.isin(choice, (-1, 1)).any():
        advice = "If this is a side, list it in data.choice.left or data.choice.right."
    else:
        advice, changes = codings(column, "choice", ("left", "right", "none"), leaning())
        advice = f"Which value is left is never guessed, since laboratories disagree. {advice}"
    if len(values) > 2:
        advice += f" A task with up to {MAX_OPTIONS} responses lists them in data.options."
        changes += [{"options": natsorted(values)}] * are_open
    elif are_open:
        advice += " A go/no-go task has go and nogo in place of left and right."
    column.refuse(unknown, expected, advice, changes)
    return choice


def read_correct(column: Column, layout: Layout, data: DataSettings) -> NDArray[np.float64]:
    """(rows,) the right response's code, or 0."""
    own = _responses(layout, data)
    words: Meanings = {} if data.options else sides(data) if data.choice.go else SIDES
    meanings = words | or_none(own, data)
    correct = column.coded(meanings | words if data.side.go else meanings)
    is_outcome = (np.isfinite(column.coded(YES_OR_NO)) | column.missing).all()
    column.refuse(
        np.isnan(correct),
        f"the {'better side' if words is SIDES else 'right response'}, coded like the choices "
        f"({listed(own)}), or an empty cell",
        "List a value for which none is better in data.choice.none. A column that says whether "
        "the choice was correct can be named as both reward and correct.",
        [{"columns": {"reward": column.name}}, {"columns": {"correct": None}}] * int(is_outcome),
    )
    return correct


def read_rewards(
    columns: list[Column], data: DataSettings, hits: NDArray, responded: NDArray[np.bool_]
) -> NDArray[np.float64]:
    """(rows,) 1 if any of the columns says so, 0, or NaN. The likelier answer rewards `hits`."""
    reward = np.fmax.reduce([_reward(column, data, hits) for column in columns])
    blank = np.isnan(reward) & responded
    if not data.reward.rewarded and blank.sum() > _FEW and set(reward[reward >= 0]) == {1}:
        columns[0].refuse(
            blank,
            "an outcome, as no trial is marked as unrewarded",
            "Such a cell could mean no reward, or an unknown one.",
            [
                {"reward": {"unrewarded": ["0", *blanks], "rewarded": "*"}}
                for blanks in (_values(columns[0], blank), [])
            ],
        )
    return reward


def codings(
    column: Column, key: str, meanings: tuple[str, ...], higher: NDArray | float = 0.0
) -> tuple[str, list[Change]]:
    """Advice on a column's codes, and both ways to give two of them the first two `meanings`.

    In the first way, the second meaning goes to the code on whose rows `higher` is so.
    """
    rows = pd.DataFrame({"text": column.spread(column.texts), "higher": higher})[~column.missing]
    spellings = {value_key(text): text for text in rows["text"].value_counts().index}
    values = list(spellings.values())
    form = ", ".join(f"{meaning}: VALUES" for meaning in meanings)
    advice = f"The column holds {listed(sorted(values), 6) or 'nothing'}. "
    advice += f"Say what they mean in data.{key}: {{{form}}}."
    if not 2 <= len(values) <= len(meanings):
        return advice, []
    if spellings.keys() == _IBL_CHOICES.keys():  # 0 lies between the sides
        values.sort(key=lambda text: value_key(text) == "0")
    means = rows.groupby("text")["higher"].mean()
    pair = sorted(values[:2], key=lambda text: (means[text], text))
    both = ([*way, *values[2:]] for way in (pair, pair[::-1]))
    return advice, [{key: dict(zip(meanings, each, strict=False))} for each in both]


def _pair(coding: SideCoding) -> Meanings:
    return dict.fromkeys(coding.left + coding.nogo, -1) | dict.fromkeys(coding.right + coding.go, 1)


def _responses(layout: Layout, data: DataSettings) -> Meanings:
    names = [name_key(layout.get(role)) for role in ("choice", "reward")]
    is_ibls = is_native(layout) and names == ["choice", name_key(IBL_REWARD)]
    return SIDES | _IBL_CHOICES if is_ibls and responses(data) is SIDES else responses(data)


def _values(column: Column, rows: NDArray[np.bool_]) -> list[str]:
    """One spelling of each value on these rows, as they first occur."""
    return [*{value_key(t): t for t in pd.unique(column.spread(column.texts)[rows])}.values()]


def _go_nogo(column: Column) -> Change | None:
    """The coding of a column with words for a go, and words or only empty cells for a no-go."""
    acts = column.coded(_ACTS)
    go, nogo = _values(column, acts > 0), _values(column, acts < 0)
    nogo = nogo or _values(column, column.missing)
    return {"go": go, "nogo": nogo} if go and nogo else None


def _reward(column: Column, data: DataSettings, hits: NDArray) -> NDArray[np.float64]:
    own = dict.fromkeys(data.reward.rewarded, 1) | dict.fromkeys(data.reward.unrewarded, 0)
    meanings = own or YES_OR_NO | {"-1": 0}
    reward = column.coded(meanings)
    if "*" in data.reward.rewarded:
        reward[np.isnan(reward) & ~column.missing] = 1
    if (unknown := np.isnan(reward) & ~column.missing).any():
        advice, changes = codings(column, "reward", ("unrewarded", "rewarded"), hits)
        if not changes and np.isfinite(column.coded({"0": 0, "": 0})).any():  # amounts, or marks
            changes = [{"reward": {"unrewarded": ["0", ""], "rewarded": "*"}}]
        changes.append({"columns": {"reward": False}})  # correct choices then count as rewarded
        column.refuse(unknown, f"an outcome ({listed(meanings)}) or an empty cell", advice, changes)
    return reward
