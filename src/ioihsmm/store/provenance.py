"""The record, in every folder of results, of what made it."""

import json
from copy import deepcopy
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from .. import __version__
from ..errors import InputError
from ..settings import Settings
from ..settings.load import merged

FORMAT_VERSION = 2
PROVENANCE = "provenance.json"
FIRST_DEFAULTS: dict[str, Any] = {
    "model": {"preset": "paper", "wander": False},
    "validation": {
        "crossval": {
            "hide_from_history": False,
            "models": ["ioihsmm", "psytrack", "session_glm", "static_glm"],
        }
    },
}
"""Where the defaults of format 1 differ from today's. Its records may leave these keys out."""
_AFTER_SAMPLING = ("analysis", "diagnostics", "figures", "neural", "validation", "workflow")


def provenance(settings: Settings, input_hash: str) -> dict[str, Any]:
    """The content of `provenance.json`. It spells out every setting, since defaults may change."""
    return {
        "format_version": FORMAT_VERSION,
        "ioihsmm_version": __version__,
        "seed": settings.seed,
        "input_hash": input_hash,
        "settings": settings.model_dump(mode="json"),
    }


def read_provenance(folder: Path) -> dict[str, Any] | None:
    """The record in `folder`, or None if it has none of ours. Refuses a newer format."""
    try:
        record = json.loads((folder / PROVENANCE).read_bytes())
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError, ValueError):
        return None
    if not isinstance(record, dict) or not isinstance(record.get("format_version"), int):
        return None
    if record["format_version"] > FORMAT_VERSION:
        raise InputError(
            f"{folder} has format_version {record['format_version']}, and ioihsmm {__version__} "
            f"reads up to {FORMAT_VERSION}. Upgrade ioihsmm."
        )
    return record if {"ioihsmm_version", "input_hash", "settings"} <= record.keys() else None


def stored_settings(record: dict[str, Any]) -> Settings:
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
