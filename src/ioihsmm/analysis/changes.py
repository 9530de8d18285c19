"""Sudden against gradual change: by a new state, or by the drift of one that is there."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .estimates import Estimates, average, mean_over_animals, stack
from .state_use import StateUse

ROUTES = ("new_state", "drift", "from_start", "censored")
"""How an animal first reaches a type; `censored` if it never does."""


def _informed(use: StateUse) -> NDArray[np.bool_]:
    """(versions, states, sessions, regressors) where the trials say something of a weight.

    Its regressor is present on the state's trials of that session, and varies over all of them.
    """
    informed = np.ones(use.weights.shape, bool)
    for column, x in enumerate(use.animal.x.T):
        if np.ptp(x) or not x.any():
            present, differs = use.total(x != 0), use.total(x != x.max())
            informed[..., column] = (present > 0) & (differs.sum(2, keepdims=True) > 0)
    return informed


def _jumps(use: StateUse, weights: NDArray) -> NDArray[np.float64]:
    """(versions, states, regressors) a new state's weights, less those of the state before it."""
    kept = use.in_use[use.segments.cell]
    cell = version, state, _ = tuple(index[kept] for index in use.segments.cell)
    born = np.unique(np.stack([version, state]), axis=1, return_index=True)[1]
    new = born[np.diff(version, prepend=-1)[born] == 0]
    after, before = (tuple(index[at] for index in cell) for at in (new, new - 1))
    jumps = np.full(use.weights[:, :, 0].shape, np.nan)
    jumps[after[:2]] = weights[after] - weights[before]
    return jumps


def _drifts(use: StateUse, weights: NDArray) -> NDArray[np.float64]:
    """(versions, states, regressors) a state's weights in its last session, less its first."""
    used = use.in_use
    version, state = np.indices(used.shape[:2])
    first, last = used.argmax(2), -1 - used[..., ::-1].argmax(2)
    drifts = weights[version, state, last] - weights[version, state, first]
    return np.where(used.sum(2, keepdims=True) > 1, drifts, np.nan)


def weight_changes(use: StateUse) -> Estimates:
    """A row per kind of change and regressor: its mean over states, signed and as a `size`.

    States count only where they are in use: the weights of a few trials are mostly prior. So is
    a change that would alter no choice, as collinear regressors allow, and it is taken out. So is
    a weight that is not informed.
    """
    x = use.animal.x
    seen = np.linalg.pinv(x) @ x
    weights = np.where(_informed(use), use.weights @ seen, np.nan)
    kinds = {"sudden": _jumps(use, weights), "gradual": _drifts(use, weights)}
    parts = [
        Estimates(
            pd.DataFrame({"kind": kind, "regressor": use.animal.regressors}),
            {"change": average(changes, axis=1), "size": average(abs(changes), axis=1)},
        )
        for kind, changes in kinds.items()
    ]
    return stack(parts)


def weight_change_means(changes: Estimates) -> pd.DataFrame:
    """`weight_changes`, in the mean over animals."""
    groups = changes.rows.groupby(["kind", "regressor"], sort=False).indices
    means = [
        mean_over_animals(changes[name][:, rows, None], quantity=name, kind=kind, regressor=weight)
        for name in changes.values
        for (kind, weight), rows in groups.items()
    ]
    return stack(means).table()


def type_arrivals(use: StateUse) -> Estimates:
    """A row for types 2 and 3: how a state in use first was of that type or better.

    That is by `drift` if the state began below the type.
    """
    n_trials, version = use.animal.session_starts[-1], np.arange(len(use.trials))
    parts = []
    for k in (2, 3):
        good = use.in_use & (use.types >= k) & use.judged
        first = np.where(good, use.first_trials, n_trials).min(2)
        state = first.argmin(1)
        own_trials = use.first_trials[version, state]
        route = np.select(
            [
                first.min(1) == n_trials,
                use.types[version, state, own_trials.argmin(1)] < k,
                own_trials.min(1) == 0,
            ],
            ["censored", "drift", "from_start"],
            "new_state",
        )
        rows = pd.DataFrame({"type": [k]})
        parts.append(Estimates(rows, {name: route[:, None] == name for name in ROUTES}))
    return stack(parts)


def arrival_counts(arrivals: Estimates) -> pd.DataFrame:
    """The number of animals that reach each type by each route."""
    counts = [
        Estimates(
            pd.DataFrame({"type": [k], "route": route}),
            {"animals": arrivals[route][:, rows].sum(1, keepdims=True)},
        )
        for k, rows in arrivals.rows.groupby("type").indices.items()
        for route in ROUTES
    ]
    return stack(counts).table()
