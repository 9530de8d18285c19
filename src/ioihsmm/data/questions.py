"""How a table that can be read in several ways becomes a question.

A stage raises a `Doubt` with the settings that might settle it. `ask` reads the table under each,
and offers those that work, with what they give.
"""

import math
import shlex
import warnings
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, NamedTuple

import yaml

from ..errors import InputError, InputWarning
from ..settings import Settings
from ..settings.load import load_settings, merged

Change = dict[str, Any]
"""Nested keys of the configuration."""

_MOST_DOUBTS = 4  # that one answer settles
_MOST_ANSWERS = 8


class Doubt(InputError):
    """A `problem`, and the `changes` within a `section` that might settle it, likeliest first."""

    def __init__(self, problem: str, changes: Iterable[Change] = (), section: str = "data") -> None:
        super().__init__(problem)
        self.changes = [{section: change} for change in changes]


class Outcome(NamedTuple):
    """What a reading gives: an `identity` that equal trials share, and the rest in words."""

    identity: Hashable
    size: str
    details: list[str]
    orders: list[str]


class Question(InputError):
    """A doubt, with the `answers` that were found to work."""

    def __init__(self, message: str, answers: Iterable[Change] = ()) -> None:
        super().__init__(message)
        self.answers = list(answers)


class _Try(NamedTuple):
    change: Change
    problems: tuple[str, ...]
    result: Outcome | InputError


def warn(message: str) -> None:
    """Tell the user of something that is read, but perhaps not as it was meant."""
    warnings.warn(message, InputWarning, stacklevel=2)


def ask(
    doubt: Doubt, settings: Settings, read: Callable[[Settings], Outcome], path: str | None
) -> Question:
    """Try the doubt's changes, and those of the doubts that follow them, on the table at `path`."""
    answers: dict[Hashable, tuple[Change, tuple[str, ...], Outcome]] = {}
    failures = []
    with warnings.catch_warnings(action="ignore"):
        for change, problems, result in _tries(doubt, _Try({}, (), doubt), settings, read):
            if isinstance(result, InputError):
                failures.append(f"With {_as_yaml(change)} this would follow:\n{result}")
            else:
                answers.setdefault(result.identity, (change, problems, result))
            if len(answers) == _MOST_ANSWERS:
                break
    if not answers:
        return Question("\n".join([str(doubt), *failures[:1]]))

    changes, chains, outcomes = zip(*answers.values(), strict=True)
    shared = set.intersection(*({*each.details, *each.orders} for each in outcomes))
    which = "one of these lines" if len(changes) > 1 else "this line"
    lines = [*chains[0], f"Say how to read it, with {which} in the configuration:"]
    for number, (change, outcome) in enumerate(zip(changes, outcomes, strict=True), 1):
        facts = [outcome.size, *(fact for fact in outcome.details if fact not in shared)]
        facts += [f"the order of {each}" for each in outcome.orders if each not in shared][:1]
        lines += [f"  {number}. {_as_yaml(change)}", f"     gives {'; '.join(facts)}"]
    if merged(changes[0], doubt.changes[0]) != changes[0]:  # the likeliest did not work
        lines += failures[:1]
    if path:
        command = f"ioihsmm check {shlex.quote(path)} --config FILE --choose NUMBER"
        lines.append(f"To add it to a configuration, new or old: {command}")
    return Question("\n".join(lines), changes)


def _tries(
    doubt: Doubt, before: _Try, settings: Settings, read: Callable[[Settings], Outcome]
) -> Iterator[_Try]:
    problems = (*before.problems, str(doubt))
    for own in doubt.changes:
        change = merged(before.change, own)
        try:
            yield _Try(change, problems, read(load_settings(settings, change)))
        except InputError as error:
            failed = _Try(change, problems, error)
            yield failed
            is_new = str(error) not in problems and len(problems) < _MOST_DOUBTS
            if isinstance(error, Doubt) and is_new:
                yield from _tries(error, failed, settings, read)


def _as_yaml(change: Change) -> str:
    style: Any = {"allow_unicode": True, "sort_keys": False, "width": math.inf}
    return yaml.safe_dump(change, default_flow_style=True, **style).strip()[1:-1]
