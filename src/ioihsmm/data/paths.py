"""What the paths of files say about their subject and session. Snakemake imports this too."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import takewhile
from pathlib import Path

from ..errors import InputError
from ..support.wording import listed
from .notes import warn

Names = tuple[str, str]

_ONE_PATH = re.compile(
    r"/([^/]+)/(\d{4}-\d\d-\d\d)/(\d{1,3})/alf/(?:([^/#]+)/)?(?:#[^/]*#/)?[^/]+\Z"
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_DATE = (
    r"(?<!\d)(?:(?:19|20)\d\d(?P<gap>[-._]?)[01]\d(?P=gap)[0-3]\d|\d{4}[-._]\d\d?[-._]\d\d?"
    r"|\d\d?[-._]\d\d?[-._](?:19|20)\d\d|[0-3]\d[0-3]\d(?:19|20)\d\d|\d\d[-._]\d\d[-._]\d\d"
    rf"|\d\d?[-._ ]?{_MONTH}[-._ ]?\d{{2,4}}|(?<![a-z]){_MONTH}[-._ ]?\d\d?[-._ ]\d{{4}})"
    r"(?:[-_ t]\d\d[-._:h]?\d\d(?:[-._:]?\d\d)?)?(?!\d)"
)
_COUNTED = r"(?<![a-z])(?:day|session|sess|ses|week|visit|run|part)[-_ ]?\d+"
_SESSION = re.compile(f"{_DATE}|{_COUNTED}", re.IGNORECASE)
"""A piece of a name that can only be a session's."""
_PIECES = (_DATE, _COUNTED, r"(?<!\d)\d\d[01]\d[0-3]\d(?!\d)", r"(?<=[-_ .])[a-z]{0,2}\d+\Z")
"""The session's piece of a file's name, the most telling first."""
_NOT_AN_ANIMAL = re.compile(
    r"(?<![a-z])(?:(?:phase|stage|step|level|block|task|box|rig|w|wk|v)[-_ ]?\d+"
    rf"|[ap]m|morning|afternoon|evening)(?![a-z])|{_COUNTED}",
    re.IGNORECASE,
)
_FURTHER = re.compile(r"\A[-_ .(]*(?:0\d\d|\d\d?|[a-z])\)?(?![a-z\d])", re.IGNORECASE)
_ANIMAL = re.compile(r"(m|mouse|rat|animal|monkey|sub|subj|subject|participant)[-_ ]?\d+", re.I)
_GAPS = "-_ ."


def file_stem(path: Path) -> str:
    """The name without the extensions of its format: `m1.2.csv.gz` is `m1.2`."""
    return Path(re.sub(r"(?i)\.gz\Z", "", path.name)).stem


def session_names(path: Path) -> Names:
    """The subject and the session of a file, from the folders that it is in.

    Folders that are named like sessions name the session, and the one above them the subject. So
    does ONE's `subject/date/number/alf/`. Otherwise they are the folder's name and the file's.
    """
    path = _absolute(path)
    if match := _ONE_PATH.search(path.as_posix()):
        further = match[4] not in (None, "task_00")
        return match[1], f"{match[2]}_{match[3]}" + f"_{match[4]}" * further
    folders = path.parent.parts
    sessions = list(takewhile(_could_be_session, reversed(folders[1:])))
    while sessions and sessions[-1].isdigit():  # a number counts only below a date
        sessions.pop()
    if not sessions:
        return path.parent.name, file_stem(path)
    return folders[-len(sessions) - 1], "_".join(reversed(sessions))


def names_by_pattern(paths: Sequence[Path], pattern: str) -> list[Names]:
    """`data.path_names` applied to the end of each path. What it does not name is as usual."""
    pattern = re.sub(r"(?i)\.(csv|tsv|txt|dat|parquet|pqt|pq|xls[xm]|nwb)(\.gz)?\Z", "", pattern)
    names = []
    for path in map(_absolute, paths):
        text = path.with_name(file_stem(path)).as_posix()
        found = _split(text, pattern)
        names.append(
            (found.get("subject") or path.parent.name, found.get("session") or file_stem(path))
        )
    return names


