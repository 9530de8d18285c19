"""The record, in every folder of results, of what made it."""

import json
from pathlib import Path
from typing import Any

from .. import __version__
from ..errors import InputError
from ..settings import Settings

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
Record = dict[str, Any]


def provenance(settings: Settings, input_hash: str) -> Record:
    """The content of `provenance.json`. It spells out every setting, since defaults may change."""
    return {
        "format_version": FORMAT_VERSION,
        "ioihsmm_version": __version__,
        "seed": settings.seed,
        "input_hash": input_hash,
        "settings": settings.model_dump(mode="json"),
    }


def read_provenance(folder: Path) -> Record:
    """The record in `folder`; empty if it has none of ours. Refuses a newer format."""
    record = read_json(folder / PROVENANCE)
    if not isinstance(record.get("format_version"), int):
        return {}
    if record["format_version"] > FORMAT_VERSION:
        raise InputError(
            f"{folder} has format_version {record['format_version']}, and ioihsmm {__version__} "
            f"reads up to {FORMAT_VERSION}. Upgrade ioihsmm."
        )
    return record if {"ioihsmm_version", "input_hash", "settings"} <= record.keys() else {}


def read_json(path: Path) -> Record:
    """Empty if the file is missing or damaged."""
    try:
        content = json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError, ValueError):
        return {}
    return content if isinstance(content, dict) else {}
