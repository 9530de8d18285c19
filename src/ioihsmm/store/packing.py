"""Draws as plain arrays, without the padding of labels that are not active."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..model.draw import Draw
from ..model.wander import Wander

Group = dict[str, NDArray[Any]]
Variables = dict[str, tuple[tuple[str, ...], NDArray[Any]]]
"""Each array with the names of its dimensions."""

KEPT = ("chain", "kept")
_OF_DRAW = {
    "dwell": ("label",),
    "log_popularity": ("label",),
    "alpha": (),
    "gamma": (),
    "drift": ("regressor",),
}
_OF_WANDER = {
    "centre": ("regressor",),
    "modes": ("mode", "regressor"),
    "course": ("shape", "regressor"),
    "sd": ("regressor",),
    "trials": (),
    "day_variance": ("regressor",),
}


def pack_draws(chains: list[list[Draw]]) -> Variables:
    """The draws of equally long chains."""
    draws = [draw for chain in chains for draw in chain]
    active = [np.isfinite(draw.weights[..., 0]) for draw in draws]

    def by_draw(dimensions: tuple[str, ...], values: Any) -> tuple:
        values = np.asarray(values)
        return (*KEPT, *dimensions), values.reshape(len(chains), -1, *values.shape[1:])

    def by_pair(weights: list[NDArray]) -> tuple:
        rows = [own[mask] for own, mask in zip(weights, active, strict=True)]
        return ("active_pair", "regressor"), np.concatenate(rows)

    packed: Variables = {
        "segments": by_draw((), [len(draw.labels) for draw in draws]),
        "segment_length": (("segment",), np.concatenate([np.diff(d.bounds) for d in draws])),
        "segment_label": (("segment",), np.concatenate([draw.labels for draw in draws])),
        "active": by_draw(("label", "session"), np.array(active, np.uint8)),
        "weights": by_pair([draw.weights for draw in draws]),
    }
    for name, dimensions in _OF_DRAW.items():
        packed[name] = by_draw(dimensions, [getattr(draw, name) for draw in draws])
    if wanders := [draw.wander for draw in draws if draw.wander]:
        packed["trend"] = by_pair([wander.trend for wander in wanders])
        for name, dimensions in _OF_WANDER.items():
            packed[f"wander_{name}"] = by_draw(dimensions, [getattr(w, name) for w in wanders])
    return packed


def unpack_draws(group: Group) -> list[list[Draw]]:
    """The draws of each chain, from the arrays of `pack_draws`."""
    active = group["active"].astype(bool)
    stops = group["segments"].cumsum().reshape(group["segments"].shape)
    padded = {}
    for name in {"weights", "trend"} & group.keys():
        padded[name] = np.full((*active.shape, group[name].shape[1]), np.nan, group[name].dtype)
        padded[name][active] = group[name]

    def unpack(*at: int) -> Draw:
        segments, wander = slice(stops[at] - group["segments"][at], stops[at]), None
        if "trend" in padded:
            parts = {name: group[f"wander_{name}"][at] for name in _OF_WANDER}
            wander = Wander(padded["trend"][at], **parts)
        return Draw(
            bounds=np.append(0, group["segment_length"][segments].cumsum()).astype(np.int32),
            labels=group["segment_label"][segments],
            weights=padded["weights"][at],
            wander=wander,
            **{name: group[name][at] for name in _OF_DRAW},
        )

    return [[unpack(chain, kept) for kept in range(len(row))] for chain, row in enumerate(stops)]
