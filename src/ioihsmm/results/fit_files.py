"""A posterior on disk: all that is needed to open it again, with nothing from elsewhere."""

import json
from dataclasses import replace
from pathlib import Path

from .. import __version__
from ..data.animal import Animal
from ..errors import InputError
from ..posterior.matching import matched_posterior
from ..posterior.posterior import Posterior
from ..posterior.tables import trial_table
from ..sampler.samples import Samples
from ..settings import Settings
from ..support.files import write_json, write_table
from .netcdf import read_netcdf, unpack_draws, write_netcdf
from .provenance import PROVENANCE, provenance, read_provenance, stored_settings
from .trials import read_trials, write_trials

_SAMPLING = {"seed", "model", "sampler"}
"""With `Animal.digest`, all that the draws depend on."""


def write_posterior(posterior: Posterior, folder: Path) -> None:
    """Write the `folder.POSTERIOR_FILES`."""
    animal = posterior.animal
    write_netcdf(posterior, folder / "posterior.nc")
    write_trials(animal, folder / "input.parquet")
    write_table(trial_table(posterior), folder / "trials.csv")
    write_json(posterior.diagnostics, folder / "diagnostics.json")
    about = {"subject": animal.subject, "simulated": animal.simulated}
    write_json(about | provenance(posterior.settings, animal.digest()), folder / PROVENANCE)


def load_posterior(folder: Path | str) -> Posterior:
    """The posterior that `write_posterior` wrote."""
    folder = Path(folder).expanduser()
    record = read_provenance(folder)
    if record is None:
        inside = sorted(path.parent for path in folder.glob("*/posterior.nc"))
        hint = f" Each animal has its own, such as {inside[0]}." if inside else ""
        raise InputError(f"Expected a saved fit in {folder}, found none.{hint}")
    settings = stored_settings(record)
    try:
        diagnostics = json.loads((folder / "diagnostics.json").read_bytes())
        groups = read_netcdf(folder / "posterior.nc")
        # The regressors are those that were fitted, however a later version would compute them.
        animal = replace(
            read_trials(folder / "input.parquet", settings), x=groups["constant_data"]["x"]
        )
        traces = {name: trace for name, trace in groups["posterior"].items() if trace.ndim == 2}
        run = (diagnostics[key] for key in ("sweeps", "warmup", "cpu_seconds", "acceptance"))
        samples = Samples(traces, unpack_draws(groups["draws"]), *run)
        state, p_right = groups["estimate"]["state"], groups["estimate"]["p_right"]
        matches = groups["draws"]["matches"].reshape(len(samples.pooled), -1)
    except (OSError, ValueError, KeyError) as error:
        raise InputError(f"The fit in {folder} is incomplete or damaged: {error}") from error
    if animal.digest() != record["input_hash"]:
        raise InputError(f"The files in {folder} are not all from the same fit.")
    return matched_posterior(animal, settings, samples, state, p_right, matches, diagnostics)


def saved_samples(folder: Path, animal: Animal, settings: Settings) -> Samples | None:
    """The draws in `folder`, if sampling `animal` under `settings` would only make them again."""
    record = read_provenance(folder)
    made_by = record and (record["ioihsmm_version"], record["input_hash"])
    if made_by != (__version__, animal.digest()):
        return None
    try:
        saved = load_posterior(folder)
    except InputError:  # damaged, so it is to be made again
        return None
    then, now = (each.model_dump(include=_SAMPLING) for each in (saved.settings, settings))
    return saved.samples if then == now else None
