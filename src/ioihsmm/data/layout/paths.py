"""Subjects and sessions from the paths of files that have no column for them.

`data.path_names` says where they are. Without it the usual places count, unless something speaks
against those. The patterns with the fewest objections are then offered.
"""

import filecmp
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from itertools import groupby, permutations, product
from os.path import commonpath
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
_BOX = re.compile(r"(?<![a-z])(?:box|rig)[-_ ]?\d+", re.IGNORECASE)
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
    unnamed = _originals(unnamed, paths, names)
    if len(unnamed) > 1 and data.columns.subject is None:
        some, own, inside = zip(*((paths[n], names[n], sessions[n]) for n in unnamed), strict=True)
        if objection := next(_objections(some, own, inside), None) or _nested(some, own):
            raise Doubt(
                f"Paths such as {given[unnamed[0]]} and {given[unnamed[-1]]} do not say which "
                f"files are one animal's. {objection}.",
                [{"path_names": pattern} for pattern in _likely_patterns(some, own, inside)],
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


def _originals(files: list[int], paths: list[Path], names: list[Names]) -> list[int]:
    """Without copies under a longer name, as `m1 (1)` of `m1`, of which the checks warn."""
    owned = defaultdict(list)
    for n in files:
        owned[names[n][0]].append(paths[n])
    copies = {
        path
        for subject, longer in permutations(owned, 2)
        if subject in longer and len(owned[subject]) == len(owned[longer])
        if all(map(partial(filecmp.cmp, shallow=False), owned[subject], owned[longer]))
        for path in owned[longer]
    }
    return [n for n in files if paths[n] not in copies]


def _objections(
    paths: Sequence[Path], names: Sequence[Names], inside: Sequence[list[str]]
) -> Iterator[str]:
    """What speaks against these names, for files whose own column has the sessions `inside`."""
    files, sessions = defaultdict(list), defaultdict[str, list[str]](list)
    for path, (subject, session), within in zip(paths, names, inside, strict=True):
        files[subject].append(path)
        sessions[subject] += within or [session]
    several, in_columns = len(files) > 1, all(inside)
    taken = f"{listed(files, 3)} would be {'animals' if several else 'one animal'}"
    if several and not all(map(is_animal, files)):
        if _may_be_sessions(sessions, in_columns):
            yield f"{taken}, but such names could be those of sessions or stages"
        if max(map(len, sessions.values())) == 1:
            yield f"{taken} of a single session each"
    odd = []
    for subject, own in files.items():
        levels = _levels(own)
        at = next((n for n, level in enumerate(levels) if level[0] == subject), len(levels))
        is_named = several and all(subject in re.split("[-_ .]", stem) for stem in levels[-1])
        sure = is_animal(subject) or is_named
        for n, level in enumerate(levels):
            if _may_be_animals(level, subject, sure and (n > at or in_columns), several):
                odd.append(listed(dict.fromkeys(level), 3))
    if odd:
        yield f"{taken}, although {odd[0]} may be different ones"
    if len(set(names)) < len(names):
        yield f"{taken}, and several files would have the same subject and session"


def _may_be_sessions(sessions: dict[str, list[str]], in_columns: bool) -> bool:
    """Whether subjects differ only by dates or stages, are mere counts, or follow one another."""
    rests = {animals_in(subject) or around_session(subject)[::2] for subject in sessions}
    if len(rests) < len(sessions) or (("", "") in rests and not "".join(sessions).isdigit()):
        return True
    marks = {
        (around_session(name)[1][:10] or name * in_columns, subject)
        for subject, names in sessions.items()
        for name in names
    }
    if not all(mark for mark, _ in marks):
        return all(map(_COUNT.fullmatch, sessions))
    alike = defaultdict(set)  # `Ada_shaping` may go on in `Ada_task`, whatever Bo does
    for mark, subject in marks if in_columns else ():
        alike[re.split("[-_ .]", subject)[0]].add((mark, subject))
    return any(map(_follow_one_another, (marks, *alike.values())))


def _follow_one_another(sessions: set[tuple[str, str]]) -> bool:
    """Whether, of these sessions and their subjects, each subject's end before the next one's."""
    if len(dict(sessions)) < len(sessions):
        return False
    turns = [subject for subject, _ in groupby(subject for _, subject in natsorted(sessions))]
    return 1 < len(turns) == len(set(turns))


def _nested(paths: Sequence[Path], names: Sequence[Names]) -> str | None:
    owners = {path.parent: name for path, (name, _) in zip(paths, names, strict=True)}
    inner = (
        folder
        for folder, name in owners.items()
        if name == folder.name and len(owners) > 1
        if folder.parent in owners or (is_animal(folder.parent.name) and not is_animal(name))
    )
    return next((f"The folder {folder} lies within another animal's" for folder in inner), None)


def _may_be_animals(level: Sequence[str], subject: str, sure: bool, several: bool) -> bool:
    """Whether the names at one level of a subject's paths differ in more than their session.

    If the subject is `sure` to be an animal, only the evident names of others count. Bare numbers
    must start at 1, and `s1` and `s2` are taken for sessions only among `several` subjects.
    """
    if len(names := set(level)) == 1:
        return False
    if len(set(map(animals_in, names)) - {()}) > 1:
        return True
    if sure:
        return False
    before, marks, after = (set(each) for each in zip(*map(around_session, names), strict=True))
    share_days = len(names) >= 1.5 * len(marks)
    if share_days and len({box for name in names for box in _BOX.findall(name)}) > 1:
        return True
    if len(before) == len(after) == 1:
        return False
    if "" not in marks:  # `_1` and `_2` after most dates may be two animals, but times are not
        is_grid = share_days and "" not in after and min(map(len, after)) < len("0930")
        return len(before) > 1 or is_grid or not all(map(_FURTHER.fullmatch, after))
    if all(map(str.isdecimal, names)):
        return min(map(int, names)) > 1
    rests = {re.sub(rf"(?<![^\W_]){re.escape(subject)}\Z", "", name).casefold() for name in names}
    uncounted = {re.sub(r"\d+[a-z]?(?=\D*\Z)|\A[a-z]\Z", "", rest) for rest in rests}
    if len(uncounted) > 1 or len(names) < len(level):
        return True
    stem = uncounted.pop().replace(subject.casefold(), "")
    return not several and any(map(str.isalpha, stem))


def _levels(paths: Sequence[Path]) -> list[tuple[str, ...]]:
    """The paths' last parts, up to the extension: the names at each level, outermost first."""
    backwards = ((file_stem(path), *path.parts[-2:0:-1]) for path in paths)
    return list(zip(*backwards, strict=False))[:_DEEPEST][::-1]


def _likely_patterns(
    paths: Sequence[Path], usual: Sequence[Names], inside: Sequence[list[str]]
) -> list[str]:
    """The best pattern for each of the best groupings of the files, and for the usual one."""

    def grouping(names: Sequence[Names]) -> tuple[int, ...]:
        numbers: dict[str, int] = {}
        return tuple(numbers.setdefault(subject, len(numbers)) for subject, _ in names)

    ranked = []
    for pattern in _patterns(paths):
        with suppress(InputError):
            names = _by_pattern(paths, pattern)
            subjects, sessions = zip(*names, strict=True)
            faults = (
                sum(1 for _ in _objections(paths, names, inside)),
                not all(map(is_animal, subjects)),
                any(mark or not before for before, mark, _ in map(around_session, subjects)),
                all(map(_COUNT.fullmatch, subjects)),
                not all(around_session(session)[1] for session in sessions),
                "{subject}" not in pattern.split("/"),
                ("{session}" in pattern) == all(inside),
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


def _patterns(paths: Sequence[Path]) -> Iterator[str]:
    """The subject at any level or in a piece of one, with the session in any others that vary."""
    levels = _levels(paths)
    varies = [len(set(level)) > 1 for level in levels]
    depth = min(len(path.parts) for path in paths) - len(Path(commonpath(paths)).parts)
    shared = len(levels) - depth - 1  # the innermost folder of all files
    for at in (n for n, level in enumerate(levels) if n >= shared or is_animal(level[0])):
        rests = {name.replace(around_session(name)[1], "") for name in levels[at]}
        gaps = [gap for gap in "_- ." if varies[at] and all(gap in rest for rest in rests)]
        parts = [
            ["{session}", "*"] if each and n >= shared else ["*"] for n, each in enumerate(varies)
        ]
        parts[at] = ["{subject}", *(cut.replace("_", gap) for cut in _CUTS for gap in gaps)]
        if all(re.fullmatch(r"([^\W\d_]+\d+){2}", name) for name in levels[at]):  # m1d2
            parts[at].append("{subject}{session}")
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
    for start in (
        *SESSION_STARTS,
        r"(?<=[-_ .])[a-z]{0,2}\d+\Z|(?<=\d)[a-z]+\d+\Z",
        r"\A[sd]?\d+(?=[-_ .])",
    ):
        if found := match(f"(?:{start}).*?", "?"):
            return found
    raise InputError(
        f"data.path_names: {pattern!r} fits {name!r} in several ways, as {shortest} and as "
        f"{longest}. Write out the parts that all names share."
    )
