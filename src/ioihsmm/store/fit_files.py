"""A posterior on disk: all that is needed to open it again, with nothing from elsewhere."""

from dataclasses import replace
from pathlib import Path

from ..errors import InputError
from ..posterior.findings import completed
from ..posterior.matching import matched_posterior
from ..posterior.posterior import Posterior
from ..posterior.tables import trial_table
from ..sampler.samples import Samples
from ..support.files import UNREADABLE, write_json, write_table
from .kinds import KINDS
from .netcdf import read_expected, read_netcdf, write_netcdf
from .packing import unpack_draws
from .provenance import PROVENANCE
from .saved_fit import SavedFit, fit_checksums, fit_record
from .trials import read_trials, write_trials


def write_posterior(posterior: Posterior, folder: Path) -> None:
    """Write the files of the kind `fit`."""
    animal = posterior.animal
    write_netcdf(posterior, folder / "posterior.nc")
    write_trials(animal, folder / "input.parquet")
    write_table(trial_table(posterior), folder / "trials.csv")
    write_json(posterior.diagnostics, folder / "diagnostics.json")
    about = {
        "subject": animal.subject,
        "simulated": animal.simulated,
        "input_hash": animal.digest(),
        "posterior_revision": KINDS["posterior"].revision,
        "checksums": fit_checksums(folder),
    }
    write_json(fit_record(about, posterior.settings), folder / PROVENANCE)


def load_posterior(folder: Path | str) -> Posterior:
    """The posterior that `write_posterior` wrote."""
    folder = Path(folder).expanduser()
    damaged = f"The fit in {folder} is incomplete or damaged:"
    if not (saved := SavedFit.at(folder)):
        if (folder / "posterior.nc").exists():
            raise InputError(f"{damaged} {PROVENANCE} cannot be read.")
        inside = sorted([*folder.glob("*/posterior.nc"), *folder.glob("fits/*/posterior.nc")])
        hint = f" Each animal has its own, such as {inside[0].parent}." if inside else ""
        raise InputError(f"Expected a saved fit in {folder}, found none.{hint}")
    if changed := saved.damaged:
        raise InputError(f"{damaged} {changed[0]} is not as it was saved.")
    settings, diagnostics = saved.settings, saved.diagnostics
    try:
        groups = read_netcdf(folder / "posterior.nc")
        # The regressors are those that were fitted, however a later version would compute them.
        animal = replace(
            read_trials(folder / "input.parquet", settings), x=groups["constant_data"]["x"]
        )
        traces = {name: trace for name, trace in groups["posterior"].items() if trace.ndim == 2}
        run = (diagnostics[name] for name in ("sweeps", "warmup", "cpu_seconds", "acceptance"))
        samples = Samples(traces, unpack_draws(groups["draws"]), *run)
        state, expected = (
            groups["estimate"]["state"],
            read_expected(groups["estimate"], animal.task),
        )
        matches = groups["draws"]["matches"].reshape(len(samples.pooled), -1)
    except UNREADABLE as error:
        raise InputError(f"{damaged} {error}") from error
    if animal.digest() != saved.record["input_hash"]:
        raise InputError(f"The files in {folder} are not all from the same fit.")
    diagnostics = completed(animal, samples, settings, diagnostics)
    return matched_posterior(animal, settings, samples, state, expected, matches, diagnostics)
