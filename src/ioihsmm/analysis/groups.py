"""Measures against groups and traits, with the animal as the unit.

Each function takes `values`, a row per animal and measure, with the columns `subject`, `measure`,
`value`, `censored` and `stratum`; and `grouping` (such as genotype) and `group`, or else `trait`
and its `level`. Where they are known, `value_draws` and `censored_draws` hold an array in each
cell, and `sessions` the length of the animal's training.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from natsort import natsorted
from numpy.typing import NDArray

from .estimates import Estimates
from .inference import (
    ROUNDING,
    Shuffles,
    Statistic,
    completed,
    explained,
    holm,
    pooled_correlation,
    residual_maker,
    rubin,
    score_statistic,
    unit,
)
from .measures import TIME_TO_STAGE, TIMES
from .survival import kaplan_meier, known_until, log_rank, pseudo_times

THINNING = 4
"""Every fourth draw is enough for a mean and a variance."""
EFFECT_COLUMNS = [
    *("grouping", "measure", "group", "reference", "animals", "reference_animals", "horizon"),
    *("difference", "ci_low", "ci_high", "hedges_g", "g_ci_low", "g_ci_high"),
    *("horizon_pooled", "difference_pooled", "ci_low_pooled", "ci_high_pooled"),
]


class _Sample(NamedTuple):
    """The animals that have one measure. `value` and `censored` are (draws, animals)."""

    value: NDArray[np.float64]
    censored: NDArray[np.bool_]
    predictor: NDArray
    strata: NDArray[np.int64]
    sessions: NDArray[np.float64]

    def where(self, keep: NDArray[np.bool_]) -> "_Sample":
        fields: list[Any] = [field[..., keep] for field in self]
        return _Sample(*fields)


def with_draws(measures: Estimates) -> pd.DataFrame:
    """The rows of `values`, but for the groups and traits, from all animals' `measures`."""
    values = measures.rows[["subject", "measure"]].assign(
        **{name: versions[0] for name, versions in measures.values.items()},
        **{f"{name}_draws": list(versions[1:].T) for name, versions in measures.values.items()},
    )
    sessions = values[values["measure"] == "training_sessions"].set_index("subject")["value"]
    return values.assign(sessions=values["subject"].map(sessions))


def group_tests(values: pd.DataFrame, permutations: int, seed: int) -> pd.DataFrame:
    """A row per grouping and measure: do the groups differ?

    Animals are shuffled between groups within each stratum. `p` rests on the point estimates and
    `p_pooled` on the draws; each is empty where no shuffle changes the statistic. The `holm`
    columns are corrected for the measures tested in that grouping.
    """
    rows = []
    for grouping, measure, point, drawn in _samples(values, "grouping", "group"):
        shuffles, timed = (
            Shuffles(permutations, seed, ("groups", grouping, measure)),
            measure in TIMES,
        )
        test = _log_rank if timed else _between_groups
        statistic, p = _test(test, point, _indicators(point), shuffles)
        rows.append(
            {
                "grouping": grouping,
                "measure": measure,
                "test": "log_rank" if timed else "means",
                "groups": len(set(point.predictor)),
                "animals": len(point.strata),
                "censored": point.censored.sum(),
                "statistic": statistic,
                "p": p,
                "p_holm": np.nan,
                "animals_pooled": len(drawn.strata),
                "p_pooled": _test(test, drawn, _indicators(drawn), shuffles)[1],
                "p_holm_pooled": np.nan,
                "p_equal_training": _at_equal_training(
                    drawn, _indicators(drawn), measure, shuffles
                ),
            }
        )
    table = pd.DataFrame(rows)
    corrected = table.groupby("grouping")[["p", "p_pooled"]].transform(holm)
    return table.assign(p_holm=corrected["p"], p_holm_pooled=corrected["p_pooled"])


