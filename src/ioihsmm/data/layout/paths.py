"""Subjects and sessions from the paths of files that have no column for them.

`data.path_names` says where they are. Without it the usual places count, unless something speaks
against those. The patterns with the fewest objections are then offered.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import groupby, product
from pathlib import Path

from natsort import natsorted

from ...errors import InputError
from ...settings.data import DataSettings
from ...support.wording import listed
from ..marks import SESSION_STARTS, animals_in, around_session, is_animal
from ..questions import Change, Doubt
from ..sources import FORMATS, ONE_PATH, TEXT, absolute, file_stem, session_names

Names = tuple[str, str]
"""A file's subject and session."""

_ENDINGS = "|".join(re.escape(ending) for each in (*FORMATS.values(), TEXT) for ending in each)
_AGGREGATE = re.compile(r"/([^/#]+)/(?:#[^/]*#/)?_ibl_subjectTrials\.table[^/]*\Z")
_FURTHER = re.compile(r"0\d\d|0?\d|[a-z]|[0-2]\d[_h]?[0-5]\d(_?[0-5]\d)?|")  # run of a day, or time
_CUTS = (
    "{subject}_{session}",
    "{session}_{subject}",
    "{subject}_*_{session}",
    "{session}_{subject}_*",
)
_COUNT = re.compile(r"[sd]?\d\d?", re.IGNORECASE)  # as likely of sessions as of animals
_DEEPEST = 6
_OFFERED = 3


def path_names(
    paths: list[Path], has_subject: list[bool], sessions: list[list[str]], data: DataSettings
) -> list[Names]:
    """Each file's names. `sessions` are those in its own column, if it has one and no subjects."""
    given, paths = paths, [absolute(path) for path in paths]
    if data.path_names:
        return _by_pattern(paths, data.path_names)
    names = _in_usual_places(paths, sessions)
    unnamed = [n for n, path in enumerate(paths) if not (has_subject[n] or _is_ibls(path))]
    if len(unnamed) > 1 and data.columns.subject is None:
        some, own, counts = zip(
            *((paths[n], names[n], len(sessions[n])) for n in unnamed), strict=True
        )
        if objection := next(_objections(some, own, counts), None) or _nested(some, own):
            raise Doubt(
                f"Paths such as {given[unnamed[0]]} and {given[unnamed[-1]]} do not say which "
                f"files are one animal's. {objection}.",
                [{"path_names": pattern} for pattern in _likely_patterns(some, own, counts)],
            )
    return names


def sessions_by_file(paths: Sequence[Path], data: DataSettings) -> list[Change]:
    """The change by which all that differs between the paths names the session, if it is new."""
    levels = _levels([absolute(path) for path in paths])
    parts = ["{session}" if len(set(level)) > 1 else "*" for level in levels]
    pattern = "/".join(parts).lstrip("*/")
    return [{"path_names": pattern}] if pattern and not data.path_names else []


def _is_ibls(path: Path) -> bool:
    return any(form.search(path.as_posix()) for form in (ONE_PATH, _AGGREGATE))


def _in_usual_places(paths: list[Path], sessions: list[list[str]]) -> list[Names]:
    """A file of several sessions is named after its animal. One of a session lies in its folder."""
    plain = [(path.parent.name, file_stem(path)) for path in paths]
    names = [*map(session_names, paths)]
    in_folders = len({path.parent for path in paths}) > 1 and not set(names) & set(plain)
    if not in_folders:
        names = [n if _is_ibls(path) else p for path, n, p in zip(paths, names, plain, strict=True)]
    elif len(set(names)) < len(names) and not all(map(_is_ibls, paths)):
        names = [(a, f"{b}_{stem}") for (a, b), (_, stem) in zip(names, plain, strict=True)]
    own = [(name[0], each) for name, some in zip(names, sessions, strict=True) for each in some]
    says_which = len(paths) > 1 and sum(map(bool, sessions)) == len(own) == len(set(own))
    for number, path in enumerate(paths):
        if aggregate := _AGGREGATE.search(path.as_posix()):  # a mouse's folder has only one
            is_alone = sum(other.parent == path.parent for other in paths) == 1
            names[number] = aggregate[1] if is_alone else file_stem(path), file_stem(path)
        elif sessions[number] and not (says_which or _is_ibls(path)):
            names[number] = file_stem(path), file_stem(path)
    return names


