"""`posterior.nc`: the traces for ArviZ, and the draws packed without padding."""

import io
from pathlib import Path
from typing import Any

import h5netcdf
import numpy as np
from numpy.typing import NDArray

from ..model.draw import Draw
from ..posterior.posterior import Posterior
from ..support.files import atomic

Group = dict[str, NDArray[Any]]
_KEPT = ("chain", "kept")
_PER_DRAW = {
    "dwell": (*_KEPT, "label"),
    "log_popularity": (*_KEPT, "label"),
    "alpha": _KEPT,
    "gamma": _KEPT,
    "drift": (*_KEPT, "regressor"),
}


def write_netcdf(posterior: Posterior, path: Path) -> None:
    """Write the groups `posterior` (traces), `draws`, `estimate` and `constant_data`."""
    samples, animal = posterior.samples, posterior.animal
    draws = samples.pooled

    def by_chain(values: Any) -> NDArray[Any]:
        values = np.asarray(values)
        return values.reshape(len(samples.draws), -1, *values.shape[1:])

    n_chains, n_draws = next(iter(samples.traces.values())).shape
    active = [np.isfinite(draw.weights[..., 0]) for draw in draws]
    weights = [draw.weights[mask] for draw, mask in zip(draws, active, strict=True)]
    groups: dict[str, dict[str, tuple[tuple[str, ...], NDArray[Any]]]] = {
        "posterior": {
            "chain": (("chain",), np.arange(n_chains)),
            "draw": (("draw",), np.arange(n_draws)),
            **{name: (("chain", "draw"), trace) for name, trace in samples.traces.items()},
        },
        "draws": {
            "segments": (_KEPT, by_chain([len(draw.labels) for draw in draws])),
            "segment_length": (("segment",), np.concatenate([np.diff(d.bounds) for d in draws])),
            "segment_label": (("segment",), np.concatenate([draw.labels for draw in draws])),
            "active": ((*_KEPT, "label", "session"), by_chain(active).astype(np.uint8)),
            "weights": (("active_pair", "regressor"), np.concatenate(weights)),
            "matches": ((*_KEPT, "label"), by_chain(posterior.matches)),
            **{
                name: (dimensions, by_chain([getattr(draw, name) for draw in draws]))
                for name, dimensions in _PER_DRAW.items()
            },
        },
        "estimate": {
            "state": (("trial",), posterior.state),
            "p_right": (("trial",), posterior.p_right),
        },
        "constant_data": {"x": (("trial", "regressor"), animal.x)},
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
                    data=values,
                    compression="gzip",
                    compression_opts=1,
                    shuffle=True,
                )
    with atomic(path) as temporary:
        temporary.write_bytes(buffer.getvalue())


def read_netcdf(path: Path) -> dict[str, Group]:
    """Every array, by group and name."""
    with h5netcdf.File(io.BytesIO(path.read_bytes()), "r") as file:
        return {
            name: {key: variable[...] for key, variable in group.variables.items()}
            for name, group in file.groups.items()
        }


def unpack_draws(group: Group) -> list[list[Draw]]:
    """The draws of each chain, from the group `draws`."""
    active = group["active"].astype(bool)
    weights = np.full((*active.shape, group["weights"].shape[1]), np.nan, np.float32)
    weights[active] = group["weights"]
    stops = group["segments"].cumsum().reshape(group["segments"].shape)

    def unpack(chain: int, kept: int) -> Draw:
        at = chain, kept
        segments = slice(stops[at] - group["segments"][at], stops[at])
        return Draw(
            bounds=np.append(0, group["segment_length"][segments].cumsum()).astype(np.int32),
            labels=group["segment_label"][segments],
            weights=weights[at],
            **{name: group[name][at] for name in _PER_DRAW},
        )

    return [[unpack(chain, kept) for kept in range(len(row))] for chain, row in enumerate(stops)]
