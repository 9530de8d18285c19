"""A posterior's states as tidy tables."""

from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ..data.animal import Animal
from ..data.join import fitted_rows
from .change import switch_counts
from .partitions import spread
from .posterior import Posterior
from .usage import Usage

DECIMALS = 8
COOCCUPANCY_TRIALS = 200
COOCCUPANCY_DRAWS = 400


def trial_table(posterior: Posterior) -> pd.DataFrame:
    """`trials.csv`: a row per trial, with its state and the probability of each."""
    animal = posterior.animal
    names = [*(f"p_state_{k}" for k in range(1, posterior.n_states + 1)), "p_other"]
    return pd.DataFrame(
        {
            "subject": animal.subject,
            "session": animal.trials["session"],
            "trial": animal.trials["trial"],
            "state": posterior.state,
            **dict(zip(names, posterior.probabilities.round(DECIMALS).T, strict=True)),
            **{name: p.round(DECIMALS) for name, p in posterior.expected.items()},
        }
    )


def joined_table(posterior: Posterior, frame: pd.DataFrame) -> pd.DataFrame:
    """A copy of the user's rows with the states beside them, empty where a row was not fitted.

    A user's column that has one of our names gets the prefix `input_`.
    """
    rows = fitted_rows(frame, posterior.animal, posterior.settings)
    ours = trial_table(posterior).drop(columns=["subject", "session", "trial"])
    if (rows < 0).any():
        ours["state"] = ours["state"].astype("Int64")
    renamed = {}
    for name in ours.columns.intersection(frame.columns):
        renamed[name] = name
        while renamed[name] in frame:
            renamed[name] = f"input_{renamed[name]}"
    columns = {name: column.array for name, column in ours.reindex(rows).items()}
    return frame.rename(columns=renamed).assign(**columns)


def state_counts(posterior: Posterior, counted: ArrayLike = True) -> NDArray[np.int64]:
    """(K, sessions) trials in the point estimate, of those that are `counted` (trials,)."""
    counts = np.zeros((posterior.n_states, len(posterior.animal.session_starts) - 1), np.int64)
    np.add.at(counts, (posterior.state - 1, posterior.animal.session_index), counted)
    return counts


def session_table(posterior: Posterior) -> pd.DataFrame:
    """`sessions.csv`: a row per session, with its accuracy and how far the chains disagree."""
    animal, diagnostics = posterior.animal, posterior.diagnostics
    trials, counts = animal.trials, state_counts(posterior)
    responded = trials["choice"] != 0
    drawn = Usage(animal, posterior.samples.pooled, posterior.settings).in_use.sum(1)
    switches = switch_counts(animal, posterior.samples.pooled)
    return pd.DataFrame(
        {
            "subject": animal.subject,
            "session": animal.sessions,
            "trials": counts.sum(0),
            "responses": responded.groupby(animal.session_index).sum(),
            "accuracy": correct_trials(animal).groupby(animal.session_index).mean(),
            "states_in_use": drawn.mean(0).round(4),
            "disagreement": np.array(
                [*map(diagnostics["disagreement"].get, animal.sessions)], float
            ),
            "disputed": np.isin(animal.sessions, diagnostics["disputed_sessions"]),
            "reward_rate": trials["reward"].where(responded).groupby(animal.session_index).mean(),
            "switches": switches.mean(0).round(4),
            "p_switch": (switches > 0).mean(0).round(4),
            **observed_rates(animal),
        }
    )


def observed_rates(animal: Animal) -> dict[str, pd.Series]:
    """Each (sessions,): the counted `observed_hit_rate` and its like, where the task has them."""
    went, correct = pd.Series(animal.choice > 0, dtype=float), animal.correct_side
    rates = {}
    if animal.task.go_nogo and correct.any():
        for name, due in (("hit_rate", correct > 0), ("false_alarm_rate", correct < 0)):
            rates[name] = went.where(due & (animal.choice != 0))
    if animal.task.omissions:
        rates["p_no_response"] = pd.Series(animal.omitted)
    return {f"observed_{n}": rate.groupby(animal.session_index).mean() for n, rate in rates.items()}


def correct_trials(animal: Animal) -> pd.Series:
    """(trials,) 1 if correct, 0 if not, and NaN without a response or a correct side.

    With a stimulus on one of two sides, a rewarded choice is correct, unless
    `data.columns.correct` says which is.
    """
    if animal.task.has_sides and animal.has_stimulus and not animal.names_correct_side:
        return animal.trials["reward"].where(animal.choice != 0)
    choice, correct = animal.choice, animal.correct_side
    return pd.Series(choice == correct, dtype=float).where((choice != 0) & (correct != 0))


def behaviour_table(posterior: Posterior) -> pd.DataFrame:
    """`trial_table` with each trial's `stimulus` and `choice` (its name, or empty).

    Without a stimulus that column is empty. Then, or without sides, `reward` and `correct_side`
    follow the others.
    """
    animal, table = posterior.animal, trial_table(posterior)
    sides = dict(zip(animal.task.codes, animal.task.names, strict=True))
    table.insert(3, "stimulus", animal.trials["stimulus"] if animal.has_stimulus else np.nan)
    table.insert(4, "choice", animal.trials["choice"].map(sides))
    if not (animal.has_stimulus and animal.task.has_sides):
        table["reward"] = animal.trials["reward"]
        table["correct_side"] = pd.Series(animal.correct_side).map(sides)
    return table


def cooccupancy_table(posterior: Posterior) -> pd.DataFrame:
    """`cooccupancy.csv`: how often two trials share a state, among a few of every session.

    A row per such trial: `session`, `trial`, then `with_1`… for the trials of rows 1….
    """
    starts = posterior.animal.session_starts
    each = max(2, COOCCUPANCY_TRIALS // (len(starts) - 1))
    rows = [row for session in pairwise(starts) for row in spread(range(*session), each)]
    rows = spread(rows, 2 * COOCCUPANCY_TRIALS)
    draws = spread(posterior.samples.pooled, COOCCUPANCY_DRAWS)
    together = np.zeros((len(rows), len(rows)), np.int32)
    for draw in draws:
        labels = draw.labels[np.searchsorted(draw.bounds, rows, side="right") - 1]
        together += labels[:, None] == labels
    shares = pd.DataFrame((together / len(draws)).round(4), columns=range(1, len(rows) + 1))
    keys = posterior.animal.trials.loc[rows, ["session", "trial"]].reset_index(drop=True)
    return keys.join(shares.add_prefix("with_"))
