"""Keeps warnings about the input for the report, since nobody reads a job's log."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..errors import InputWarning


@contextmanager
def noted_warnings() -> Iterator[list[str]]:
    """A list that gains each different `InputWarning`. Other warnings are shown as ever."""
    noted: list[str] = []
    show = warnings.showwarning

    def note(message: Warning | str, *args: Any, **kwargs: Any) -> None:
        if not isinstance(message, InputWarning):
            show(message, *args, **kwargs)
        elif str(message) not in noted:
            noted.append(str(message))

    with warnings.catch_warnings(action="always", category=InputWarning):
        warnings.showwarning = note
        yield noted
