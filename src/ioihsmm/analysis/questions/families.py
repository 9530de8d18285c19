"""Whether the animals share their strategies: families of states that behave alike.

Weights do not compare, since very different ones can give the same choices. So every state is
played on one set of trials, drawn from all animals with their histories.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from natsort import natsorted
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from ...data.regressors.design import RESPOND
from ...model.response import Responses, no_response
from ...posterior.partitions import spread
from ...posterior.psychometrics import nearest_level, stimulus_levels
from ...posterior.tables import state_counts
from ...support.streams import stream
from ...support.wording import counted
from ..choice_tables import OMITS, has_pmf, strategy_sides
from ..clusters import clusters, stability
from ..fitted_animal import FittedAnimal
from ..habits import weights_by_session
from ..inference import mean_over_animals
from ..intervals import DECIMALS
from ..phrases import joined
from ..record import Analysis, Cohort, Sentence, Tables
from ..timeline import stretched
from .curves import EVERYONE

LEAST_ANIMALS, FEW_ANIMALS = 5, 12
COMMON_TRIALS = 600
DRAWS, AGES = 20, 8
"""A state drifts, so it is played as it was at so many evenly spaced ones of its trials."""
DIMENSIONS = 8
MOST_DOUBT = 0.1
"""A state has no say in which families there are if its draws scatter by more than this, and by
more than half as much as the states do."""
MEMBER = 0.8
"""A state belongs to a family if this share of its draws does."""
STABLE = 0.75
LEAST_TRIALS = 10
"""Of the common trials, for a measure."""
AT = "p_right_at_"
"""With a stimulus after it, the name of a point of the psychometric function."""


def of_animal(fitted: FittedAnimal) -> Tables:
    """Its states' weights, and some of its trials in a random order."""
    posterior, animal = fitted.posterior, fitted.animal
    counts, session, states = state_counts(posterior), animal.session_index, []
    for state, trials in enumerate(counts, 1):
        weights, own = (
            weights_by_session(posterior, state, DRAWS),
            session[posterior.state == state],
        )
        known = own[np.isfinite(weights[0, own, 0])]
        ages, times = np.unique(spread(known.tolist(), AGES), return_counts=True)
        row = {"state": state, "trials": trials.sum(), "share": trials.sum() / counts.sum()}
        row["position"] = (own.mean() + 0.5) / len(trials)
        row["_weights"] = weights[np.arange(DRAWS) * len(weights) // DRAWS][:, ages]
        row |= {"_times": times / times.sum(), "_sessions": trials / counts.sum(0)}
        states.append(row | {"_regressors": animal.regressors})
    rows = stream(0, "families").permutation(len(session))[: COMMON_TRIALS // LEAST_ANIMALS]
    responses, sides = Responses.of(animal)[rows], strategy_sides(animal)
    if has_pmf(animal):
        sides["accuracy"] = animal.correct_side
    offered = {
        "x": list(responses.x),
        "available": list(responses.available),
        "regressors": [animal.regressors] * len(rows),
        "stimulus": animal.trials["stimulus"].to_numpy()[rows] if has_pmf(animal) else np.nan,
        **{name: animal.positions(side[rows]) for name, side in sides.items() if name != OMITS},
    }
    return {"_states": pd.DataFrame(states), "_offered": pd.DataFrame(offered)}


def of_cohort(cohort: Cohort) -> Tables:
    """`families`, a row per state; and if there are any, `family_shares` over the timeline."""
    states, offered = cohort["_states"], cohort["_offered"]
    if (animals := states["subject"].nunique()) < LEAST_ANIMALS:
        return {}
    trials = offered.groupby("subject", sort=False).head(-(-COMMON_TRIALS // animals))
    choices, omissions = _played(states, trials)
    draws, doubt = _places(choices, omissions)
    rng, points = stream(cohort.settings.seed, "families"), draws.mean(1)
    sure = doubt <= max(MOST_DOUBT, np.sqrt(points.var(0).sum()) / 2)
    owners = pd.factorize(states["subject"])[0]
    labels = clusters(points[sure], owners[sure])
    found = pd.DataFrame({"family": np.nan, "p_family": np.nan, "stability": np.nan}, states.index)
    if labels.any():
        family, found["p_family"] = _members(draws, sure, labels)
        found["stability"] = stability(points[sure], owners[sure], labels, rng)[family]
        found["family"] = pd.Series(family).where(found["p_family"] >= MEMBER)
        ages = states["position"].groupby(found["family"]).mean()
        found["family"] = found["family"].map(ages.rank(method="first") if len(ages) > 1 else {})
        found.loc[found["family"].isna(), ["p_family", "stability"]] = np.nan
    table = states.filter(regex="^(?!_)").assign(
        doubt=doubt,
        well_known=sure,
        map_x=points[:, 0],
        map_y=points[:, 1],
        **dict(_behaviour(choices.mean(1), trials)),
        **({} if omissions is None else {OMITS: omissions.mean(1)}),
    )
    keys = ["subject", "state"]
    table = table[keys].join([found.astype({"family": "Int64"}), table.drop(columns=keys)])
    return {"families": table.round(DECIMALS), "family_shares": _shares(cohort, table["family"])}


def _played(states: pd.DataFrame, trials: pd.DataFrame) -> tuple[NDArray, NDArray | None]:
    """(states, draws, options, trials) the chance of each choice, and (states, draws) of none.

    Animals can differ in their regressors, such as conditions. One that a state lacks counts as 0.
    """
    names = pd.Index(dict.fromkeys(name for own in trials["regressors"] for name in own))
    x = np.zeros((len(names), len(trials["x"].iloc[0]), len(trials)), np.float32)
    for trial, (own, values) in enumerate(zip(trials["regressors"], trials["x"], strict=True)):
        x[[names.get_loc(name) for name in own], :, trial] = values.T
    barred = np.where(np.stack(trials["available"].tolist(), axis=1), 0, -np.inf).astype(x.dtype)
    omits, choices, omissions = all(own[-1] == RESPOND for own in states["_regressors"]), [], []
    for own, weights, times in states[["_regressors", "_weights", "_times"]].to_numpy():
        utility = np.tensordot(weights, x[[names.get_loc(name) for name in own]], 1) + barred
        odds = np.exp(utility - utility.max(2, keepdims=True))
        chances = odds / odds.sum(2, keepdims=True)
        choices.append(np.einsum("daot,a->dot", chances, times.astype(x.dtype)))
        omissions.append(no_response(weights) @ times)
    return np.array(choices), np.array(omissions) if omits else None


def _places(choices: NDArray, omissions: NDArray | None) -> tuple[NDArray, NDArray]:
    """(states, draws, dimensions) on the main axes, and (states,) the draws' scatter.

    Distances are between the roots of the probabilities, as Hellinger's. Near one half that is the
    difference in probability; towards 0 and 1 it does not press all states together.
    """
    if omissions is not None:
        none = np.broadcast_to(omissions[..., None, None], choices[:, :, :1].shape)
        choices = np.concatenate([choices * (1 - none), none], axis=2, dtype=choices.dtype)
    roots = np.sqrt(choices / choices.shape[-1]).reshape(*choices.shape[:2], -1)
    roots -= roots.mean((0, 1))
    axes = np.linalg.svd(roots.mean(1), full_matrices=False)[2][:DIMENSIONS]
    axes *= np.sign(axes[np.arange(len(axes)), abs(axes).argmax(1)])[:, None]
    return (roots @ axes.T).astype(float), np.sqrt(roots.var(1).sum(1), dtype=float)


def _members(draws: NDArray, sure: NDArray, labels: NDArray) -> tuple[NDArray, NDArray]:
    """Each state's likeliest cluster, and the share of its draws that are in it.

    A draw is in that of the nearest other sure state, unless it lies far from them all.
    """
    points = draws[sure].mean(1)
    centres = np.array([points[labels == label].mean(0) for label in range(labels.max() + 1)])
    reach, votes = np.sort(cdist(centres, centres))[:, 1] / 2, []
    for state, own in enumerate(draws):
        distances = cdist(own, points)
        distances[:, np.flatnonzero(sure) == state] = np.inf
        nearest = labels[distances.argmin(1)]
        votes.append(np.bincount(nearest, distances.min(1) <= reach[nearest], len(centres)))
    return np.argmax(votes, axis=1), np.max(votes, axis=1) / draws.shape[1]


def _behaviour(choices: NDArray, trials: pd.DataFrame) -> Iterator[tuple[str, NDArray]]:
    """The measures of `strategies.csv` and any psychometric function, each (states,)."""
    asked = trials.drop(columns=["subject", "x", "available", "regressors", "stimulus"])
    places = {str(name): own.fillna(-1).to_numpy(int) for name, own in asked.items()}
    if (stimuli := trials["stimulus"]).notna().all():
        levels = stimulus_levels(stimuli)
        level = nearest_level(stimuli, levels)
        places |= {f"{AT}{at:.3g}": np.where(level == n, 1, -1) for n, at in enumerate(levels)}
    for name, place in places.items():
        if len(own := np.flatnonzero(place >= 0)) >= LEAST_TRIALS:
            yield name, choices[:, place[own], own].mean(1, dtype=float)


def _shares(cohort: Cohort, family: pd.Series) -> pd.DataFrame:
    """Of the trials, at each point of the timeline: the mean over each group's animals."""
    states, sessions, points = cohort["_states"], cohort["sessions"], cohort.limits.timeline_points
    subjects, rows = sessions["subject"].drop_duplicates(), stretched(sessions, points)
    groups = {(EVERYONE, EVERYONE): subjects}
    if cohort.members is not None:
        for grouping, members in cohort.members.groupby("grouping", sort=False):
            for group in natsorted(set(members["group"])):
                groups[str(grouping), group] = members.loc[members["group"] == group, "subject"]
    shares, parts = {}, []
    for number in sorted(family.dropna().unique()):
        held = states["_sessions"] * family.isin([number])
        by_animal = held.groupby(states["subject"], sort=False)
        shares[number] = np.concatenate([sum(own) for _, own in by_animal])[rows]
    for (grouping, group), names in groups.items():
        for number, share in shares.items():
            found = mean_over_animals(share[subjects.isin(names)], step=1)
            found[["ci_low", "ci_high"]] = found[["ci_low", "ci_high"]].clip(0, 1)
            keys = {"grouping": grouping, "group": group, "family": number}
            parts.append(pd.DataFrame(keys | {"position": np.linspace(0, 1, points)}).join(found))
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()


def sentences(cohort: Cohort) -> Iterator[Sentence]:
    if "families" not in cohort.tables:
        yield Sentence(f"Families of states are sought from {LEAST_ANIMALS} animals on.")
        return
    for text in _findings(cohort["families"]):
        yield Sentence(text, "states", "families of states")


def _findings(states: pd.DataFrame) -> Iterator[str]:
    animals, sure = states["subject"].nunique(), states[states["well_known"]]
    whose = f"The {counted(len(states), 'state')} of {counted(animals, 'animal')}"
    if not (families := states.groupby("family")).ngroups:
        if sure["subject"].nunique() < LEAST_ANIMALS or len(sure) < len(states) / 2:
            yield f"{whose} are too uncertain to tell whether they fall into families."
            return
        vague = len(states) - len(sure)
        yield (
            f"{whose} form a continuum: no gap divides them into families."
            + f" That leaves out {counted(vague, 'uncertain state')}." * bool(vague)
            + " With so few animals, only wide gaps would show." * (animals < FEW_ANIMALS)
        )
        return
    sizes, steady = families["subject"].nunique().map(str).tolist(), families["stability"].first()
    loose = states["family"].isna().sum()
    yield (
        f"{whose} fall into {len(sizes)} families, which {joined(sizes)} of the animals have."
        + f" No family is sure for {counted(loose, 'state')}." * bool(loose)
    )
    shaky = steady.index[steady < STABLE].map(str).tolist()
    yield (
        "When the animals were resampled, the families came back with overlaps of "
        f"{joined([f'{overlap:.0%}' for overlap in steady])}."
        + f" Do not rely on family {joined(shaky, 'or')}."
        * bool(shaky)
    )


ANALYSIS = Analysis(
    rank=65,
    question="Do the animals share their strategies?",
    finding="states",
    figures={"families": "families"},
    sentences=sentences,
    methods=(
        "States were compared across animals by the Hellinger distance between their response "
        f"probabilities on about {COMMON_TRIALS} trials drawn from all animals. Ward's clusters "
        "of them were joined until a sparse gap parted each pair, and any that remained are "
        "reported as families, with their mean Jaccard overlap in resamples of the animals."
    ),
    of_animal=of_animal,
    of_cohort=of_cohort,
)
