"""Which of a table's columns holds what."""

import difflib
import re
from collections.abc import Sequence

from ..errors import InputError
from ..settings import Settings
from ..wording import listed
from .cells import Cells, as_text
from .header import name_key
from .regressors import user_columns

IBL_CONTRASTS = ("contrastLeft", "contrastRight")
IBL_REWARD = "feedbackType"
_IBL_SESSION = "session_start_time"  # in a table of many sessions, `session` is a random id
_LOOKALIKES = {
    "subject": r"(subj(ect)?|animal|mouse|rat|monkey|participant)_?(id|name|num(ber)?|no|nr)?",
    "session": r"(sess(ion)?|day|date)_?(id|name|num(ber)?|no|nr|index|idx|date)?",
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
    for role, pattern in _LOOKALIKES.items():
        if role not in layout and getattr(columns, role) is None:
            _check_lookalikes(cells, layout, role, pattern)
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


def _check_lookalikes(cells: Cells, layout: Layout, role: str, pattern: str) -> None:
    """Passing over a column `mouse` would join all mice into one, and nobody might notice."""
    for name, column in cells.frame.items():
        if name not in layout.values() and re.fullmatch(pattern, name_key(name)):
            values = [value for value in as_text(column).unique() if value]
            if len(values) > 1:
                raise InputError(
                    f"{cells.name} has no column {role!r}, so it would be one {role}, but its "
                    f"column {name!r} holds {listed(values, 3)}.\nSet data.columns.{role} to "
                    f"{name!r} or, if it really is one {role}, to false."
                )