def names_of_sessions(paths: Sequence[Path], subject: bool, session: bool) -> list[Names]:
    """The names of files that are one session each. Refuses paths that can be read in two ways.

    Args:
        subject: Whether the paths must name the subject, for want of a column.
        session: The same for the session.
    """
    paths = [_absolute(path) for path in paths]
    if all(_ONE_PATH.search(path.as_posix()) for path in paths):
        return [*map(session_names, paths)]
    names = [
        session_names(path) if _ONE_PATH.search(path.as_posix()) else _plain(path) for path in paths
    ]
    folders = {path.parent for path in paths}
    if len(folders) > 1 and all(session_names(path) != _plain(path) for path in paths):
        return _by_folder(paths, subject)
    if subject:
        _check_folders(paths)
        for files in _grouped((path.parent, path) for path in paths):
            _check_files(files, session)
    if session and len(set(names if subject else [name for _, name in names])) == 1 < len(folders):
        raise _unclear(paths, "which part names the session", "{subject}/{session}/*")
    return names


def names_of_animals(paths: Sequence[Path]) -> list[Names]:
    """The names of files that are one animal each, and have a column of sessions."""
    owners: dict[str, Path] = {}
    parts: dict[tuple[str, str], Path] = {}
    for path in paths:
        stem = file_stem(path)
        if (owner := owners.setdefault(stem, path)) != path:
            raise InputError(
                f"{owner} and {path} would both be the subject {stem!r}. Name each file after its "
                "animal, or give them a column 'subject'. If their folders are the animals:\n"
                "  data:\n    path_names: '{subject}/*'"
            )
        if match := _SESSION.search(stem):
            rest = (stem[: match.start()], stem[match.end() :])
            if (other := parts.setdefault(rest, path)) != path:
                pattern = _pattern(stem, match) if "".join(rest).strip(_GAPS) else "{subject}/*"
                raise _unclear(
                    [other, path], "whether they are one animal or two", pattern, "{subject}"
                )
    return [(file_stem(path),) * 2 for path in paths]


def _by_folder(paths: Sequence[Path], subject: bool) -> list[Names]:
    """Files in a folder for each session. Several in one are further sessions, or other animals."""
    names = [*map(session_names, paths)]
    for files in _grouped((name, path) for (name, _), path in zip(names, paths, strict=True)):
        if subject and len({_rest(file_stem(path)) for path in files}) > 1:
            pattern = "{session}/{subject}"
            raise _unclear(
                _unlike(files),
                "whether they are one animal or two",
                pattern,
                "{subject}/{session}/*",
            )
    if len(set(names)) == len(names):
        return names
    return [(a, f"{b}_{file_stem(path)}") for (a, b), path in zip(names, paths, strict=True)]


def _check_folders(paths: Sequence[Path]) -> None:
    """Refuse folders whose names may not be the animals'."""
    folders = list({path.parent: path for path in paths}.values())
    if len(folders) == 1:
        return
    for files in _grouped((path.parent.name, path) for path in folders):
        name, above = files[0].parent.name, [path.parent.parent.name for path in files]
        stems = [file_stem(path) for path in paths if path.parent.name == name]
        repeated = len(set(stems)) < len(stems)
        if len(files) > 1 and (repeated or not re.search(r"\d", name) or name.isdigit()):
            pattern = "{subject}/*/{session}"
            if all(map(_SESSION.search, above)):
                if not repeated and re.search(r"\d", name):
                    continue
                pattern = "{session}/{subject}/*"
                if not re.search(r"\d", name):
                    pattern = "{subject}/{session}/*/*"
            elif name.isdigit():
                pattern = "{subject}/{session}/*"
            raise _unclear(files, f"whether {name!r} is an animal", pattern, "{subject}/{session}")
    if len(folders) < len(paths):
        return
    found = [_piece(path.parent.name, _PIECES[:3]) for path in folders]
    rests = [_rest(path.parent.name) for path in folders]
    if found[0] and all(found) and len(set(rests)) < len(rests):
        pattern = _pattern(folders[0].parent.name, found[0]) if rests[0] else "{subject}/{session}"
        raise _unclear(
            folders, "whether the folders are animals", pattern + "/*", "{subject}/{session}"
        )
    if len({file_stem(path) for path in paths}) == 1 and not _SESSION.search(file_stem(paths[0])):
        warn(
            f"Each folder, such as {listed([path.parent.name for path in paths], 2)}, is taken for "
            "an animal with one session. If they are sessions, set data.path_names: "
            "'{subject}/{session}/*'."
        )


