"""A posterior on disk: all that is needed to open it again, with nothing from elsewhere."""

import json
from dataclasses import replace
from pathlib import Path

from ..errors import InputError
from ..posterior.findings import completed
from ..posterior.matching import matched_posterior
from ..posterior.posterior import Posterior
from ..posterior.tables import trial_table
from ..sampler.samples import Samples
from ..support.files import write_json, write_table
from .identity import DEPENDS, key
from .netcdf import read_netcdf, write_netcdf
from .packing import unpack_draws
from .provenance import PROVENANCE, provenance, read_provenance, stored_settings
from .trials import read_trials, table_hash, write_trials

_MEASURED = ("posterior.nc", "input.parquet", "diagnostics.json")
"""The record holds their sizes, by which damage shows without opening them."""


def write_posterior(posterior: Posterior, folder: Path) -> None:
    """Write the `fit_names.POSTERIOR_FILES`."""
    animal = posterior.animal
    write_netcdf(posterior, folder / "posterior.nc")
    write_trials(animal, folder / "input.parquet")
    write_table(trial_table(posterior), folder / "trials.csv")
    write_json(posterior.diagnostics, folder / "diagnostics.json")
    about = {"subject": animal.subject, "simulated": animal.simulated}
    settings, trials = posterior.settings, animal.digest()
    identity = {
        "posterior_revision": DEPENDS["posterior"].revision,
        "key": key("fit", settings, key("posterior", settings, trials), table_hash(animal)),
        "bytes": {name: (folder / name).stat().st_size for name in _MEASURED},
    }
    write_json(about | provenance(settings, trials) | identity, folder / PROVENANCE)


def load_posterior(folder: Path | str) -> Posterior:
    """The posterior that `write_posterior` wrote."""
    folder = Path(folder).expanduser()
    record = read_provenance(folder)
    if record is None or "subject" not in record:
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
        run = (diagnostics[name] for name in ("sweeps", "warmup", "cpu_seconds", "acceptance"))
        samples = Samples(traces, unpack_draws(groups["draws"]), *run)
        state, p_right = groups["estimate"]["state"], groups["estimate"]["p_right"]
        matches = groups["draws"]["matches"].reshape(len(samples.pooled), -1)
    except (OSError, ValueError, KeyError) as error:
        raise InputError(f"The fit in {folder} is incomplete or damaged: {error}") from error
    if animal.digest() != record["input_hash"]:
        raise InputError(f"The files in {folder} are not all from the same fit.")
    diagnostics = completed(animal, samples, settings, diagnostics)
    return matched_posterior(animal, settings, samples, state, p_right, matches, diagnostics)
