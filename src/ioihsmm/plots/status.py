"""The training room's table, for a terminal and as a page. It draws SVG, as Matplotlib is slow."""

import io
import textwrap
from collections.abc import Sequence
from typing import Any

import jinja2
import numpy as np
import pandas as pd
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from .. import __version__
from ..analysis.flags import FLAGS, rules_in_words
from ..analysis.status import AnimalStatus, status_table
from ..settings import Settings
from ..support.wording import counted

COLUMNS = 80
WIDTH, HEIGHT, MARGIN, AXIS = 250, 72, 6, 26
"""Pixels of a curve."""
_KEY = (
    "Performance, and its change since the session before, are in percent, with 95% intervals. "
    "After the stage come the sessions in it."
)


def status_text(table: pd.DataFrame, simulated: bool) -> str:
    """A line per animal, and notes below. Long names take further lines."""
    cells = [_cells(row) for row in table.to_dict("records")]
    lines = _grid(_headings(table), cells, gap=2)
    if len(lines) > len(cells) + 1:
        lines = _grid(_headings(table), cells, gap=1)
    notes = [f"{own['subject']}: {note}" for own in cells for note in own["notes"]]
    notes += [_KEY, *_luck(table), _tally(table) + " These data are simulated." * simulated]
    below = [textwrap.fill(_printable(note), COLUMNS, subsequent_indent="  ") for note in notes]
    return "\n".join([*lines, "", *below])


def status_page(statuses: Sequence[AnimalStatus], settings: Settings, simulated: bool) -> str:
    """`status.html`, which loads nothing and runs nothing. The most urgent animals come first."""
    table = status_table(statuses)
    longest = max((len(each.curve) for each in statuses if each.curve is not None), default=0)
    animals = [
        {"row": row, "cells": _cells(row), "curve": _curve(status.curve, row, longest)}
        for row, status in zip(table.to_dict("records"), statuses, strict=True)
    ]
    ranks = table["flag"].map(FLAGS.index, "ignore").fillna(-1)
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("ioihsmm.plots", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("status.html").render(
        animals=[animals[position] for position in np.argsort(ranks, stable=True)],
        headings=[name for name in _headings(table) if name not in ("subject", "flag")],
        tally=_tally(table),
        key=[_KEY, *_luck(table)],
        rules=rules_in_words(settings.status),
        simulated=simulated,
        made=f"ioihsmm {__version__}, preset {settings.model.name}, seed {settings.seed}",
        width=WIDTH,
        height=HEIGHT,
        axis=AXIS,
    )


def _grid(headings: list[str], cells: list[dict[str, Any]], gap: int) -> list[str]:
    names = ("subject", "session")
    columns = (Column(name, overflow="fold", no_wrap=name not in names) for name in headings)
    grid = Table(*columns, box=None, pad_edge=False, padding=(0, gap, 0, 0))
    for own in cells:
        grid.add_row(*(Text(_printable(own[name])) for name in headings))
    buffer = io.StringIO()
    Console(file=buffer, width=COLUMNS, color_system=None, force_jupyter=False).print(grid)
    return [line.rstrip() for line in buffer.getvalue().splitlines()]


def _headings(table: pd.DataFrame) -> list[str]:
    leans = [name for name in ("bias", "criterion") if table[name].notna().any()]
    return ["subject", "session", "stage", "performance", "change", *leans, "flag"]


def _cells(row: dict[Any, Any]) -> dict[str, Any]:
    def text(form: str, *names: str, scale: int = 1) -> str:
        values = [row[name] for name in names]
        return "" if pd.isna(values[0]) else form.format(*(value * scale for value in values))

    def interval(form: str, name: str) -> str:
        return text(form, name, f"{name}_low", f"{name}_high", scale=100)

    doubtful = row["converged"] is False
    doubt = text("NOT converged after {:,} sweeps, so its row is in doubt", "sweeps") * doubtful
    return {
        "subject": row["subject"],
        "session": text("{}", "session"),
        "stage": text("{} ({})", "stage", "sessions_in_stage"),
        "performance": interval("{:.0f} ({:.0f}-{:.0f})", "performance"),
        "change": interval("{:+z.0f} ({:+z.0f},{:+z.0f})", "change"),
        "bias": text("{:.2f}", "bias"),
        "criterion": text("{:+z.2f}", "criterion"),
        "flag": (text("{}", "flag") or "none") + "?" * doubtful,
        "notes": [note.rstrip(".") + "." for note in (doubt, text("{}", "reason")) if note],
    }


def _luck(table: pd.DataFrame) -> list[str]:
    note = "Setbacks are not looked for where no stimulus tells the correct response."
    return [note] if table["lucky"].any() else []


def _tally(table: pd.DataFrame) -> str:
    counts = {name.replace("_", " "): (table["flag"] == name).sum() for name in FLAGS}
    counts["without a flag"] = table["flag"].isna().sum()
    parts = ", ".join(f"{count} {name}" for name, count in counts.items() if count)
    return f"{counted(len(table), 'animal')}: {parts}."


def _printable(text: str) -> str:
    """A name must not steer the terminal."""
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)


def _curve(curve: pd.DataFrame | None, row: dict[Any, Any], longest: int) -> dict[str, Any] | None:
    """Shapes in pixels. All curves have one scale of sessions."""
    if curve is None:
        return None
    known = curve.dropna(subset="performance")
    floor = min(row["chance"] - 0.1, known["performance_low"].min())

    def y(performance: Any) -> Any:
        return np.round(MARGIN + (HEIGHT - 2 * MARGIN) * (1 - performance) / (1 - floor), 1)

    x = np.round(AXIS + (WIDTH - AXIS - MARGIN) * (known.index + 0.5) / longest, 1)
    mean, low, high = (
        list(zip(x, y(known[f"performance{end}"]), strict=True)) for end in ("", "_low", "_high")
    )
    titles = map("{}: {:.0%}".format, known["session"], known["performance"])
    return {
        "band": " ".join(f"{x},{y}" for x, y in low + high[::-1]),
        "line": " ".join(f"{x},{y}" for x, y in mean),
        "points": list(zip(mean, titles, strict=True)),
        "marks": {name: (y(row[name]), f"{row[name]:.0%}") for name in ("chance", "ready_at")},
    }
