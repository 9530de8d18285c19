"""Which of a table's columns holds what."""

import difflib
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from ...errors import InputError
from ...settings import Settings
from ...settings.text import value_key
from ...support.wording import listed
from ..formats import Cells, as_text, name_key
from ..formats.column import MISSING
from ..questions import Doubt
from ..regressors import OF_STIMULUS, factors, is_built_in, user_columns
from ..regressors.design import OPTION
from ..regressors.traces import find_trace
from .lookalikes import is_named_like

IBL_CONTRASTS = ("contrastLeft", "contrastRight")
IBL_REWARD = "feedbackType"
IBL_SESSION = "session_start_time"  # in a table of many sessions, `session` is a random id
_IF_NAMED = ("side", "correct", "time", "date")
_WITHOUT = {
    "subject": "it is one animal",
    "session": "each file is one session",
    "stimulus": "all stimuli are alike",
}

Layout = dict[str, str]
"""The table's name for each standard column that it has, and for IBL's contrasts."""


def wanted_names(settings: Settings) -> list[str]:
    """The names by which a header is recognised."""
    names = [
        given or role for role, given in _roles(settings) if given or role not in _IF_NAMED[1:]
    ]
    return [
        *names,
        *IBL_CONTRASTS,
        IBL_REWARD,
        *user_columns(settings.regressors),
        *settings.data.keep,
    ]


def columns_of(layout: Layout, role: str) -> list[str]:
    """The table's names for the subject, the session or the reward, which may take several."""
    return [name for key, name in layout.items() if key.split()[0] == role]


def _roles(settings: Settings) -> Iterator[tuple[str, Any]]:
    """`data.columns`, with the further columns of a list as `reward 2`…"""
    for role, given in settings.data.columns:
        if role == "available":
            continue
        if isinstance(given, tuple):
            first, *others = given or [None]
            yield role, first
            yield from ((f"{role} {number}", name) for number, name in enumerate(others, 2))
        else:
            yield role, given


def find_layout(
    cells: Cells, settings: Settings, among_files: bool, need_choice: bool = True
) -> Layout:
    """Refuses a table that lacks a needed column, or seems to have it under another name."""
    columns = settings.data.columns
    layout = {}
    for role, given in _roles(settings):
        optional = not need_choice and role.startswith(("choice", "reward"))
        if given and optional and not find_column(cells, given):
            continue
        if given:
            layout[role] = require_column(cells, given, f"data.columns.{role.split()[0]}")
        elif given is None and role not in _IF_NAMED and (found := find_column(cells, role)):
            layout[role] = found
    if columns.stimulus is None and "side" in layout and layout.get("stimulus") == layout["side"]:
        del layout["stimulus"]

    contrasts = {name: found for name in IBL_CONTRASTS if (found := find_column(cells, name))}
    used = [part for name in settings.regressors.use for part in factors(name)]
    _check_regressors(used, settings)
    of_stimulus = [n for n in used if n in OF_STIMULUS and is_built_in(n, settings.regressors)]
    if settings.data.options and columns.has_stimulus and "side" not in layout:
        raise _no_cue(cells, layout, settings.data.options)
    has_stimulus = settings.task.has_sides and (columns.has_stimulus or bool(of_stimulus))
    if len(contrasts) == 2 and has_stimulus and not (columns.stimulus or columns.side):
        layout.pop("stimulus", None)
        layout |= contrasts
        for role, name in (("reward", IBL_REWARD), ("session", IBL_SESSION)):
            if getattr(columns, role) is None and (found := find_column(cells, name)):
                layout[role] = found

    absent = [] if "choice" in layout or not need_choice else ["choice"]
    if not layout.keys() & {"stimulus", "side", *IBL_CONTRASTS}:
        if columns.has_stimulus:
            absent.insert(0, "stimulus")
        elif of_stimulus:
            raise InputError(
                f"regressors.use has {listed(of_stimulus)}, but data.columns.stimulus says that "
                "the task has no stimulus. Leave regressors.use out, for a default that suits it."
            )
        elif need_choice and not layout.keys() & {"correct", "reward"} and uses_rewards(settings):
            absent.append("reward")
    one_session = among_files or is_native(layout) or columns.session is False
    if absent:
        raise _absent(cells, ["session"] * ("session" not in layout and not one_session) + absent)
    _check_distinct(cells, layout)
    for role in _WITHOUT:
        found_otherwise = role == "stimulus" and is_native(layout)
        if role not in layout and getattr(columns, role) is None and not found_otherwise:
            _check_lookalikes(cells, layout, role, needed=role == "session" and not one_session)
    return layout


