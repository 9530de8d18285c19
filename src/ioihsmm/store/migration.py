"""Studies without a ledger, as version 0.1.0 wrote them: what in them is ours, and still good."""

import csv
import json
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from ..settings import Settings
from .identity import key
from .layout import PARTS, Layout
from .provenance import read_provenance, stored_settings
from .roster import Roster
from .saved_fit import SavedFit
from .shelf import Shelf

Entry = dict[str, Any]
_CONVERGED = "population_converged"


def study_record(paths: Layout) -> dict[str, Any] | None:
    """The provenance of the study in this folder; None if there is none, or another result."""
    record = read_provenance(paths.root)
    return None if record is None or {"subject", "command"} & record.keys() else record


def is_study(paths: Layout) -> bool:
    """Version 0.1.0 wrote its record only after the download, but its stamps before."""
    stamps = paths.cohort.glob("settings/download-*")
    return study_record(paths) is not None or paths.ledger.is_dir() or any(stamps)


def unlisted_entries(paths: Layout) -> dict[str, Entry]:
    """The ledger's entries, from the study's other records. Only a download counts as current."""
    if not is_study(paths):
        return {}
    files: dict[str, list[Path]] = defaultdict(list)
    for part in (*PARTS, _CONVERGED):
        if record := read_provenance(paths.root / part):
            files["population" if part == _CONVERGED else part] += [
                paths.record(part),
                *(paths.table(part, name) for name in record.get("tables", [])),
                *(
                    paths.figure(name, suffix)
                    for name in record.get("figures", [])
                    for suffix in (".png", ".pdf", ".txt")
                ),
            ]
    for animal in Roster.read(paths.roster).fitted:
        files[f"describe/{animal}"] = [
            paths.checks(animal) / f"checks.{suffix}" for suffix in ("csv", "png", "pdf", "txt")
        ]
        files[f"export/{animal}"] = paths.outputs("export", animal)
    if paths.report.is_file() and b"<title>Learning states of" in paths.report.read_bytes():
        files["report"] = [paths.report]
    manifest = _manifest(paths)
    if manifest:
        files["download"] = paths.outputs("download")
    return {
        job: {
            "key": _download_key(paths, manifest) if job == "download" else None,
            "files": [path.relative_to(paths.root).as_posix() for path in found if path.exists()],
        }
        for job, found in files.items()
    }


def _manifest(paths: Layout) -> dict[str, Any]:
    try:
        manifest = json.loads((paths.download / "manifest.json").read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    return manifest if "ioihsmm_version" in manifest else {}


def _download_key(paths: Layout, manifest: dict[str, Any]) -> str | None:
    """That of the settings with which the download was last read, if it was made with them."""
    record = read_provenance(paths.cohort)
    if record is None or record["settings"]["data"]["ibl"] != manifest["settings"]:
        return None
    return key("download", stored_settings(record), {})


def shelve_rows(paths: Layout, shelf: Shelf, before: Roster, now: Roster) -> None:
    """Put the finished validation of `before` on the shelf, so that it is not sampled again."""
    same = {
        member.subject: (animal, member)
        for animal, member in now.fitted.items()
        if animal in before.fitted and before.fitted[animal].digest == member.digest
    }
    for settings, subject, tables in _by_subject(paths, "crossval", {"scores": "crossval"}):
        if subject in same:
            animal, member = same[subject]
            identity = key("score_crossval", settings, member.content)
            shelf.remembered("score_crossval", animal, identity, partial(_write, tables))

    names = {name: f"recovery_{name}" for name in ("scores", "segments")}
    for settings, subject, tables in _by_subject(paths, "recovery", names):
        if subject in same and (fit := SavedFit.at(paths.fit(same[subject][0]))):
            kind, name, inputs = "recover_replay", same[subject][0], [fit.run]
        elif subject in settings.validation.recovery.names:
            kind, name, inputs = "recover_case", subject, []
        else:
            continue
        shelf.remembered(kind, name, key(kind, settings, *inputs), partial(_write, tables))

    if record := read_provenance(paths.root / "planning"):
        tables = {"power": _rows(paths.table("planning", "power"))}
        identity = key("power", stored_settings(record))
        if tables["power"]:
            shelf.remembered("power", "design", identity, partial(_write, tables))

    for stamp in (*paths.cohort.glob(".read-*"), *paths.cohort.glob("settings/*-*")):
        stamp.unlink()


Tables = dict[str, list[list[str]]]


def _by_subject(
    paths: Layout, part: str, names: dict[str, str]
) -> Iterator[tuple[Settings, str, Tables]]:
    """A part's settings, and each subject's rows of its tables, under their new `names`."""
    record = read_provenance(paths.root / part)
    whole = {new: _rows(paths.table(part, old)) for old, new in names.items()}
    if record is None or not all(whole.values()):
        return
    for cell in dict.fromkeys(row[0] for row in next(iter(whole.values()))[1:]):
        tables = {
            name: [header, *(row for row in rows if row[0] == cell)]
            for name, (header, *rows) in whole.items()
        }
        yield stored_settings(record), cell.removeprefix("'"), tables


def _rows(path: Path) -> list[list[str]]:
    """As text, so that no digit changes."""
    if not path.exists():
        return []
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def _write(tables: Tables, folder: Path) -> None:
    for name, rows in tables.items():
        with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, lineterminator="\n").writerows(rows)
