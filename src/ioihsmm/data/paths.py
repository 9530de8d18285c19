"""What the paths of files say about their subject and session. Snakemake imports this too."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from ..errors import InputError
from ..support.wording import listed
from .notes import warn
from .pieces import GAPS, PIECES, SESSION, find_doubt, is_animal, pattern_of, piece, rest

Names = tuple[str, str]

_ONE_PATH = re.compile(
    r"/([^/]+)/(\d{4}-\d\d-\d\d)/(\d{1,3})/alf/(?:([^/#]+)/)?(?:#[^/]*#/)?[^/]+\Z"
)
_OTHER_FIELD = {"{subject}": "{session}", "{session}": "{subject}"}
_ONE_OR_TWO = "whether they are one animal or two"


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
        stems = Counter(map(file_stem, paths))
        for files in _grouped((path.parent, path) for path in paths):
            _check_files(files, elsewhere=any(stems[file_stem(path)] > 1 for path in files))
    if session and len(set(names if subject else [name for _, name in names])) == 1 < len(folders):
        raise _unclear(paths, "which part names the session", "{subject}/{session}/*")
    return names


def names_of_animals(paths: Sequence[Path], one_session_each: bool) -> list[Names]:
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
        if match := SESSION.search(stem):
            left = (stem[: match.start()], stem[match.end() :])
            if (other := parts.setdefault(left, path)) != path:
                pattern = pattern_of(stem, match) if "".join(left).strip(GAPS) else "{subject}/*"
                raise _unclear([other, path], _ONE_OR_TWO, pattern, "{subject}")
    doubt = find_doubt(list(owners)) if one_session_each and paths else None
    if doubt and doubt.shared and len(doubt.rests) < len(paths):
        raise _unclear(paths, _ONE_OR_TWO, doubt.pattern, "{subject}")
    return [(file_stem(path),) * 2 for path in paths]


def _by_folder(paths: Sequence[Path], subject: bool) -> list[Names]:
    """Files in a folder for each session. Several in one are further sessions, or other animals."""
    names = [*map(session_names, paths)]
    for files in _grouped((name, path) for (name, _), path in zip(names, paths, strict=True)):
        unlike = list({rest(file_stem(path)).casefold(): path for path in files}.values())
        if subject and len(unlike) > 1:
            raise _unclear(unlike, _ONE_OR_TWO, "{session}/{subject}", "{subject}/{session}/*")
        numbered = list({path.parent.name: path for path in files}.values())
        numbers = [int(path.parent.name) for path in numbered if path.parent.name.isdecimal()]
        if subject and len(numbers) > 1 and min(numbers) > 1 < max(numbers) - len(numbers):
            raise _unclear(
                numbered, _ONE_OR_TWO, "{session}/{subject}/*", "{subject}/{session}/*/*"
            )
    if len(set(names)) == len(names):
        return names
    return [(a, f"{b}_{file_stem(path)}") for (a, b), path in zip(names, paths, strict=True)]


def _check_folders(paths: Sequence[Path]) -> None:
    """Refuse folders whose names may not be the animals'."""
    folders = {path.parent: path for path in paths}
    if len(folders) == 1:
        return
    for files in _grouped((path.parent.name, path) for path in paths):
        _check_namesakes(files)
    examples, question = list(folders.values()), "whether the folders are animals"
    names, stems = [folder.name for folder in folders], [*map(file_stem, paths)]
    if not any(map(is_animal, names)):
        if all(is_animal(folder.parent.name) for folder in folders):
            pattern = (
                "{subject}/{session}/*" if len(folders) == len(paths) else "{subject}/*/{session}"
            )
            raise _unclear(examples, question, pattern, "{subject}/{session}")
        dated = all(piece(name) and not rest(name) for name in names)
        if all(map(is_animal, stems)) or (dated and not re.search(r"\d", "".join(stems))):
            alike = len(set(stems)) == 1 and not is_animal(stems[0])
            pattern = "{subject}/{session}/*" if alike else "{session}/{subject}"
            raise _unclear(examples, question, pattern, "{subject}/{session}")
    if inner := [folder for folder in folders if folder.parent in folders]:
        warn(
            f"{inner[0]} is taken for an animal of its own, {inner[0].name!r}, although it lies "
            "among the sessions of another. If it holds copies, move it or give a glob."
        )
    if len(folders) < len(paths) or len(set(names)) < len(names):
        return
    found, rests = [*map(piece, names)], [*map(rest, names)]
    if found[0] and all(found) and len(set(rests)) < len(rests):
        pattern = pattern_of(names[0], found[0]) if rests[0] else "{subject}/{session}"
        raise _unclear(examples, question, pattern + "/*", "{subject}/{session}")
    alike = len(set(stems)) == 1 and not SESSION.search(stems[0])
    if alike or all(path.parent.parent.name in file_stem(path) for path in paths):
        warn(
            f"Each folder, such as {listed(names, 2)}, is taken for an animal with one session. "
            "If they are sessions, set data.path_names: '{subject}/{session}/*'."
        )