def trait_tests(values: pd.DataFrame, permutations: int, seed: int) -> pd.DataFrame:
    """A row per trait and measure: their correlation within strata, over the draws.

    A time enters r by its log-rank score, signed so that a longer time is larger.
    """
    rows = []
    for trait, measure, _, drawn in _samples(values, "trait", "level"):
        shuffles, timed = Shuffles(permutations, seed, ("traits", trait, measure)), measure in TIMES
        level = drawn.predictor.astype(float)[None]
        y = -log_rank(drawn.value, drawn.censored, drawn.strata)[0] if timed else drawn.value
        found = pooled_correlation(level, y, None if timed else shuffles, drawn.strata)
        design = unit(level @ residual_maker(drawn.strata)) if level.size else level
        if timed and np.isfinite(found["r"]):
            found["p"] = _test(_log_rank, drawn, design, shuffles)[1]
        rows.append(
            {"trait": trait, "measure": measure, "test": "log_rank" if timed else "correlation"}
            | {"censored": (drawn.censored.mean(0) > 0.5).sum(), **found, "p_holm": np.nan}
            | {"p_equal_training": _at_equal_training(drawn, design, measure, shuffles)}
        )
    table = pd.DataFrame(rows)
    return table.assign(p_holm=table.groupby("trait")["p"].transform(holm))


def group_effects(values: pd.DataFrame) -> pd.DataFrame:
    """A row per grouping, measure and pair of groups: `group` less `reference`, within strata.

    Times are compared as restricted means, up to the `horizon` to which both groups were followed.
    """
    rows = []
    for grouping, measure, point, drawn in _samples(values, "grouping", "group"):
        for reference, group in combinations(natsorted({*point.predictor, *drawn.predictor}), 2):
            pair, pooled = (_pair(sample, reference, group) for sample in (point, drawn))
            row = {"grouping": grouping, "measure": measure, "group": group, "reference": reference}
            row |= {"animals": pair.predictor.sum(), "reference_animals": (~pair.predictor).sum()}
            row |= {f"{name}_pooled": v for name, v in _effect(pooled, measure in TIMES).items()}
            rows.append(row | _effect(pair, measure in TIMES))
    return pd.DataFrame(rows, columns=EFFECT_COLUMNS)


def time_to_stage(values: pd.DataFrame, by: Sequence[str] = ()) -> pd.DataFrame:
    """Kaplan-Meier curves: a row per stage (2 and 3), session and value of the columns `by`."""

    def curve(animals: pd.DataFrame) -> pd.DataFrame:
        point, drawn = _versions(animals)
        last = int(point[0].max())
        pooled = kaplan_meier(*drawn, last)[["reached", "ci_low", "ci_high"]]
        return kaplan_meier(*point, last).join(pooled.add_suffix("_pooled"))

    stage = values["measure"].map({measure: k for k, measure in TIME_TO_STAGE.items()})
    times = values.assign(stage=stage).dropna(subset="stage").astype({"stage": int})
    return times.groupby([*by, "stage"], sort=False).apply(curve).droplevel(-1).reset_index()


def _versions(animals: pd.DataFrame) -> list[tuple[NDArray[np.float64], NDArray[np.bool_]]]:
    """The values and their censoring: in the point estimate, and in the draws."""

    def stacked(name: str, suffix: str) -> NDArray:
        return np.vstack(animals.get(name + suffix, animals[name]).tolist()).T[::THINNING]

    return [
        (
            completed(stacked("value", suffix).astype(float)),
            stacked("censored", suffix).astype(bool),
        )
        for suffix in ("", "_draws")
    ]


def _samples(values: pd.DataFrame, by: str, predictor: str) -> Iterator[tuple[Any, ...]]:
    """Each value of `by` and measure, with its `_Sample` of point estimates and that of draws.

    The animals' order does not depend on the input's.
    """
    for (name, measure), rows in values.groupby([by, "measure"], sort=False):
        animals = rows.sort_values("subject")
        sessions = np.asarray(animals.get("sessions", np.ones(len(animals))), float)
        facts = animals[predictor].to_numpy(), animals["stratum"].to_numpy(), sessions
        samples = [_Sample(*version, *facts) for version in _versions(animals)]
        known = [sample.where(~np.isnan(sample.value[0])) for sample in samples]
        yield name, measure, *(s._replace(strata=pd.factorize(s.strata)[0]) for s in known)


