"""Fitted against observed choices, by state and by condition.

Each number is a mean over real trials, with their history and the user's regressors as they were.
So none rests on a weight that those trials did not inform.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..data.animal import Animal
from ..model.response import Responses
from ..posterior.expected import OUTCOMES, TrialSets, expected_choices, repeated_side
from ..posterior.partitions import spread
from ..posterior.posterior import Posterior
from ..posterior.psychometrics import Psychometrics, is_continuum, nearest_level
from .columns import condition_levels
from .intervals import DECIMALS, summaries

DRAWS = 400
CONTINUUM_BINS = 9
CONDITION_KEYS = ("condition", "level", "state", "session", "measure", "stimulus")
_VALUES = ("p", "p_low", "p_high", "responses", "observed")

Question = tuple[NDArray, dict[str, Any]]
"""The side of interest on each trial, 0 for none, and the keys, a value or one for each trial."""


def strategy_table(posterior: Posterior) -> pd.DataFrame:
    """`strategies.csv`: how often each state stays after a win and a loss, and chooses right."""
    questions = [
        (side, {"state": posterior.state, "measure": name})
        for name, side in _strategy_sides(posterior.animal).items()
    ]
    table = _answers(posterior, questions, ("state", "measure"))
    return table.sort_values("state", kind="stable", ignore_index=True)


def condition_table(posterior: Posterior) -> pd.DataFrame:
    """`conditions.csv`: behaviour under each value of `analysis.conditions`.

    The PMF, or else the measures of `strategy_table`, over all trials and for each state; and
    `performance` over all trials and for each session. A state has no row for a value that it
    never met.
    """
    questions = list(_condition_questions(posterior))
    table = _answers(posterior, questions, CONDITION_KEYS)
    return table.astype({"state": "Int64", "stimulus": float})


def _strategy_sides(animal: Animal) -> dict[str, NDArray]:
    sides = {f"stay_after_{outcome}": repeated_side(animal, outcome) for outcome in OUTCOMES}
    if animal.trials["reward"].isna().all():
        sides = {"stay": repeated_side(animal)}
    return sides | {"p_right": np.abs(animal.choice)}


def _condition_questions(posterior: Posterior) -> Iterator[Question]:
    animal, settings = posterior.animal, posterior.settings
    stimulus = animal.trials["stimulus"].to_numpy() + 0.0
    if is_continuum(stimulus):
        bins = np.linspace(stimulus.min(), stimulus.max(), CONTINUUM_BINS)
        stimulus = bins[nearest_level(stimulus, bins)]
    profile: list[Question] = [
        (np.abs(animal.choice), {"measure": "p_right", "stimulus": stimulus})
    ]
    if not animal.has_stimulus:
        profile = [(side, {"measure": name}) for name, side in _strategy_sides(animal).items()]
    scored = Psychometrics(animal, settings).scored_side
    asked = [
        *profile,
        *((side, keys | {"state": posterior.state}) for side, keys in profile),
        (scored, {"measure": "performance"}),
        (scored, {"measure": "performance", "session": animal.trials["session"]}),
    ]
    for condition in settings.analysis.conditions:
        for level, trials in condition_levels(animal, condition, settings).items():
            for side, keys in asked:
                yield side * trials, {"condition": condition, "level": level, **keys}


def _answers(
    posterior: Posterior, questions: list[Question], keys: tuple[str, ...]
) -> pd.DataFrame:
    """A row for each question and value of its keys that has responses."""
    animal, rows, sets = posterior.animal, [], []
    for side, values in (question for question in questions if question[0].any()):
        trials = pd.DataFrame(values, animal.trials.index)[side != 0]
        # Sessions keep their order, and numbers are sorted.
        groups = trials.groupby(sorted(values), sort="session" not in values)
        number = groups.ngroup().reindex(animal.trials.index, fill_value=0).to_numpy()
        rows.append(groups.size().index.to_frame(index=False))
        sets.append(TrialSets(animal, side, number, groups.ngroups))
    if not sets:
        return pd.DataFrame(columns=["subject", *keys, *_VALUES])

    def chances(expected_choice: NDArray) -> NDArray[np.float64]:
        return np.concatenate([each.chance(expected_choice) for each in sets])

    drawn = [*map(chances, expected_choices(animal, spread(posterior.samples.pooled, DRAWS)))]
    table = pd.concat(rows, ignore_index=True).assign(
        subject=animal.subject,
        **summaries({"p": np.array(drawn)}),
        responses=np.concatenate([each.sizes for each in sets]),
        observed=chances(Responses.of(animal).observed),
    )
    return table.reindex(columns=["subject", *keys, *_VALUES]).round(DECIMALS)
