"""An animal's states, each in one row and a few words."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..posterior.posterior import Posterior
from ..posterior.stages import type_edges
from ..posterior.tables import state_counts
from ..posterior.usage import matched_measures
from .habits import Habits, filled
from .inference import average
from .intervals import DECIMALS, summaries

SURE = 0.9
"""A word is used only if its rule holds in this share of the draws."""
NOTABLE, NEGLIGIBLE = 0.1, 0.05
"""Differences in a probability."""
NEARLY_ALWAYS, MOSTLY, OFTEN = 0.9, 0.5, 0.2
LEVELS = ("mostly wrong", "near chance", "fair", "good")
NOTHING_SURE = "no sure habit"
_OF_SIDES = ("performance_left", "performance_right", "lapse_left", "lapse_right")


def repertoire_table(posterior: Posterior) -> pd.DataFrame:
    """`repertoire.csv`: a row per state of the point estimate.

    Weights and measures are those of `states.csv`, averaged over the state's trials. The `Habits`
    behind the description follow them.
    """
    animal, state, counts = posterior.animal, posterior.state, state_counts(posterior)
    names, trials, habits = np.array(animal.sessions), counts.sum(1), Habits(posterior)
    begins = np.union1d(animal.session_starts[:-1], np.flatnonzero(np.diff(state)) + 1)
    visits = np.bincount(state[begins] - 1)
    certainty = posterior.probabilities[np.arange(len(state)), state - 1]

    def over_sessions(draws: NDArray) -> NDArray[np.float64]:
        own = zip(draws.swapaxes(0, 1), counts, strict=True)
        return np.column_stack([average(filled(cells[:, n > 0]), n[n > 0]) for cells, n in own])

    weights = {f"weight_{n}": posterior.weights[..., i] for i, n in enumerate(animal.regressors)}
    drawn: dict[str, NDArray] = {**weights, **matched_measures(posterior, posterior.settings)}
    values = {name: over_sessions(own) for name, own in drawn.items() if name not in _OF_SIDES}
    behind = {
        "p_correct": habits.accuracy(),
        "stimulus_effect": habits.stimulus_effect,
        "repeat_effect": habits.repeat_effect,
        "reward_effect": habits.reward_effect,
    }
    columns = {
        "subject": animal.subject,
        "state": np.arange(len(counts)) + 1,
        "description": descriptions(posterior, habits),
        "first_session": names[(counts > 0).argmax(1)],
        "last_session": names[::-1][(counts[:, ::-1] > 0).argmax(1)],
        "sessions": (counts > 0).sum(1),
        "trials": trials,
        "share": trials / trials.sum(),
        "visits": visits,
        "mean_dwell": trials / visits,
        "certainty": np.bincount(state - 1, certainty) / trials,
        **summaries(values | behind),
    }
    return pd.DataFrame(columns).round(DECIMALS)


def descriptions(posterior: Posterior, habits: Habits) -> list[str]:
    """Each state in a few words."""
    ages = [habits.accuracy(part) for part in ("all", "first", "last")]
    words = (
        [
            *_skill(posterior, habits, k, *(accuracy[:, k] for accuracy in ages)),
            *_choices(posterior, habits, k),
            *_omissions(habits.omissions[:, k]),
        ]
        for k in range(posterior.n_states)
    )
    return [", ".join(own) or NOTHING_SURE for own in words]


def _sure(holds: NDArray[np.bool_]) -> bool:
    return bool(holds.mean() >= SURE)


def _skill(
    posterior: Posterior, habits: Habits, k: int, accuracy: NDArray, first: NDArray, last: NDArray
) -> Iterator[str]:
    """A state drifts, so it may be poor at first and good in the end."""
    fair, good = type_edges(posterior.settings.analysis, habits.chance)
    level = np.digitize(accuracy, [2 * habits.chance - fair, fair, good])
    earned, course = habits.beyond_luck[k], f"({first.mean():.0%} to {last.mean():.0%} correct)"
    if earned and _sure(last - first > NOTABLE):
        became = _sure(first < good) and _sure(last >= good)
        yield f"{'becomes good' if became else 'improves'} {course}"
    elif earned and _sure(first - last > NOTABLE):
        yield f"worsens {course}"
    elif _sure(abs(habits.stimulus_effect[:, k]) < NEGLIGIBLE):
        yield "ignores the stimulus"
    elif np.isfinite(accuracy).all():
        spans = [[n] for n in range(len(LEVELS))] + [[n, n + 1] for n in range(len(LEVELS) - 1)]
        span = max(spans, key=lambda s: (_sure(np.isin(level, s)), -len(s)))
        if _sure(np.isin(level, span)) and (earned or span == [1]):
            yield " or ".join(LEVELS[n] for n in span)


def _choices(posterior: Posterior, habits: Habits, k: int) -> Iterator[str]:
    task, margin = posterior.animal.task, posterior.settings.analysis.bias_margin
    names = ("no-go", "go") if task.go_nogo else task.names
    for name, share in zip(names, habits.shares[..., k], strict=True):
        if _sure(share > NEARLY_ALWAYS):
            yield f"nearly always chooses {name}"
            return
    leanings = zip(names, habits.leanings[..., k], strict=True)
    if liked := [name for name, leaning in leanings if _sure(leaning > margin)]:
        verb = "prefers" if task.options else "leans to" if task.go_nogo else "leans"
        yield f"{verb} {' and '.join(liked)}"
    repeat, reward = habits.repeat_effect[:, k], habits.reward_effect[:, k]
    if _sure(repeat > NOTABLE):
        yield "repeats" if task.repeats else "goes back"
    elif _sure(repeat < -NOTABLE):
        changes = "alternates" if len(names) == 2 else "avoids repeating"
        yield changes if task.repeats else "avoids going back"
    if _sure(reward > NOTABLE):
        yield "follows rewards"
    elif _sure(reward < -NOTABLE):
        yield "shifts after rewards"
    elif _sure(abs(reward) < NEGLIGIBLE) and not habits.cued.any():
        yield "ignores rewards"


def _omissions(chance: NDArray) -> Iterator[str]:
    if _sure(chance > OFTEN):
        yield "mostly omits" if _sure(chance > MOSTLY) else "often omits"
