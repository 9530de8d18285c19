"""Cross-validation as users call it, from Python and as `ioihsmm crossval`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from ..data.read import read_animals
from ..settings import Settings
from ..settings.load import load_settings
from ..store.folder import refuse_hiding
from ..store.scores import score_animals
from ..support.cores import usable_cores
from ..support.files import given_path
from ..support.wording import counted
from ..validation.comparison import compare, describe, left_out_note
from .checks import check_animals
from .functions import Config, chosen_settings

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Comparison:
    """Models' scores on the same held-out choices, from `ioihsmm.crossvalidate`. Print it."""

    def __init__(self, scores: pd.DataFrame, settings: Settings, simulated: bool) -> None:
        self._scores, self._settings, self._simulated = scores, settings, simulated

    @property
    def scores(self) -> pd.DataFrame:
        """`scores.csv`: a row per animal, model and fold."""
        return self._scores.copy()

    @property
    def differences(self) -> pd.DataFrame:
        """`differences.csv`: paired differences per animal and across animals, with intervals."""
        return compare(self._scores)

    def plot(self) -> "Figure":
        """The differences, a panel per model."""
        from ..plots.comparison import plot_crossval  # matplotlib is slow to import

        return plot_crossval(self.differences, self._settings, self._simulated)[0]

    def __repr__(self) -> str:
        models, animals = (self._scores[name].nunique() for name in ("model", "subject"))
        kind = "simulated animal" if self._simulated else "animal"
        return f"<Comparison of {counted(models, 'model')} on {counted(animals, kind)}>"

    def __str__(self) -> str:
        return f"{describe(self.differences)}\n{left_out_note(self._settings)}".strip()


def crossvalidate(
    table: pd.DataFrame | Path | str,
    config: Config = None,
    *,
    models: Sequence[str] | str | None = None,
    subject: str | None = None,
    out: Path | str | None = None,
    preset: str | None = None,
    chains: int | None = None,
    sweeps: int | None = None,
    seed: int | None = None,
    cores: int | None = None,
    progress: bool = True,
) -> Comparison:
    """Score the model, its variants and its rivals on the held-out choices of each animal.

    Args:
        table: A row per trial: a data frame, or a file, folder or glob.
        config: Settings, as nested dictionaries or a YAML file. The arguments below outrank it.
        models: As `validation.crossval.models`, or those names joined by commas.
        subject: Only this animal.
        out: Save the tables and the figure there, and each fold as it is finished.
        preset: Of our model: `flexible` (the default) or `paper`.
        chains: Of our model, per fold.
        sweeps: Of each of those chains.
        seed: Fixes every random number.
        cores: By default all that are available. They do not change the result.
        progress: Whether to show it on stderr.

    Raises:
        InputError: For a mistake in the table, the settings or `out`, before any sampling.
    """
    folder = None if out is None else given_path(out, "out")
    if isinstance(models, str):
        models = [name.strip() for name in models.split(",") if name.strip()]
    given = {"models": models, "chains": chains, "sweeps": sweeps}
    settings = load_settings(
        chosen_settings(config, subject=subject, preset=preset, seed=seed),
        {"validation": {"crossval": {k: v for k, v in given.items() if v is not None}}},
    )
    cores, animals = usable_cores(cores), read_animals(table, settings)
    check_animals(animals, settings)
    if folder:
        refuse_hiding(table, folder)
    scores = score_animals(animals, settings, folder, cores, progress)
    return Comparison(scores, settings, any(animal.simulated for animal in animals))
