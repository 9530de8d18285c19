"""Simulated choices in a user's own table, so that it is read as the real one was."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..settings import Settings
from ..settings.data import DataSettings
from ..settings.text import value_key
from .animal import CORRECT, CUE, OUR_COLUMNS, Animal
from .formats import as_text, by_position, name_key, read_cells
from .formats.column import MISSING
from .layout.codes import or_none, responses
from .layout.columns import columns_of, find_layout
from .read import Source


def with_responses(
    table: Source, rows: NDArray, read: Animal, played: Animal, settings: Settings
) -> pd.DataFrame:
    """The table with the choices and rewards of `played`, and its further column `state`.

    A data frame keeps its order, index, columns and codes. Files come back in the standard ones.
    `read` and `rows` are what `read_like` gave for the table.
    """
    trials, data = played.trials, settings.data
    choices = _choice_codes(data)
    if not isinstance(table, pd.DataFrame):
        codes = {-1: "left", 1: "right"} if settings.task.has_sides else choices
        coded = {"choice": "choice", "side": CUE, "correct": CORRECT}
        words = {name: trials[own].map(codes) for name, own in coded.items() if own in trials}
        return trials.assign(**words).drop(columns=list(OUR_COLUMNS), errors="ignore")

    order = np.argsort(rows)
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
    write("choice", layout.get("choice"), choices)
    rewards = {0: (*data.reward.unrewarded, "0")[0], 1: (*data.reward.rewarded, "1")[0]}
    write("reward", next(iter(outcomes), None), _typed(rewards))
    return frame.assign(state=trials["state"][order].to_numpy())


def _choice_codes(data: DataSettings) -> dict[int, object]:
    """The first spelling of each response; and of none, where an empty cell is a response."""
    codes = {code: text for text, code in reversed(responses(data).items())}
    meanings = {value_key(text): code for text, code in or_none(responses(data), data).items()}
    if meanings[""]:
        codes[0] = next(t for t in (*data.choice.none, *MISSING) if not meanings[value_key(t)])
    return _typed(codes)


def _typed(codes: dict[int, str]) -> dict[int, object]:
    """As numbers if all are, and if that keeps their spelling, as it would not of `01`."""
    numbers = pd.to_numeric(pd.Series(codes), errors="coerce")
    return numbers.to_dict() if as_text(numbers).tolist() == list(codes.values()) else dict(codes)
