"""Writes and removes the tables and figures of one of `layout.PARTS`."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from ..results.provenance import provenance
from ..support.files import atomic, read_table, write_json, write_table
from .layout import Layout
from .study import Study

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def publish(
    study: Study,
    part: str,
    tables: Mapping[str, pd.DataFrame],
    figures: Iterable[tuple[str, "Figure", str]] = (),
) -> None:
    """Write tables by name, each (name, figure, caption), and last the record that lists them."""
    from ..plots.style import save_figure

    paths, drawn = study.paths, []
    for name, table in tables.items():
        write_table(table, paths.table(part, name))
    for name, figure, caption in figures:
        save_figure(figure, paths.figure(name))
        write_caption(caption, paths.figure(name, ".txt"))
        drawn.append(name)
    record = provenance(study.settings, "" if part == "planning" else study.roster.input_hash)
    listed = {"tables": list(tables), "figures": drawn, "warnings": study.warnings}
    write_json(record | listed, paths.record(part))


def write_caption(caption: str, path: Path) -> None:
    """A figure's caption, as plain text."""
    with atomic(path) as temporary:
        temporary.write_text(caption + "\n", encoding="utf-8")


def contents(paths: Layout, part: str) -> dict[str, list[str]]:
    """The names of the `tables` and `figures` that a part has now, and its `warnings`."""
    path = paths.record(part)
    record = json.loads(path.read_bytes()) if path.exists() else {}
    return {kind: record.get(kind, []) for kind in ("tables", "figures", "warnings")}


def withdraw(paths: Layout, part: str) -> None:
    """Remove what `publish` wrote, and nothing else."""
    names = contents(paths, part)
    tables = [paths.table(part, name) for name in names["tables"]]
    figures = [paths.figure(n, s) for n in names["figures"] for s in (".png", ".pdf", ".txt")]
    for path in (*tables, *figures, paths.record(part)):
        path.unlink(missing_ok=True)


def gather(files: Iterable[Path]) -> pd.DataFrame:
    """The rows of several tables, in order."""
    return pd.concat(map(read_table, files), ignore_index=True)
