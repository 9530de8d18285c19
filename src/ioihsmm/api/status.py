"""The training room's table as users call it, from Python and as `ioihsmm status`."""

import html
import warnings
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ..analysis.status import AnimalStatus, status_table
from ..data.checks import input_warnings
from ..data.read import read
from ..errors import InputError, InputWarning
from ..plots.status import status_page, status_text
from ..posterior.psychometrics import Psychometrics
from ..settings import Settings
from ..store.status import find_statuses
from ..support.cores import usable_cores
from ..support.files import given_path
from .functions import Config, chosen_settings


class Status:
    """Where each animal stands after its last session, from `ioihsmm.status`."""

    def __init__(
        self, statuses: Sequence[AnimalStatus], settings: Settings, simulated: bool
    ) -> None:
        self._statuses, self._settings, self._simulated = statuses, settings, simulated

    @property
    def table(self) -> pd.DataFrame:
        """`status.csv`: a row per animal."""
        return status_table(self._statuses)

    @property
    def curves(self) -> pd.DataFrame:
        """A row per fitted animal and session: its performance, and its own accuracy."""
        curves = [status.curve for status in self._statuses if status.curve is not None]
        return pd.concat(curves, ignore_index=True) if curves else pd.DataFrame()

    def __repr__(self) -> str:
        return status_text(self.table, self._simulated)

    def _repr_html_(self) -> str:
        page = html.escape(status_page(self._statuses, self._settings, self._simulated))
        height = min(700, 260 + 90 * len(self._statuses))
        return f'<iframe sandbox srcdoc="{page}" width="100%" height="{height}"></iframe>'


def status(
    table: pd.DataFrame | Path | str,
    config: Config = None,
    *,
    subject: str | None = None,
    out: Path | str | None = None,
    preset: str | None = None,
    seed: int | None = None,
    cores: int | None = None,
    progress: bool = True,
) -> Status:
    """Say of each animal whether it is `learning`, `ready`, `stuck` or `set_back`.

    Args:
        table: A row per trial: a data frame, or a file, folder or glob.
        config: Settings, as nested dictionaries or a YAML file. The arguments below outrank it.
        subject: Only this animal.
        out: Save `status.csv` and `status.html` there, and what spares an unchanged animal its
            sampling the next time.
        preset: The model: `flexible` (the default), or the `paper`'s.
        seed: Fixes every random number.
        cores: By default all that are available. They do not change the result.
        progress: Whether to show it on stderr.

    Raises:
        InputError: For a mistake in the table, the settings or `out`, before any sampling.
    """
    folder = None if out is None else given_path(out, "out")
    settings = chosen_settings(config, subject=subject, preset=preset, seed=seed)
    cores, reading = usable_cores(cores), read(table, settings)
    lacks = [Psychometrics(animal, settings).no_performance for animal in reading.animals]
    if lacks and all(lacks):
        raise InputError(
            f"An animal's status rests on its performance, and there is none: {lacks[0]}. Name "
            "that column, or describe the animals with `ioihsmm fit`."
        )
    for animal in reading.animals:
        for message in input_warnings(animal, settings):
            warnings.warn(message, InputWarning, stacklevel=2)
    statuses = find_statuses(reading, settings, folder, cores, progress)
    return Status(statuses, settings, any(animal.simulated for animal in reading.animals))