def _objections(
    paths: Sequence[Path], names: Sequence[Names], counts: Sequence[int]
) -> Iterator[str]:
    """What speaks against these names, for files with so many sessions in a column of theirs."""
    files, sessions = defaultdict(list), defaultdict[str, int](int)
    for path, (subject, _), count in zip(paths, names, counts, strict=True):
        files[subject].append(path)
        sessions[subject] += max(count, 1)
    taken = f"{listed(files, 3)} would be {'animals' if len(files) > 1 else 'one animal'}"
    if len(files) > 1 and not all(map(is_animal, files)):
        if _may_be_sessions(list(files), names, all(counts)):
            yield f"{taken}, but such names could be those of sessions or stages"
        if max(sessions.values()) == 1:
            yield f"{taken} of a single session each"
    for subject, own in files.items():
        levels = _levels(own)
        at = next((n for n, level in enumerate(levels) if level[0] == subject), len(levels))
        is_named = len(files) > 1 and all(subject in re.split("[-_ .]", s) for s in levels[-1])
        sure = is_animal(subject) or is_named
        doubtful = (v for n, v in enumerate(levels) if _may_be_animals(v, subject, sure and n > at))
        if odd := next(doubtful, None):
            yield f"{taken}, although {listed(dict.fromkeys(odd), 3)} may be different ones"
            break
    if len(set(names)) < len(names):
        yield f"{taken}, and several files would have the same subject and session"


def _may_be_sessions(subjects: list[str], names: Sequence[Names], in_columns: bool) -> bool:
    """Whether subjects differ only by dates or stages, are mere counts, or follow one another."""
    rests = {around_session(subject)[::2] for subject in subjects}
    if len(rests) < len(subjects) or (("", "") in rests and not "".join(subjects).isdigit()):
        return True
    marks = {(around_session(session)[1][:10], subject) for subject, session in names}
    if in_columns or not all(mark for mark, _ in marks):
        return not in_columns and all(map(_COUNT.fullmatch, subjects))
    turns = [subject for subject, _ in groupby(subject for _, subject in natsorted(marks))]
    return len(turns) == len(subjects) and len(dict(marks)) == len(marks)


def _nested(paths: Sequence[Path], names: Sequence[Names]) -> str | None:
    owners = {path.parent: name for path, (name, _) in zip(paths, names, strict=True)}
    inner = (
        folder
        for folder, name in owners.items()
        if name == folder.name and len(owners) > 1
        if folder.parent in owners or (is_animal(folder.parent.name) and not is_animal(name))
    )
    return next((f"The folder {folder} lies within another animal's" for folder in inner), None)


def _may_be_animals(level: Sequence[str], subject: str, sure: bool) -> bool:
    """Whether the names at one level of a subject's paths differ in more than their session.

    If the subject is `sure` to be an animal, only the evident names of others count.
    """
    if len(names := set(level)) == 1:
        return False
    if len(set(map(animals_in, names)) - {()}) > 1:
        return True
    if sure:
        return False
    before, marks, after = (set(each) for each in zip(*map(around_session, names), strict=True))
    if len(before) == len(after) == 1:
        return False
    if "" not in marks:  # `_1` and `_2` after every date may be two animals
        is_grid = "" not in after and len(names) >= 2 * max(len(marks), len(after))
        return len(before) > 1 or is_grid or not all(map(_FURTHER.fullmatch, after))
    if all(map(str.isdecimal, names)) and min(map(int, names)) <= 1:
        return False
    rests = (re.sub(rf"(?<![^\W_]){re.escape(subject)}\Z", "", name).casefold() for name in names)
    uncounted = {re.sub(r"\d+[a-z]?(?=\D*\Z)|\A[a-z]\Z", "", rest) for rest in rests}
    return len(uncounted) > 1 or len(names) < len(level)


def _levels(paths: Sequence[Path]) -> list[tuple[str, ...]]:
    """The paths' last parts, up to the extension: the names at each level, outermost first."""
    backwards = ((file_stem(path), *path.parts[-2:0:-1]) for path in paths)
    return list(zip(*backwards, strict=False))[:_DEEPEST][::-1]


