"""Simulated choices in a user's own table, so that it is read as the real one was."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..settings import Settings
from .animal import CORRECT, Animal
from .formats import by_position, name_key, read_cells
from .formats.numerals import read_numbers
from .layout.columns import columns_of, find_layout
from .read import Source

_WORDS = {-1: "left", 1: "right"}


def with_responses(
    table: Source, rows: NDArray, read: Animal, played: Animal, settings: Settings
) -> pd.DataFrame:
    """The table with the choices and rewards of `played`, and its further column `state`.

    A data frame keeps its order, index, columns and codes. Files come back in the standard ones.
    `read` and `rows` are what `read_like` gave for the table.
    """
    trials = played.trials
    if not isinstance(table, pd.DataFrame):
        sides = {"choice": "choice", "correct": CORRECT}
        words = {name: trials[own].map(_WORDS) for name, own in sides.items() if own in trials}
        return trials.assign(**words).drop(columns=CORRECT, errors="ignore")

    data, order = settings.data, np.argsort(rows)
    cells = read_cells(by_position(table), (), data)
    layout = find_layout(cells, settings, among_files=False, need_choice=False)
    own = {str(label).strip(): label for label in table.columns}
    frame = table.iloc[rows[order]].copy()

    def write(role: str, name: str | None, codes: Mapping[int, object]) -> None:
        label = own.get(name, name) if name else getattr(data.columns, role)
        label = label if isinstance(label, str) else role
        if label in frame:  # the table's own spelling of each value comes first
            spelt = zip(read.trials[role][order], frame[label], strict=True)
            codes = {**codes, **{value: cell for value, cell in spelt if not np.isnan(value)}}
        standard = next((other for other in frame if name_key(other) == role), role)
        frame[label] = frame[standard] = trials[role][order].map(codes).to_numpy()

    outcomes = columns_of(layout, "reward")
    if len(outcomes) > 1:
        frame, outcomes = frame.drop(columns=[own.get(name) for name in outcomes]), []
    write("choice", layout.get("choice"), _codes(data.choice.left, data.choice.right, -1) or _WORDS)
    codes = _codes(data.reward.unrewarded, data.reward.rewarded, 0) or {0: 0, 1: 1}
    write("reward", next(iter(outcomes), None), codes)
    return frame.assign(state=trials["state"][order].to_numpy())


def _codes(low: tuple[str, ...], high: tuple[str, ...], value: int) -> dict[int, object]:
    """The first spellings of `value` and of 1, as numbers if both are."""
    if not low:
        return {}
    texts = pd.Series([low[0], high[0]])
    numeric = np.isfinite(read_numbers(texts, ".")[0]).all()
    return dict(zip((value, 1), pd.to_numeric(texts) if numeric else texts, strict=True))
