"""How many cores to use."""

import os
from numbers import Integral

from ..errors import InputError


def usable_cores(asked: int | None) -> int:
    """`asked`, or by default those that this process may run on: in a cluster job, the job's."""
    if asked is None:
        if hasattr(os, "sched_getaffinity"):
            return len(os.sched_getaffinity(0))
        return os.cpu_count() or 1
    if isinstance(asked, bool) or not isinstance(asked, Integral) or asked < 1:
        raise InputError(f"cores: expected a whole number, 1 or more, found {asked!r}.")
    return int(asked)
