"""Differences between groups, with the animal as the unit.

Each function takes `values`, a row per animal and measure, with the columns `subject`, `measure`,
`value`, `censored`, `grouping` (such as genotype), `group` and `stratum`.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from natsort import natsorted
from numpy.typing import NDArray
from scipy import stats

from ..support.streams import stream
from .measures import TIME_TO_STAGE
from .survival import kaplan_meier, known_until, log_rank, pseudo_times

BATCH = 1000
ROUNDING = 1e-9
TEST_COLUMNS = ["grouping", "measure", "test", "groups", "animals", "censored", "statistic", "p"]
EFFECT_COLUMNS = [
    *("grouping", "measure", "group", "reference", "animals", "reference_animals", "horizon"),
    *("difference", "ci_low", "ci_high", "hedges_g", "g_ci_low", "g_ci_high"),
]


def group_tests(values: pd.DataFrame, permutations: int, seed: int) -> pd.DataFrame:
    """A row per grouping and measure: do the groups differ?

    Animals are shuffled between groups within each stratum. `p` is empty where no shuffle
    changes the statistic. `p_holm` is corrected for the measures tested in that grouping.
    """
    rows = []
    for grouping, measure, animals in _samples(values):
        value, censored = _observed(animals)
        group, strata = (pd.factorize(animals[name])[0] for name in ("group", "stratum"))
        timed = measure in TIME_TO_STAGE.values()
        statistic = p = np.nan
        if len(set(group)) > 1:
            test = log_rank(value, censored, strata) if timed else _between_groups(value, strata)
            rng = stream(seed, "groups", grouping, measure)
            statistic, p = _permutation_test(test, group, strata, permutations, rng)
        counts = len(set(group)), len(group), censored.sum()
        rows.append((grouping, measure, "log_rank" if timed else "means", *counts, statistic, p))
    table = pd.DataFrame(rows, columns=TEST_COLUMNS)
    return table.assign(p_holm=table.groupby("grouping")["p"].transform(_holm))


def group_effects(values: pd.DataFrame) -> pd.DataFrame:
    """A row per grouping, measure and pair of groups: `group` less `reference`, within strata.

    Times to a stage are compared as restricted means, up to the `horizon` to which both groups
    were followed.
    """
    rows = []
    for grouping, measure, animals in _samples(values):
        for reference, group in combinations(natsorted(set(animals["group"])), 2):
            pair = animals[animals["group"].isin([reference, group])]
            pair = pair[pair.groupby("stratum")["group"].transform("nunique") == 2]
            second = (pair["group"] == group).to_numpy()
            row = {"grouping": grouping, "measure": measure, "group": group, "reference": reference}
            row |= {"animals": second.sum(), "reference_animals": (~second).sum()}
            rows.append(row | (_effect(pair, second, measure) if len(pair) else {}))
    return pd.DataFrame(rows, columns=EFFECT_COLUMNS)


def time_to_stage(values: pd.DataFrame, by: Sequence[str] = ()) -> pd.DataFrame:
    """Kaplan-Meier curves: a row per stage (2 and 3), session and value of the columns `by`."""
    stage = values["measure"].map({measure: k for k, measure in TIME_TO_STAGE.items()})
    times = values.assign(stage=stage).dropna(subset="stage").astype({"stage": int})
    curves = times.groupby([*by, "stage"], sort=False).apply(lambda t: kaplan_meier(*_observed(t)))
    return curves.droplevel(-1).reset_index()


def _samples(values: pd.DataFrame) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """The animals that have each measure, in an order that does not depend on the input's."""
    for (grouping, measure), animals in values.groupby(["grouping", "measure"], sort=False):
        yield grouping, measure, animals[animals["value"].notna()].sort_values("subject")


def _observed(animals: pd.DataFrame) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    return animals["value"].to_numpy(float, copy=True), animals["censored"].to_numpy(bool)


def _between_groups(value: NDArray, strata: NDArray[np.int64]) -> Callable[[NDArray], NDArray]:
    """The share of the variance within strata that lies between the groups' means."""
    centred = value - (np.bincount(strata, value) / np.bincount(strata))[strata]
    spread = np.linalg.norm(centred)
    scaled = centred / (spread if spread > ROUNDING else np.inf)
    return lambda member: ((member @ scaled) ** 2 / member.sum(2)).sum(1)


def _permutation_test(
    statistic: Callable[[NDArray], NDArray],
    group: NDArray[np.int64],
    strata: NDArray[np.int64],
    permutations: int,
    rng: np.random.Generator,
) -> tuple[float, float]:
    """The statistic and its p-value. SciPy's `permutation_test` cannot keep to strata."""
    indicator = np.eye(group.max() + 1)
    observed = statistic(indicator[group[None]].mT)[0]
    batches = []
    for done in range(0, permutations, BATCH):
        shuffled = np.tile(group, (min(BATCH, permutations - done), 1))
        for stratum in np.unique(strata):
            shuffled[:, strata == stratum] = rng.permuted(shuffled[:, strata == stratum], axis=1)
        batches.append(statistic(indicator[shuffled].mT))
    excess = np.concatenate([[observed], *batches]) - observed
    return observed, np.mean(excess >= -ROUNDING) if np.ptp(excess) > ROUNDING else np.nan


def _holm(p: pd.Series) -> pd.Series:
    ordered = p.dropna().sort_values()
    return (ordered * np.arange(len(ordered), 0, -1)).cummax().clip(upper=1).reindex(p.index)


def _effect(pair: pd.DataFrame, second: NDArray[np.bool_], measure: str) -> dict[str, float]:
    """The group's coefficient in a regression on group and stratum, with a 95% interval.

    Each group has its own variance (HC2 errors, Satterthwaite's degrees of freedom), so without
    strata this is Welch's interval.
    """
    (value, censored), sides, effect = _observed(pair), (second, ~second), {}
    timed = measure in TIME_TO_STAGE.values()
    if timed:
        effect["horizon"] = min(value.max(), *(known_until(value[s], censored[s]) for s in sides))
        for side in sides:
            value[side] = pseudo_times(value[side], censored[side], effect["horizon"])

    design = np.column_stack([second, pd.get_dummies(pair["stratum"])]).astype(float)
    solve = np.linalg.pinv(design)
    residual, free = value - design @ solve @ value, 1 - np.diag(design @ solve)
    difference = effect["difference"] = solve[0] @ value
    if free.min() < ROUNDING or abs(residual).max() < ROUNDING:
        return effect  # a group of one, or no spread
    parts = np.array([((solve[0] * residual) ** 2 / free)[side].sum() for side in sides])
    freedom = parts.sum() ** 2 / (parts**2 / [free[side].sum() for side in sides]).sum()
    half = stats.t.ppf(0.975, freedom) * np.sqrt(parts.sum())
    effect |= {"ci_low": difference - half, "ci_high": difference + half}
    if not timed and free.sum() > 1.5:
        scale = (1 - 3 / (4 * free.sum() - 1)) / np.sqrt(residual @ residual / free.sum())
        g = difference * scale
        half = stats.norm.ppf(0.975) * np.sqrt(parts.sum() * scale**2 + g**2 / (2 * free.sum()))
        effect |= {"hedges_g": g, "g_ci_low": g - half, "g_ci_high": g + half}
    return effect