def _check_namesakes(files: Sequence[Path]) -> None:
    """Folders of one name are one animal only if they are evidently parts of its training."""
    examples = list({path.parent: path for path in files}.values())
    name, stems = files[0].parent.name, [*map(file_stem, files)]
    repeated, has_digit = len(set(stems)) < len(stems), bool(re.search(r"\d", name))
    below_sessions = all(SESSION.search(path.parent.parent.name) for path in examples)
    if len(examples) == 1 or (has_digit and not repeated and below_sessions):
        return
    named_above = all(path.parent.parent.name in file_stem(path) for path in files)
    if repeated or named_above or not has_digit or name.isdigit():
        pattern = "{subject}/*/{session}"
        if below_sessions:
            pattern = "{session}/{subject}/*" if has_digit else "{subject}/{session}/*/*"
        elif has_digit and len(examples) == len(files):
            pattern = "{subject}/{session}/*"
        raise _unclear(examples, f"whether {name!r} is an animal", pattern, "{subject}/{session}")


def _check_files(files: Sequence[Path], elsewhere: bool) -> None:
    """Refuse one folder's files if their names differ in more than the session.

    Args:
        elsewhere: Whether other folders have files of the same names.
    """
    stems, folder = [*map(file_stem, files)], files[0].parent.name
    if len(files) == 1 or all(folder in re.split(f"[{GAPS}]", stem) for stem in stems):
        return
    if all(map(is_animal, stems)):
        raise _unclear(files, _ONE_OR_TWO, "{subject}", "{subject}/{session}")
    if not (doubt := find_doubt(stems)):
        return
    numbers = {tuple(re.findall(r"[^\W_]*?\d+", each.casefold())) for each in doubt.rests} - {()}
    if elsewhere and not numbers:
        return
    unlike = [files[position] for position in doubt.rests.values()]
    if any(map(is_animal, doubt.rests)) or (
        (doubt.shared or len(numbers) > 1) and not is_animal(folder)
    ):
        swapped = re.sub(r"\{\w+\}", lambda field: _OTHER_FIELD[field[0]], doubt.pattern)
        raise _unclear(unlike, _ONE_OR_TWO, doubt.pattern, swapped, "{subject}/{session}")
    warn(
        f"{listed([path.name for path in unlike], 2)} are taken for sessions of one animal, "
        f"{folder!r}. If their names start or end with the animal's, set data.path_names: "
        f"{doubt.pattern!r}."
    )


def _split(text: str, pattern: str) -> dict[str, str]:
    """Where a name can be cut in several places, the session starts at its date or number."""

    def match(session: str, other: str) -> dict[str, str] | None:
        parts = {"{subject}": f"(?P<subject>[^/]+{other})", "{session}": f"(?P<session>{session})"}
        parts["*"] = f"[^/]*{other}"
        tokens = re.split(r"(\{subject\}|\{session\}|\*)", pattern)
        expression = "".join(parts.get(token) or re.escape(token) for token in tokens)
        found = re.search(rf"(?:\A|/){expression}\Z", text, re.IGNORECASE)
        return found and {k: v for k, v in found.groupdict().items() if not k.startswith("gap")}

    lazy, greedy = match("[^/]+?", "?"), match("[^/]+", "")
    if lazy is None:
        raise InputError(
            f"data.path_names: expected a path that ends in {pattern!r}, found {text}."
        )
    if lazy == greedy:
        return lazy
    for start in PIECES:
        if found := match(f"(?:{start})[^/]*?", "?"):
            return found
    raise InputError(
        f"data.path_names: {pattern!r} fits {text} in several ways, as {lazy} and as {greedy}. "
        "Write out the parts that all names share, or give the files a column 'subject'."
    )


def _could_be_session(folder: str) -> bool:
    return bool(SESSION.fullmatch(folder) or re.fullmatch(r"\d{1,3}", folder))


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
    """Each of the `patterns` is shown with what it makes of the first two paths."""
    lines = []
    for pattern in patterns:
        effect = ""
        with suppress(InputError):
            subjects = dict.fromkeys(name for name, _ in names_by_pattern(paths[:2], pattern))
            effect = f"  # {'they are' if len(subjects) > 1 else 'both are'} {listed(subjects)}"
        lines.append(f"\n    path_names: {pattern!r}{effect}")
    return InputError(
        f"The paths {paths[0]} and {paths[1]} do not say {question}. Say which parts of a path, up "
        "to its extension, are the subject and the session, as with one of these lines:\n  data:"
        + "".join(lines)
    )