def _check_files(files: Sequence[Path], session: bool) -> None:
    """Refuse one folder's files if their names differ in more than the session."""
    stems, folder = [*map(file_stem, files)], files[0].parent.name
    if len(files) == 1 or all(folder in re.split(f"[{_GAPS}]", stem) for stem in stems):
        return
    question = "whether they are one animal or two"
    if all(map(_ANIMAL.fullmatch, stems)):
        raise _unclear(files, question, "{subject}", "{subject}/{session}")
    pieces = next((found for p in _PIECES if all(found := [_piece(s, [p]) for s in stems])), None)
    if pieces is None:
        return
    sessions = defaultdict(set)
    for stem, piece in zip(stems, pieces, strict=True):
        assert piece
        sessions[_rest(stem, piece)].add(piece[0])
    if len(sessions) == 1:
        return
    shared = sum(map(len, sessions.values())) > len(set().union(*sessions.values()))
    numbered = (
        len({tuple(re.findall(r"\w*?\d+", rest)) for rest in sessions if re.search(r"\d", rest)})
        > 1
    )
    assert pieces[0]
    pattern = _pattern(stems[0], pieces[0])
    unlike = list({_rest(s, p): f for s, p, f in zip(stems, pieces, files, strict=True)}.values())
    if shared or numbered:
        raise _unclear(unlike, question, pattern, "{subject}/{session}")
    warn(
        f"{listed([path.name for path in unlike], 2)} are taken for sessions of one animal, "
        f"{folder!r}. If their names start or end with the animal's, set data.path_names: "
        f"{pattern!r}."
    )


def _split(text: str, pattern: str) -> dict[str, str]:
    """Where a name can be cut in several places, the session starts at its date or number."""

    def match(session: str, other: str) -> dict[str, str] | None:
        parts = {"{subject}": f"(?P<subject>[^/]+{other})", "{session}": f"(?P<session>{session})"}
        parts["*"] = f"[^/]*{other}"
        tokens = re.split(r"(\{subject\}|\{session\}|\*)", pattern)
        expression = "".join(parts.get(token) or re.escape(token) for token in tokens)
        found = re.search(rf"(?:\A|/){expression}\Z", text, re.IGNORECASE)
        return found and {k: v for k, v in found.groupdict().items() if k != "gap"}

    lazy, greedy = match("[^/]+?", "?"), match("[^/]+", "")
    if lazy is None:
        raise InputError(
            f"data.path_names: expected a path that ends in {pattern!r}, found {text}."
        )
    if lazy == greedy:
        return lazy
    for piece in _PIECES:
        if found := match(f"(?:{piece})[^/]*?", "?"):
            return found
    raise InputError(
        f"data.path_names: {pattern!r} fits {text} in several ways, as {lazy} and as {greedy}. "
        "Write out the parts that all names share, or give the files a column 'subject'."
    )


def _could_be_session(folder: str) -> bool:
    return bool(_SESSION.fullmatch(folder) or re.fullmatch(r"\d{1,3}", folder))


def _piece(name: str, pieces: Iterable[str] = _PIECES) -> re.Match[str] | None:
    return next(filter(None, (re.search(piece, name, re.IGNORECASE) for piece in pieces)), None)


def _rest(name: str, piece: re.Match[str] | None = None) -> str:
    """What is left of a name without its session: perhaps an animal."""
    if piece := piece or _piece(name, _PIECES[:3]):
        name = name[: piece.start()] + " " + _FURTHER.sub("", name[piece.end() :])
    return " ".join(re.split(f"[{_GAPS}]+", _NOT_AN_ANIMAL.sub("", name))).strip().casefold()


def _pattern(name: str, piece: re.Match[str]) -> str:
    """A value of `data.path_names` that takes the rest of this name for the animal."""
    before, after = name[: piece.start()], name[piece.end() :]
    if before:
        return "{subject}" + before[len(before.rstrip(_GAPS)) :] + "{session}"
    return "{session}" + after[: len(after) - len(after.lstrip(_GAPS))] + "{subject}"


def _unlike(files: Sequence[Path]) -> list[Path]:
    return list({_rest(file_stem(path)): path for path in files}.values())


def _grouped(pairs: Iterable[tuple[object, Path]]) -> list[list[Path]]:
    groups = defaultdict(list)
    for key, path in pairs:
        groups[key].append(path)
    return list(groups.values())


def _plain(path: Path) -> Names:
    return path.parent.name, file_stem(path)


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps the name it was given)


def _unclear(paths: Sequence[Path], question: str, *patterns: str) -> InputError:
    return InputError(
        f"The paths {paths[0]} and {paths[1]} do not say {question}. Say which parts of a path, "
        "up to its extension, are the subject and the session:\n  data:\n    path_names: "
        + "  # or ".join(map(repr, patterns))
    )
