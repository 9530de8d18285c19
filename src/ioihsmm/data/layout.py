"""Which of a table's columns holds what."""

import difflib
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..errors import InputError
from ..settings import Settings
from ..support.wording import listed
from .cells import Cells, as_text
from .header import name_key
from .numerals import to_numbers
from .regressors import user_columns

IBL_CONTRASTS = ("contrastLeft", "contrastRight")
IBL_REWARD = "feedbackType"
_IBL_SESSION = "session_start_time"  # in a table of many sessions, `session` is a random id
_SUFFIX = "_?(id|name|num(ber)?|no|nr|index|idx|date)?"
_LOOKALIKES = {
    "subject": (f"(subj(ect)?|animal|mouse|rat|monkey|participant){_SUFFIX}", "it is one animal"),
    "session": (f"(sess(ion)?|day|date){_SUFFIX}", "each file is one session"),
    "trial": (f"(n_?)?trial{_SUFFIX}", "the rows are in the order of the trials"),
    "stimulus": (r"(stim(ulus)?_?)?(contrast|coherence|strength)", "all stimuli are alike"),
}

Layout = dict[str, str]
"""The table's name for each standard column that it has, and for IBL's contrasts."""


def wanted_names(settings: Settings) -> list[str]:
    """The names by which a header is recognised."""
    names = [given or role for role, given in settings.data.columns]
    return [*names, *IBL_CONTRASTS, IBL_REWARD, *user_columns(settings.regressors)]


def find_layout(cells: Cells, settings: Settings, among_files: bool) -> Layout:
    """Refuses a table that lacks a needed column, or seems to have it under another name."""
    columns = settings.data.columns
    layout = {}
    for role, given in columns:
        if given:
            layout[role] = require_column(cells, given, f"data.columns.{role}")
        elif given is None and role != "side" and (found := find_column(cells, role)):
            layout[role] = found

    contrasts = {name: found for name in IBL_CONTRASTS if (found := find_column(cells, name))}
    if len(contrasts) == 2 and not (columns.stimulus or columns.side):
        layout.pop("stimulus", None)
        layout |= contrasts
        for role, name in (("reward", IBL_REWARD), ("session", _IBL_SESSION)):
            if getattr(columns, role) is None and (found := find_column(cells, name)):
                layout[role] = found

    absent = [] if "choice" in layout else ["choice"]
    if not layout.keys() & {"stimulus", "side", *IBL_CONTRASTS}:
        absent.insert(0, "stimulus")
    one_session = among_files or is_native(layout) or columns.session is False
    if "session" not in layout and not one_session:
        absent.insert(0, "session")
    if absent:
        raise _absent(cells, absent)
    _check_distinct(cells, layout)
    for role in _LOOKALIKES:
        found_otherwise = role == "stimulus" and is_native(layout)
        if role not in layout and getattr(columns, role) is None and not found_otherwise:
            _check_lookalikes(cells, layout, role)
    return layout


def is_native(layout: Layout) -> bool:
    """Whether the stimulus is in IBL's own columns."""
    return IBL_CONTRASTS[0] in layout


def find_column(cells: Cells, name: str) -> str | None:
    """The table's spelling of a column's name."""
    found = [column for column in cells.frame if name_key(column) == name_key(name)]
    if len(found) > 1:
        raise InputError(
            f"{cells.name}: expected one column {name!r}, found {listed(found)}. "
            "Rename or remove all but one."
        )
    return found[0] if found else None


def require_column(cells: Cells, name: str, setting: str) -> str:
    """The table's spelling of a column that a setting names."""
    if found := find_column(cells, name):
        return found
    near = difflib.get_close_matches(name, list(cells.frame), n=1)
    raise InputError(
        f"{cells.name}: expected the column {name!r} that {setting} names, found "
        f"{listed(list(cells.frame))}." + (f" Did you mean {near[0]!r}?" if near else "")
    )


def _absent(cells: Cells, roles: Sequence[str]) -> InputError:
    lines = [
        f"{cells.name}: expected the column{'s' * (len(roles) > 1)} {listed(roles)}, "
        f"found {listed(list(cells.frame))}.",
        "Give your own names in the configuration (--config):",
        "  data:",
        f"    columns: {{{', '.join(f'{role}: YOUR_COLUMN' for role in roles)}}}",
    ]
    if "session" in roles:
        lines.append("If the whole table is one session, write `session: false` there.")
    return InputError("\n".join(lines))


def _check_distinct(cells: Cells, layout: Layout) -> None:
    roles: dict[str, str] = {}
    for role, name in layout.items():
        if (first := roles.setdefault(name, role)) != role:
            raise InputError(
                f"{cells.name}: the column {name!r} cannot be both {first} and {role}. Name "
                "another in data.columns, or write `false` there for the one that you lack."
            )


def _check_lookalikes(cells: Cells, layout: Layout, role: str) -> None:
    """Passing over a column `mouse` would join all mice into one, and nobody might notice."""
    pattern, default = _LOOKALIKES[role]
    for name, column in cells.frame.items():
        if name in layout.values() or not re.fullmatch(pattern, name_key(name)):
            continue
        texts = as_text(column)
        values = [value for value in texts.unique() if value]
        if len(values) > 1 and (role != "trial" or _out_of_order(texts)):
            raise InputError(
                f"{cells.name} has no column {role!r}, which means that {default}, but its "
                f"column {name!r} holds {listed(values, 3)}.\nSet data.columns.{role} to "
                f"{name!r} or, if really {default}, to false."
            )


def _out_of_order(trials: pd.Series) -> bool:
    """Whether numbers fall otherwise than at the start of a session."""
    numbers = to_numbers(trials)
    falls = np.diff(numbers) < 0
    return bool((falls & (numbers[1:] > 1)).sum() > 0.1 * len(falls))
