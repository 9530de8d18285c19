"""How each animal learned its task: `fit` a table of trials, or `load` a saved fit."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import ConvergenceWarning, InputError, InputWarning

if TYPE_CHECKING:
    from .api.comparison import Comparison, crossvalidate
    from .api.fit import Fit
    from .api.functions import fit, load
    from .api.population import Population
    from .api.status import Status, status

__version__ = "0.3.0"
__all__ = [
    "Comparison",
    "ConvergenceWarning",
    "Fit",
    "InputError",
    "InputWarning",
    "Population",
    "Status",
    "crossvalidate",
    "fit",
    "load",
    "status",
]

# Imported on first use: Snakemake and `ioihsmm --help` should not wait for pandas.
_HOMES = {
    "fit": ".api.functions",
    "load": ".api.functions",
    "crossvalidate": ".api.comparison",
    "status": ".api.status",
    "Status": ".api.status",
    "Comparison": ".api.comparison",
    "Fit": ".api.fit",
    "Population": ".api.population",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(_HOMES[name], __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
