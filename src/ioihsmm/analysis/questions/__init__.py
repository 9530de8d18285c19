"""The analyses of a population. Each module here has one, as its `ANALYSIS`."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from ..record import Analysis


@cache
def analyses() -> dict[str, Analysis]:
    """By the names of their modules, in the order of their ranks."""
    found = {m.name: import_module(f"{__name__}.{m.name}").ANALYSIS for m in iter_modules(__path__)}
    return dict(sorted(found.items(), key=lambda item: item[1].rank))
