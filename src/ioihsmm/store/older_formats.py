"""All that is known of what earlier releases stored: its settings, its files, what is still good.

Format 1 has no entries, so its other records must say which files are ours. They also serve for a
folder that was copied without its hidden files.
"""

import shutil
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from .. import __version__
from ..errors import InputError
from ..settings import Settings
from ..settings.load import merged
from ..support.files import read_table
from .folder import HIDDEN
from .kinds import KINDS, PARTS, key
from .provenance import FIRST_DEFAULTS, PROVENANCE, Record, read_json, read_provenance

_AFTER_SAMPLING = (
    "analysis",
    "diagnostics",
    "figures",
    "neural",
    "status",
    "validation",
    "workflow",
)
_DESCRIBED_BY_0_1 = (
    "states.csv sessions.csv psychometrics.csv cooccupancy.csv captions.txt overview.png "
    "overview.pdf session.png session.pdf diagnostics.png diagnostics.pdf"
)
_FURTHER = {"checks": ("checks.pdf",), "export": ("states_filtered.csv",)}
_BOOKKEEPING = ("cohort/ledger", "cohort/settings")
_PUBLISHED = {
    "score": ("crossval", "scores"),
    "recover_case": ("recovery", "scores", "segments"),
    "recover_replay": ("recovery", "scores", "segments"),
}


def stored_settings(record: Record) -> Settings:
    """A record's settings. Keys that it lacks keep the meaning that they had; retired ones go.

    So do retired values, but only of settings that say nothing of the trials or their draws.
    """
    given = deepcopy(merged(FIRST_DEFAULTS, record["settings"]))
    while True:
        try:
            return Settings.model_validate(given, extra="ignore")
        except ValidationError as error:
            where = error.errors()[0]["loc"] or ("validation",)  # its variants are checked last
            if where[0] not in _AFTER_SAMPLING or not _drop(given, where):
                raise InputError(
                    f"ioihsmm {__version__} cannot use settings saved by "
                    f"{record['ioihsmm_version']}. If that is newer, upgrade ioihsmm.\n{error}"
                ) from None


def _drop(nested: dict[str, Any], keys: tuple[Any, ...]) -> bool:
    """Delete the innermost of these keys that `nested` has. Say whether it had any."""
    if not keys or keys[0] not in nested:
        return False
    if not (isinstance(nested[keys[0]], dict) and _drop(nested[keys[0]], keys[1:])):
        del nested[keys[0]]
    return True


def study_record(root: Path) -> Record:
    """The provenance of the study in this folder; empty if there is none, or another result."""
    record = read_provenance(root)
    return {} if {"subject", "command"} & record.keys() else record


def is_unlisted_study(root: Path) -> bool:
    """Whether the folder holds a study without entries."""
    begun = study_record(root) or any(root.glob("cohort/settings/download-*"))
    listed = (root / HIDDEN / "cohort.json").exists()
    return bool(begun or (root / "cohort/ledger/.opened").exists()) and not listed


def unlisted_files(folder: Path, kind: str, in_study: bool) -> tuple[list[str], bool]:
    """The files of a result that has no entry, and whether a record vouches for them."""
    names, sure = list(KINDS[kind].files), True
    if kind in ("fit", "describe"):
        record = read_provenance(folder)
        sure = "subject" in record
        if not sure and not all((folder / name).exists() for name in KINDS["fit"].files[:2]):
            names = []
        elif kind == "describe" and (folder / HIDDEN / "fit.json").exists() and not in_study:
            names = []  # the fit has not been described yet
        elif kind == "describe" and sure:
            listed = record.get("files", _DESCRIBED_BY_0_1.split())
            names = [name for name in listed if name not in KINDS["fit"].files]
    elif kind in PARTS:
        names = []
        for part in (kind, "population_converged") if kind == "population" else (kind,):
            if record := read_provenance(folder / part):
                drawn = [f"figures/{name}" for name in record.get("figures", [])]
                names += [f"{part}/{name}.csv" for name in record.get("tables", [])]
                names += [f"{name}.{end}" for name in drawn for end in ("png", "pdf", "txt")]
                names.append(f"{part}/{PROVENANCE}")
    elif kind == "scores":
        names = names if read_provenance(folder).get("command") == "crossval" else []
    elif kind == "download":
        names = names if "ioihsmm_version" in read_json(folder / "manifest.json") else []
    elif not in_study:
        names = []
    elif kind == "cohort":
        names += [f"{place}{PROVENANCE}" for place in ("", "cohort/", "work/")]
        animals = read_json(folder / names[0]).get("fitted", ())
        names += [f"cohort/trials/{animal}.parquet" for animal in animals]
    elif kind == "report":
        page = folder / names[0]
        names = (
            names if page.is_file() and b"<title>Learning states of" in page.read_bytes() else []
        )
    else:
        names += _FURTHER.get(kind, ())
    return [name for name in names if (folder / name).exists()], sure


def scores_key(out: Path) -> str | None:
    """That of what `ioihsmm crossval` left in `out`, if its two tables count the same trials."""
    with suppress(OSError, ValueError, KeyError):
        scores, summed = (read_table(out / f"{name}.csv") for name in ("scores", "differences"))
        if scores["trials"].sum() == summed.dropna(subset="subject")["trials"].sum():
            record = read_provenance(out)
            return key("score", stored_settings(record), record["input_hash"], [])
    return None


def sampled_with(root: Path, kind: str, name: str) -> Settings | None:
    """The settings that gave a job's rows in `work/`, if a part published just those rows."""
    from pandas.testing import assert_frame_equal

    part, *tables = _PUBLISHED.get(kind, ("",))
    if part and (record := read_provenance(root / part)):
        with suppress(OSError, ValueError, KeyError, AssertionError):
            for file, table in zip(KINDS[kind].files, tables, strict=True):
                rows = read_table(root / KINDS[kind].folder.format(name) / file)
                published = read_table(root / part / f"{table}.csv")
                own = published[published["subject"] == rows["subject"][0]].reset_index(drop=True)
                assert_frame_equal(own[list(rows)], rows, check_dtype=False)
            return stored_settings(record)
    return None


def forget_bookkeeping(root: Path) -> None:
    """Delete what a study kept in place of entries."""
    for name in _BOOKKEEPING:
        shutil.rmtree(root / name, ignore_errors=True)
    for stamp in root.glob("cohort/.read-*"):
        stamp.unlink()
