"""Planning a study: the size of sudden change that a design would show as a new state."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import binomtest

from ..model.simulate import Simulated, random_design
from ..posterior.partitions import adjusted_rand
from ..settings import Settings
from ..support.streams import stream
from .cases import invent
from .recovery import fit_blind

# In the order of the `STANDARD` regressors: right, left, history, bias.
_BEFORE = np.array([1.0, -1.0, 0.5, 0.0])
_DIRECTIONS = {"bias": np.array([0, 0, 0, 1]), "sensitivity": np.array([1, -1, 0, 0])}


def plan_study(settings: Settings, cores: int = 1) -> pd.DataFrame:
    """A row per size of change, from 0, for the design in `validation.planning`.

    `power` is the share of animals whose fit has the change in its place, between `low` and
    `high` (the exact 95% interval). `split` is the share with more than one state: at size 0, the
    false alarms. A size is `detectable` if it and all larger ones reach the wanted power.
    """
    plan = settings.validation.planning

    def recover(job: tuple[float, int]) -> dict[str, float]:
        truth = simulate_change(*job, settings)
        posterior = fit_blind(truth.animal, settings, plan.sweeps)
        return {
            "size": job[0],
            "found": separation(truth.state, posterior.state) >= plan.min_overlap,
            "split": posterior.n_states > 1,
            "adjusted_rand": adjusted_rand(truth.state, posterior.state),
            "converged": posterior.diagnostics["converged"],
        }

    jobs = [(size, n) for size in sorted({0.0, *plan.sizes}) for n in range(plan.replicates)]
    with ThreadPoolExecutor(cores) as pool:
        sizes = pd.DataFrame(pool.map(recover, jobs)).groupby("size")
    table = sizes.mean().rename(columns={"found": "power"})
    intervals = [
        binomtest(found, plan.replicates).proportion_ci(method="exact")
        for found in sizes["found"].sum()
    ]
    table[["low", "high"]] = intervals
    largest_missed = table.index[table["power"] < plan.power].to_numpy().max(initial=0)
    table["detectable"] = table.index > largest_missed
    design = {"change": plan.change, "sessions": plan.sessions, "trials": plan.trials}
    table = table.reset_index().assign(**design, animals=plan.replicates, wanted_power=plan.power)
    first = [*design, "animals", "size", "power", "low", "high"]
    return table[[*first, *table.columns.drop(first)]]


def separation(side: NDArray[np.int64], state: NDArray[np.int64]) -> float:
    """The share of trials whose `state` lies mostly on their own `side`, for the worse side.

    Further states within a side do not count against it. Both arguments are (trials,).
    """
    counts = pd.crosstab(state, side).to_numpy()
    at_home = counts.argmax(axis=1)[:, None] == np.arange(counts.shape[1])
    return float(((counts * at_home).sum(axis=0) / counts.sum(axis=0)).min())


def simulate_change(size: float, replicate: int, settings: Settings) -> Simulated:
    """An animal whose weights change as the model's do, and jump once, near the middle."""
    plan = settings.validation.planning
    name = f"{plan.change}_{size:g}_{replicate + 1}"
    rng = stream(settings.seed, name, "planning")
    design = random_design(name, [plan.trials] * plan.sessions, plan.stimuli, rng)
    state = 1 + (np.linspace(0, 1, len(design.x)) > rng.uniform(0.4, 0.6))
    steps = rng.normal(0, np.sqrt(settings.model.drift_variance), (plan.sessions, len(_BEFORE)))
    drift = steps.cumsum(axis=0)
    before = _BEFORE + drift - drift[plan.sessions // 2]
    after = before + size * _DIRECTIONS[plan.change]
    return invent(design, state, np.stack([before, after]), settings, rng)
