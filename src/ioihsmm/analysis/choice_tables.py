"""Fitted against observed choices, by state and by condition.

Each number is a mean over real trials, with their history and the user's regressors as they were.
So none rests on a weight that those trials did not inform.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ..data.animal import ANOTHER, Animal
from ..model.response import Responses, no_response
from ..posterior.expected import OUTCOMES, TrialSets, repeated_side
from ..posterior.partitions import spread
from ..posterior.posterior import Posterior
from ..posterior.psychometrics import Psychometrics, is_continuum, nearest_level
from ..posterior.rates import OF_DETECTION
from .columns import condition_levels
from .intervals import DECIMALS, summaries

DRAWS = 400
CONTINUUM_BINS = 9
CONDITION_KEYS = ("condition", "level", "state", "session", "measure", "stimulus")
OMITS = "p_no_response"
_VALUES = ("p", "p_low", "p_high", "responses", "observed")

Question = tuple[NDArray, dict[str, Any]]
"""The response of interest on each trial, 0 for none, and the keys, each one value or a trial's."""


def strategy_table(posterior: Posterior) -> pd.DataFrame:
    """`strategies.csv`: how often each state makes each response, and when it repeats one."""
    questions = [
        (side, {"state": posterior.state, "measure": name})
        for name, side in strategy_sides(posterior.animal).items()
    ]
    table = _answers(posterior, questions, ("state", "measure"))
    return table.sort_values("state", kind="stable", ignore_index=True)


def condition_table(posterior: Posterior) -> pd.DataFrame:
    """`conditions.csv`: behaviour under each value of `analysis.conditions`.

    The PMF, or else the measures of `strategy_table`, over all trials and for each state; and
    `performance` over all trials and for each session, or in go/no-go each session's hits and
    false alarms. A state has no row for a value that it never met.
    """
    questions = list(_condition_questions(posterior))
    table = _answers(posterior, questions, CONDITION_KEYS)
    return table.astype({"state": "Int64", "stimulus": float})


def has_pmf(animal: Animal) -> bool:
    """Whether its states are told by their psychometric functions, and not by `strategy_table`."""
    return animal.task.has_sides and animal.has_stimulus


def strategy_sides(animal: Animal) -> dict[str, NDArray]:
    task, responded, correct = animal.task, animal.choice != 0, animal.correct_side
    sides = {f"stay_after_{outcome}": repeated_side(animal, outcome) for outcome in OUTCOMES}
    if not task.repeats:
        before = pd.Series(animal.choice).groupby(animal.session_index).shift(2, fill_value=0)
        sides = {"return": before.to_numpy() * responded}
    elif animal.trials["reward"].isna().all():
        sides = {"stay": repeated_side(animal)}
    sides |= {name: responded * task.codes[position] for name, position in task.columns.items()}
    if task.go_nogo:
        sides["hit_rate"] = responded * (correct > 0).astype(int)
        sides["false_alarm_rate"] = responded * (correct < 0).astype(int)
    elif task.options and ANOTHER not in correct:
        sides["accuracy"] = responded * correct
    return sides | ({OMITS: np.ones(len(responded), int)} if task.omissions else {})


def _condition_questions(posterior: Posterior) -> Iterator[Question]:
    animal, settings = posterior.animal, posterior.settings
    stimulus = animal.trials["stimulus"].to_numpy() + 0.0
    if is_continuum(stimulus):
        bins = np.linspace(stimulus.min(), stimulus.max(), CONTINUUM_BINS)
        stimulus = bins[nearest_level(stimulus, bins)]
    sides = strategy_sides(animal)
    profile: list[Question] = [(side, {"measure": name}) for name, side in sides.items()]
    if has_pmf(animal):
        profile = [(sides["p_right"], {"measure": "p_right", "stimulus": stimulus})]
        profile += [(sides[OMITS], {"measure": OMITS})] if OMITS in sides else []
    scored = Psychometrics(animal, settings).scored_side
    asked = [
        *profile,
        *((side, keys | {"state": posterior.state}) for side, keys in profile),
        (scored, {"measure": "performance"}),
        (scored, {"measure": "performance", "session": animal.trials["session"]}),
    ]
    if animal.task.go_nogo:  # an animal that always goes would be right on most trials
        by_session = {"session": animal.trials["session"]}
        asked[-2:] = [(sides[name], {"measure": name} | by_session) for name in OF_DETECTION[:2]]
    for condition in settings.analysis.conditions:
        for level, trials in condition_levels(animal, condition, settings).items():
            for side, keys in asked:
                yield side * trials, {"condition": condition, "level": level, **keys}


def _answers(
    posterior: Posterior, questions: list[Question], keys: tuple[str, ...]
) -> pd.DataFrame:
    """A row for each question and value of its keys that has responses."""
    animal, rows, sets = posterior.animal, [], []
    responses = Responses.of(animal)
    for side, values in (question for question in questions if question[0].any()):
        trials = pd.DataFrame(values, animal.trials.index)[side != 0]
        # Sessions keep their order, and numbers are sorted.
        groups = trials.groupby(sorted(values), sort="session" not in values)
        number = groups.ngroup().reindex(animal.trials.index, fill_value=0).to_numpy()
        rows.append(groups.size().index.to_frame(index=False))
        unnamed = bool(animal.task.options) and ANOTHER in side
        chosen = np.where(side, animal.choice, 0) if unnamed else side
        source = "rewards" if unnamed else "omissions" if values["measure"] == OMITS else "choices"
        sets.append((TrialSets(animal, chosen, number, groups.ngroups), source))
    if not sets:
        return pd.DataFrame(columns=["subject", *keys, *_VALUES])

    def chances(choices: NDArray, omissions: NDArray, rewards: ArrayLike) -> NDArray[np.float64]:
        of = {"choices": choices, "omissions": omissions, "rewards": rewards}
        return np.concatenate(
            [each.chance(np.broadcast_to(of[source], choices.shape)) for each, source in sets]
        )

    # No probability is known of a correct option that the table does not name.
    draws = spread(posterior.samples.pooled, DRAWS)
    weights = (draw.trial_weights(animal.session_starts) for draw in draws)
    drawn = [chances(responses.probabilities(w), no_response(w), np.nan) for w in weights]
    table = pd.concat(rows, ignore_index=True).assign(
        subject=animal.subject,
        **summaries({"p": np.array(drawn)}),
        responses=np.concatenate([each.sizes for each, _ in sets]),
        observed=chances(responses.observed, animal.omitted, animal.choice == animal.correct_side),
    )
    return table.reindex(columns=["subject", *keys, *_VALUES]).round(DECIMALS)
