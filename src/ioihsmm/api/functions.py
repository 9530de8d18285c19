"""`fit` and `load`, and what they share with the commands."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from ..analysis.story import judgement
from ..data.read import read_animals
from ..errors import ConvergenceWarning, InputError
from ..settings import Settings
from ..settings.load import load_settings
from ..store.fit_files import load_posterior
from ..store.fitting import fit_animal, fit_each
from ..support.cores import usable_cores
from ..support.files import given_path
from .checks import check_animals
from .fit import Fit

Config = Mapping[str, Any] | Path | str | None


def fit(
    table: pd.DataFrame | Path | str,
    config: Config = None,
    *,
    subject: str | None = None,
    out: Path | str | None = None,
    preset: str | None = None,
    chains: int | None = None,
    sweeps: int | None = None,
    seed: int | None = None,
    cores: int | None = None,
    progress: bool = True,
) -> Fit:
    """Find the states of one animal. Warns if the chains have not converged.

    Args:
        table: A row per trial: a data frame, or a file, folder or glob.
        config: Settings, as nested dictionaries or a YAML file. The arguments below outrank it.
        subject: The animal to fit, if the table has several.
        out: Save the fit as `out/<subject>`, and checkpoints on the way, as `ioihsmm fit` does.
        preset: The model: `flexible` (the default), or the `paper`'s.
        chains: Chains, from dispersed starts.
        sweeps: Per chain, warm-up included. By default the chains run until they converge.
        seed: Fixes every random number.
        cores: By default all that are available. They do not change the result.
        progress: Whether to show it on stderr.

    Raises:
        InputError: For a mistake in the table, the settings or `out`, before any sampling.
    """
    folder = None if out is None else given_path(out, "out")
    settings = chosen_settings(
        config, subject=subject, preset=preset, chains=chains, sweeps=sweeps, seed=seed
    )
    cores, animals = usable_cores(cores), read_animals(table, settings)
    if len(animals) > 1:
        raise InputError(
            f"Expected one animal, found {len(animals)}. Choose one, as with "
            f"subject={animals[0].subject!r}, or fit them all with the command `ioihsmm fit`."
        )
    check_animals(animals, settings)
    if folder is None:
        posterior = fit_animal(animals[0], settings, cores=cores, progress=progress)
    else:
        (posterior,) = fit_each(animals, settings, folder, cores=cores, progress=progress)
    result = Fit(posterior)
    if not result.converged:
        warnings.warn(judgement(posterior), ConvergenceWarning, stacklevel=2)
    return result


def load(folder: Path | str) -> Fit:
    """Open one animal's folder, as saved by `ioihsmm fit`, the workflow or `Fit.save`."""
    return Fit(load_posterior(given_path(folder, "folder")))


def chosen_settings(
    config: Config,
    *,
    subject: str | None = None,
    preset: str | None = None,
    chains: int | None = None,
    sweeps: int | None = None,
    seed: int | None,
) -> Settings:
    """`config`, overridden by those of the arguments that were given."""

    def given(**values: Any) -> dict[str, Any]:
        return {key: value for key, value in values.items() if value is not None}

    overrides = given(
        seed=seed, model=given(preset=preset), sampler=given(chains=chains, sweeps=sweeps)
    )
    if subject is not None:
        overrides["data"] = {"subjects": [subject]}
    return load_settings(config, overrides)
