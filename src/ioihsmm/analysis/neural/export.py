"""State probabilities beside the user's own columns, to be joined to recordings."""

from dataclasses import replace

import pandas as pd

from ...data.animal import BARRED, CORRECT, CUE
from ...posterior.posterior import Posterior
from ...posterior.tables import trial_table
from ...settings import Settings
from .filter import filtered_probabilities


def predictor_table(
    posterior: Posterior, settings: Settings, *, filtered: bool = True
) -> pd.DataFrame:
    """A row per trial: its keys and behaviour, the user's other columns, then the states.

    With `filtered`, probabilities use only the session's earlier choices, and `state` is the most
    probable of 1…K. A user's column that has one of our names gets the prefix `input_`.
    """
    if filtered:
        probabilities = filtered_probabilities(posterior, settings.neural.filter_draws)
        state = probabilities[:, :-1].argmax(axis=1) + 1
        posterior = replace(posterior, probabilities=probabilities, state=state)
    table, trials = (
        trial_table(posterior).drop(columns=list(posterior.expected)),
        posterior.animal.trials,
    )
    task = posterior.animal.task
    coded = ["choice", *(name for name in (CUE, CORRECT) if name in trials and not task.has_sides)]
    words = dict(zip(task.codes, task.names, strict=True))
    trials = trials.assign(**{name: trials[name].map(words) for name in coded})
    trials = trials.drop(columns=BARRED, errors="ignore")
    for column in trials.columns.drop(["session", "trial"]):
        name = column
        while name in table or (name != column and name in trials):
            name = f"input_{name}"
        table.insert(table.columns.get_loc("state"), name, trials[column])
    return table