def key_layout(cells: Cells, settings: Settings, roles: Sequence[str]) -> Layout:
    """The columns in these roles, of a table that may have lost any of them."""
    layout = {name: found for name in IBL_CONTRASTS if (found := find_column(cells, name))}
    native = {"session": IBL_SESSION, "reward": IBL_REWARD} if layout else {}
    for role in roles:
        given = getattr(settings.data.columns, role)
        if isinstance(given, tuple) and all(find_column(cells, name) for name in given):
            layout |= {
                key: require_column(cells, name, role)
                for key, name in _roles(settings)
                if key.split()[0] == role
            }
            continue
        names = [given if isinstance(given, str) else native.get(role, role), role]
        present = [*filter(None, map(partial(find_column, cells), names))]
        if given is not False and present:
            layout[role] = present[0]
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
    if "stimulus" in roles:
        lines.append("If the task has no stimulus, as a bandit, write `stimulus: false` there.")
        lines.append("If a column only names the stimulus's side, or the cue, give it as `side`.")
    return InputError("\n".join(lines))


def _check_regressors(used: list[str], settings: Settings) -> None:
    options = settings.data.options
    if options and (sides := [name for name in used if name in ("right", "left")]):
        raise InputError(
            f"regressors.use has {listed(sides)}, but a task with data.options has no sides. Use "
            "`cue`, or leave regressors.use out, for a default that suits it."
        )
    if not options and (features := [name for name in used if OPTION in name]):
        raise InputError(
            f"regressors.use has {listed(features)}, a feature of each option, but data.options "
            "lists none. For two sides, give a column with the right's value less the left's."
        )


def _no_cue(cells: Cells, layout: Layout, options: Sequence[str]) -> Doubt:
    """A strength says nothing of which option was cued."""
    keys, changes = set(map(value_key, options)), []
    for name in cells.frame:
        if name == layout.get("stimulus") or name not in layout.values():
            texts = as_text(cells.frame[name]).unique()[: 3 * len(keys)]
            values = set(map(value_key, texts)) - (set(MISSING) - keys)
            if values <= keys and 2 * len(values) > len(keys):
                changes.append({"columns": {"side": name}})
    return Doubt(
        f"{cells.name}: with data.options, expected the column of the cued option in "
        f"data.columns.side, found none named. The columns are {listed(list(cells.frame))}. "
        "If the task has no cue, set data.columns.stimulus to false.",
        [*changes, *[{"columns": {"stimulus": False}}] * ("stimulus" not in layout)],
    )


def uses_rewards(settings: Settings) -> bool:
    """Whether a regressor depends on the outcomes of earlier trials."""
    used = (part for name in settings.regressors.use for part in factors(name))
    traces = (find_trace(name, settings.regressors) for name in used)
    return any(trace and trace.kind != "choice" for trace in traces)


def _check_distinct(cells: Cells, layout: Layout) -> None:
    roles: dict[str, str] = {}
    for role, name in layout.items():
        first = roles.setdefault(name, role)
        if first != role and not (role == "correct" and first in ("side", "reward")):
            raise InputError(
                f"{cells.name}: the column {name!r} cannot be both {first} and {role}. Name "
                "another in data.columns, or write `false` there for the one that you lack."
            )


def _check_lookalikes(cells: Cells, layout: Layout, role: str, needed: bool) -> None:
    """Passing over a column `mouse` would join all mice into one, and nobody might notice."""
    unused = (name for name in cells.frame if name not in layout.values())
    alike = {
        n: set(as_text(cells.frame[n]).unique()) - {""} for n in unused if is_named_like(n, role)
    }
    names = [name for name, values in alike.items() if len(values) > 1]
    changes = [{"columns": {role: name}} for name in (*names, False)]
    if names:
        raise Doubt(
            f"{cells.name} has no column {role!r}, which means that {_WITHOUT[role]}, but its "
            f"column {names[0]!r} holds {listed(sorted(alike[names[0]]), 3)}.",
            changes,
        )
    if needed:
        raise Doubt(str(_absent(cells, [role])), changes)
