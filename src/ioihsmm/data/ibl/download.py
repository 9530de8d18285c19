"""From a release, a list of mice or a folder to one trial table and its manifest."""

import logging
from collections import Counter
from difflib import get_close_matches
from importlib.metadata import version
from pathlib import Path

import pandas as pd
from natsort import natsorted

from ... import __version__
from ...errors import InputError
from ...settings import Settings
from ...support.files import atomic, write_json
from ...support.wording import counted
from ..questions import warn
from .folder import Folder
from .remote import Aggregates, SessionFiles
from .server import Record, Server, Unusable
from .training import COLUMNS, training_trials

FORMAT_VERSION = 1

logger = logging.getLogger(__name__)


def download(settings: Settings, folder: Path) -> Path:
    """Write `trials.parquet`, which is returned, and `manifest.json` into `folder`.

    The table has IBL's native columns after `subject`, `session`, `trial` and `eid`. Neither file
    is touched before everything has arrived.
    """
    ibl = settings.data.ibl
    if ibl.folder:
        tables, found = _gather(Folder(ibl.folder), settings)
        found |= {"data_server": None, "files": [], "retry": False}
    elif ibl.release or settings.data.subjects:
        server = Server(ibl, (ibl.cache or folder / "cache").expanduser())
        tables, found = _gather(_layout(server, settings.data.subjects), settings)
        found |= {"data_server": server.account.data_server, "files": server.files}
        found["retry"] = server.failures > 0
    else:
        raise InputError("Name what to download: set data.ibl.release, data.subjects or both.")
    if found["retry"]:
        found["warnings"].append("Files that could not be fetched are asked for on the next run.")
    for message in found["warnings"]:
        warn(message)

    manifest = {
        "format_version": FORMAT_VERSION,
        "ioihsmm_version": __version__,
        "one_version": version("ONE-api"),
        "settings": ibl.model_dump(mode="json"),
        **found,
    }
    path = folder / "trials.parquet"
    with atomic(path) as temporary:
        columns = ["subject", "session", "trial", "eid", *COLUMNS, "reaction_time"]
        pd.concat(tables)[columns].to_parquet(temporary, index=False)
        write_json(manifest, folder / "manifest.json")
    return path


def _gather(
    layout: Aggregates | SessionFiles | Folder, settings: Settings
) -> tuple[list[pd.DataFrame], Record]:
    """The chosen mice's training sessions, and what the manifest says of them."""
    ibl = settings.data.ibl
    chosen, others = _choose(layout.subjects(settings.data.subjects), settings)
    tables: list[pd.DataFrame] = []
    entries, notes = [], []
    for number, subject in enumerate(chosen, 1):
        try:
            kept, sessions, lost = training_trials(layout.sessions(subject), ibl)
            reason = None if kept else _why_none(sessions)
        except Unusable as error:
            kept, sessions, lost, reason = [], [], [], str(error)
        tables += [table.assign(subject=subject) for table in kept]
        entries.append(
            {"subject": subject, "used": bool(kept), "reason": reason, "sessions": sessions}
        )
        if reason:
            notes.append(f"{subject} is left out: {reason}.")
        elif lost:
            notes.append(
                f"{subject}: {counted(len(lost), 'session')} of its training left out, which "
                f"shifts its stages. The first is {lost[0]['session'] or lost[0]['eid']}: "
                f"{lost[0]['reason']}."
            )
        outcome = reason or f"{len(kept)} of {len(sessions)} sessions used"
        logger.info("%s (%d of %d): %s", subject, number, len(chosen), outcome)
    if not tables:
        reasons = "".join(f"\n  {entry['subject']}: {entry['reason']}" for entry in entries[:10])
        raise InputError(f"None of the {len(chosen)} mice chosen has training trials.{reasons}")
    _warn_of_unknown(ibl.leave_out, [*entries, *others])
    found = {"subjects": entries, "not_selected": others, "warnings": notes}
    return tables, {"layout": layout.name, **found}


def _layout(server: Server, wanted: tuple[str, ...]) -> Aggregates | SessionFiles:
    settings = server.settings
    if settings.layout == "aggregates" or (settings.layout == "auto" and settings.release):
        aggregates = Aggregates(server)
        if settings.layout == "aggregates" or aggregates.subjects(wanted):
            return aggregates
    return SessionFiles(server)


def _choose(offered: set[str], everything: Settings) -> tuple[list[str], list[Record]]:
    """The mice to download, and the manifest's entries for the others. Names match exactly."""
    settings, wanted = everything.data.ibl, everything.data.subjects
    where = f"the release {settings.release!r}" if settings.release else settings.base_url
    if settings.folder:
        where = str(settings.folder)
    elif settings.release and not offered:
        raise InputError(
            f"{settings.base_url} lists no trials in {where}: "
            "check data.ibl.release and data.ibl.layout."
        )
    for subject in wanted:
        if subject not in offered:
            hint = "".join(f" Did you mean {n!r}?" for n in get_close_matches(subject, offered, 1))
            raise InputError(f"data.subjects: {where} has no mouse {subject!r}.{hint}")
    chosen: list[str] = []
    others = []
    # The animal of figures 1 and 2 comes first, so that no cap leaves it out.
    for subject in natsorted(offered, key=lambda name: (name != everything.figures.subject, name)):
        if wanted and subject not in wanted:
            others.append({"subject": subject, "reason": "not in data.subjects"})
        elif subject in settings.leave_out:
            others.append({"subject": subject, "reason": "named in data.ibl.leave_out"})
        elif len(chosen) == settings.max_subjects:
            others.append({"subject": subject, "reason": "beyond data.ibl.max_subjects"})
        else:
            chosen.append(subject)
    return natsorted(chosen), others


def _warn_of_unknown(leave_out: tuple[str, ...], mice: list[Record]) -> None:
    """Not an error, since a session may belong to a mouse that was not chosen."""
    known = {mouse["subject"] for mouse in mice}
    known |= {session["eid"] for mouse in mice for session in mouse.get("sessions", [])}
    if unknown := [name for name in leave_out if name not in known]:
        warn(f"data.ibl.leave_out names no mouse or session of this study: {unknown}.")


def _why_none(sessions: list[Record]) -> str:
    reasons = Counter(session["reason"] for session in sessions)
    details = "; ".join(f"{count} × {reason}" for reason, count in reasons.items())
    return f"no usable training session ({details or 'none is listed'})"