def _indicators(sample: _Sample) -> NDArray[np.float64]:
    """(groups, animals)."""
    return (pd.unique(sample.predictor)[:, None] == sample.predictor).astype(float)


def _test(test: Any, sample: _Sample, design: NDArray, shuffles: Shuffles) -> tuple[float, float]:
    """Shuffle `design` (columns, animals) under the statistic that `test` makes of `sample`."""
    if len(set(sample.predictor)) < 2:
        return np.nan, np.nan
    statistic = test(sample)
    return shuffles.test(lambda order: statistic(design.T[order].mT), sample.strata)


def _log_rank(sample: _Sample) -> Statistic:
    scores, covariance = log_rank(sample.value, sample.censored, sample.strata)
    return score_statistic(scores.mean(0), covariance)


def _between_groups(sample: _Sample) -> Statistic:
    """The share of the variance within strata that lies between the groups' means."""
    scaled = unit(residual_maker(sample.strata) @ sample.value.mean(0))
    return lambda member: ((member @ scaled) ** 2 / member.sum(2)).sum(1)


def _at_equal_training(sample: _Sample, design: NDArray, measure: str, shuffles: Shuffles) -> float:
    """The p of what the number of sessions does not explain. Censoring does that for a time."""
    if measure in TIMES:
        return np.nan
    covariates = sample.sessions / 100, np.log(sample.sessions)
    return _test(
        lambda s: explained(s.value.mean(0), s.strata, *covariates), sample, design, shuffles
    )[1]


def _pair(sample: _Sample, reference: str, group: str) -> _Sample:
    """Two groups, in the strata that have both. The predictor becomes true for `group`."""
    first, second = sample.predictor == reference, sample.predictor == group
    shared = np.isin(sample.strata, np.intersect1d(sample.strata[first], sample.strata[second]))
    return sample._replace(predictor=second).where((first | second) & shared)


def _effect(pair: _Sample, timed: bool) -> dict[str, float]:
    """The group's coefficient in a regression on group and stratum, with a 95% interval.

    Each group has its own variance (HC2 errors, Satterthwaite's degrees of freedom), so without
    strata this is Welch's interval.
    """
    if not len(pair.strata):
        return {}
    value, sides, effect = pair.value.copy(), (pair.predictor, ~pair.predictor), {}
    if timed:
        known = (known_until(value[:, side], pair.censored[:, side]) for side in sides)
        effect["horizon"] = min(value.max(), *known)
        for side in sides:
            value[:, side] = pseudo_times(value[:, side], pair.censored[:, side], effect["horizon"])

    design = np.column_stack([sides[0], pair.strata[:, None] == np.unique(pair.strata)]) * 1.0
    solve = np.linalg.pinv(design)
    squares = ((value - value @ (design @ solve)) ** 2).mean(0)
    differences, free = value @ solve[0], 1 - np.diag(design @ solve)
    effect["difference"] = differences.mean()
    if free.min() < ROUNDING or squares.max() < ROUNDING**2:
        return effect  # a group of one, or no spread
    parts = np.array([(solve[0] ** 2 * squares / free)[side].sum() for side in sides])
    freedom = parts.sum() ** 2 / (parts**2 / [free[side].sum() for side in sides]).sum()
    _, effect["ci_low"], effect["ci_high"] = rubin(differences, parts.sum(), freedom)
    if not timed and free.sum() > 1.5:
        scale = (1 - 3 / (4 * free.sum() - 1)) / np.sqrt(squares.sum() / free.sum())
        g = differences * scale
        variance = parts.sum() * scale**2 + g.mean() ** 2 / (2 * free.sum())
        effect["hedges_g"], effect["g_ci_low"], effect["g_ci_high"] = rubin(g, variance)
    return effect
