"""`posterior.nc`: the traces for ArviZ, and the draws packed without padding."""

import io
from collections.abc import Sequence
from pathlib import Path

import h5netcdf
import h5py
import numpy as np
from numpy.typing import NDArray

from ..posterior.posterior import Posterior
from ..settings.task import Task
from ..support.files import atomic
from .packing import KEPT, Group, Variables, pack_draws


def write_netcdf(posterior: Posterior, path: Path) -> None:
    """Write the groups `posterior` (traces), `draws`, `estimate` and `constant_data`."""
    samples, animal = posterior.samples, posterior.animal
    n_chains, n_draws = next(iter(samples.traces.values())).shape
    matches = posterior.matches.reshape(n_chains, -1, posterior.matches.shape[1])
    regressors: Variables = {"regressor": (("regressor",), _texts(animal.regressors))}
    sessions: Variables = {"session": (("session",), _texts(animal.sessions))}
    trials: Variables = {
        "session_index": (("trial",), animal.session_index),
        "trial_number": (("trial",), animal.trials["trial"].to_numpy()),
    }
    draws = pack_draws(samples.draws) | {"matches": ((*KEPT, "label"), matches)}
    of_x = ("trial", "option", "regressor") if animal.task.options else ("trial", "regressor")
    groups: dict[str, Variables] = {
        "posterior": {
            "chain": (("chain",), np.arange(n_chains)),
            "draw": (("draw",), np.arange(n_draws)),
            **{name: (("chain", "draw"), trace) for name, trace in samples.traces.items()},
        },
        "draws": draws | regressors | sessions,
        "estimate": {"state": (("trial",), posterior.state)} | _expected(posterior),
        "constant_data": {"x": (of_x, animal.x)} | regressors | sessions | trials,
    }
    # HDF5 copes badly with a full disk, so it writes to memory.
    buffer = io.BytesIO()
    with h5netcdf.File(buffer, "w") as file:
        for name, variables in groups.items():
            group = file.create_group(name)
            group.dimensions = {
                dimension: size
                for dimensions, values in variables.values()
                for dimension, size in zip(dimensions, values.shape, strict=True)
            }
            for key, (dimensions, values) in variables.items():
                group.create_variable(
                    key,
                    dimensions,
                    data=values.astype(np.float32) if values.dtype == np.float16 else values,
                    compression="gzip",
                    compression_opts=1,
                    shuffle=True,
                )
    with atomic(path) as temporary:
        temporary.write_bytes(buffer.getvalue())


def _expected(posterior: Posterior) -> Variables:
    """The options' probabilities share a variable, since their names are the user's text."""
    expected, task = dict(posterior.expected), posterior.animal.task
    variables: Variables = {}
    if task.options:
        by_option = np.column_stack([expected.pop(name) for name in task.columns])
        variables["p_choice"] = ("trial", "option"), by_option
        variables["option"] = ("option",), _texts(task.options)
    return variables | {name: (("trial",), values) for name, values in expected.items()}


def read_expected(estimate: Group, task: Task) -> dict[str, NDArray[np.float64]]:
    """`Posterior.expected`, from the group `estimate`."""
    if task.options:
        estimate = estimate | dict(zip(task.columns, estimate["p_choice"].T, strict=True))
    return {name: estimate[name] for name in (*task.columns, *["p_no_response"] * task.omissions)}


def _texts(names: Sequence[str]) -> NDArray[np.object_]:
    return np.array(names, dtype=h5py.string_dtype())


def read_netcdf(path: Path) -> dict[str, Group]:
    """Every array, by group and name. HDF5's own library is several times as quick at this."""
    with h5py.File(io.BytesIO(path.read_bytes()), "r") as file:
        return {name: {key: group[key][...] for key in group} for name, group in file.items()}