def _likely_patterns(
    paths: Sequence[Path], usual: Sequence[Names], counts: Sequence[int]
) -> list[str]:
    """The best pattern for each of the best groupings of the files, and for the usual one."""

    def grouping(names: Sequence[Names]) -> tuple[int, ...]:
        numbers: dict[str, int] = {}
        return tuple(numbers.setdefault(subject, len(numbers)) for subject, _ in names)

    ranked = []
    for pattern in _patterns(_levels(paths)):
        with suppress(InputError):
            names = _by_pattern(paths, pattern)
            subjects, sessions = zip(*names, strict=True)
            faults = (
                sum(1 for _ in _objections(paths, names, counts)),
                not all(map(is_animal, subjects)),
                any(mark or not before for before, mark, _ in map(around_session, subjects)),
                all(map(_COUNT.fullmatch, subjects)),
                not all(around_session(session)[1] for session in sessions),
                "{subject}" not in pattern.split("/"),
                ("{session}" in pattern) == all(counts),
                pattern.count("{"),
            )
            ranked.append((faults, pattern, grouping(names)))
    ranked.sort(key=lambda each: each[0])
    best: dict[tuple[int, ...], str] = {}
    for faults, pattern, groups in ranked:
        is_likely = faults[0] <= ranked[0][0][0] + (not faults[2])
        if groups == grouping(usual) or (is_likely and len(best) < _OFFERED):
            best.setdefault(groups, pattern)
    return list(best.values())


def _patterns(levels: list[tuple[str, ...]]) -> Iterator[str]:
    """The subject at any level or in a piece of one, with the session in any others that vary."""
    varies = [len(set(level)) > 1 for level in levels]
    shared = [*varies, True].index(True) - 1  # the innermost folder of all files
    for at in (n for n, level in enumerate(levels) if n >= shared or is_animal(level[0])):
        rests = {name.replace(around_session(name)[1], "") for name in levels[at]}
        gaps = [gap for gap in "_- ." if varies[at] and all(gap in rest for rest in rests)]
        parts = [["{session}", "*"] if each else ["*"] for each in varies]
        parts[at] = ["{subject}", *(cut.replace("_", gap) for cut in _CUTS for gap in gaps)]
        yield from ("/".join(each).lstrip("*/") for each in product(*parts))


def _by_pattern(paths: Sequence[Path], pattern: str) -> list[Names]:
    """The pattern applied to the end of each path. What it does not name is as usual."""
    parts = re.sub(rf"(?i)({_ENDINGS})\Z", "", pattern).split("/")
    names = []
    for path in paths:
        own = (*path.parent.parts, file_stem(path))[-len(parts) :]
        found = [_split(name, part) for name, part in zip(own, parts, strict=False)]
        if len(own) < len(parts) or None in found:
            raise InputError(
                f"data.path_names: expected a path that ends in {pattern!r}, found {path}."
            )
        subject, session = (
            "_".join(each[field] for each in found if each and field in each)
            for field in ("subject", "session")
        )
        names.append((subject or path.parent.name, session or file_stem(path)))
    return names


@lru_cache(maxsize=2**16)
def _split(name: str, pattern: str) -> dict[str, str] | None:
    """Where a name can be cut in several places, the session starts at its date or number."""

    def match(session: str, lazy: str) -> dict[str, str] | None:
        parts = {"{subject}": f"(?P<subject>.+{lazy})", "{session}": f"(?P<session>{session})"}
        parts["*"] = f".*{lazy}"
        tokens = re.split(r"(\{subject\}|\{session\}|\*)", pattern)
        expression = "".join(parts.get(token) or re.escape(token) for token in tokens)
        found = re.fullmatch(expression, name, re.IGNORECASE)
        return found and {k: v for k, v in found.groupdict().items() if not k.startswith("gap")}

    shortest, longest = match(".+?", "?"), match(".+", "")
    if shortest == longest:
        return shortest
    for start in (*SESSION_STARTS, r"(?<=[-_ .])[a-z]{0,2}\d+\Z", r"\A[sd]?\d+(?=[-_ .])"):
        if found := match(f"(?:{start}).*?", "?"):
            return found
    raise InputError(
        f"data.path_names: {pattern!r} fits {name!r} in several ways, as {shortest} and as "
        f"{longest}. Write out the parts that all names share."
    )
