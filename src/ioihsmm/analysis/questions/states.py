"""How many states the animals had, and how many of them a session used: figure 3."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..fitted_animal import TRIALS, FittedAnimal, measure
from ..inference import mean_over_animals
from ..intervals import summaries
from ..phrases import joined, with_interval
from ..record import Analysis, Cohort, Sentence, Tables
from ..timeline import stretched

OVER_TIMELINE = {
    "states_in_use": "states_in_use",
    **{f"share_type_{k}": "states" for k in (1, 2, 3)},
}
"""The columns of `sessions` whose means are taken, and their findings."""


def of_animal(fitted: FittedAnimal) -> Tables:
    """A draw keeps its own states, unmatched, so intervals include the doubt about their number."""
    counts, in_use = fitted.usage.n_states, fitted.usage.in_use.sum(1)
    chances = {n: np.mean(in_use == n, axis=0) for n in np.unique(in_use)}
    measures = [
        measure("states", counts, "states"),
        measure("states_in_use", in_use.mean(1), "states_in_use", (TRIALS,)),
    ]
    return {
        "subjects": pd.DataFrame(summaries({"states": counts[:, None]})),
        "sessions": pd.DataFrame(summaries({"states_in_use": in_use})),
        "measures": pd.DataFrame(measures),
        "_in_use": pd.DataFrame(chances),
    }


def of_cohort(cohort: Cohort) -> Tables:
    """At each point of the timeline: each animal, their means, and their share at each count."""
    sessions, points = cohort["sessions"], cohort.limits.timeline_points
    rows, position = stretched(sessions, points), np.linspace(0, 1, points)
    timeline = sessions.filter(regex="^(subject$|session|states_in_use)").iloc[rows.ravel()]
    timeline.insert(1, "position", np.tile(position, len(rows)))
    means = []
    for name, finding in OVER_TIMELINE.items():
        if name in sessions:
            found = mean_over_animals(sessions[name].to_numpy()[rows], step=1)
            bounds = (1, None) if name == "states_in_use" else (0, 1)
            found[["ci_low", "ci_high"]] = found[["ci_low", "ci_high"]].clip(*bounds)
            keys = pd.DataFrame({"quantity": name, "position": position})
            means.append(keys.join(found).assign(finding=finding))
    chances = cohort["_in_use"].drop(columns="subject").fillna(0).sort_index(axis=1)
    shares = [
        pd.DataFrame(
            {"states_in_use": count, "position": position, "share": own.to_numpy()[rows].mean(0)}
        )
        for count, own in chances.items()
    ]
    return {
        "timeline": timeline,
        "timeline_means": pd.concat(means),
        "timeline_shares": pd.concat(shares),
    }


def sentences(cohort: Cohort) -> Iterator[Sentence]:
    mean = mean_over_animals(cohort["subjects"]["states"]).iloc[0]
    ends = mean["mean"], np.maximum(mean["ci_low"], 1), mean["ci_high"]
    text = f"An animal had on average {with_interval(*ends, decimals=1)} states."
    if "twin_states" in cohort["subjects"]:  # with few trials, the prior alone gives several
        twins = cohort["subjects"]["twin_states"].mean()
        text += f" The fit finds {twins:.1f} in simulated twins that change only gradually."
    yield Sentence(text, "states", "the number of states")
    means = cohort["timeline_means"].query("quantity == 'states_in_use'")["mean"]
    thirds = [f"{third.mean():.1f}" for third in np.array_split(means.repeat(3).to_numpy(), 3)]
    text = (
        f"A session used {joined(thirds)} states in the first, middle and last third of training."
    )
    yield Sentence(text, "states_in_use", "their use in a session")


ANALYSIS = Analysis(
    rank=60,
    question="How many states were there?",
    finding="states_in_use",
    figures={"figure3": "timeline"},
    sentences=sentences,
    methods=(
        "A state was counted if its share of an animal's trials was over {state_share}, and was "
        "in use in a session if its share of that was over {in_use_share}."
    ),
    of_animal=of_animal,
    of_cohort=of_cohort,
    measures=("states", "states_in_use"),
)
