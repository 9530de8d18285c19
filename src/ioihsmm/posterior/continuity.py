"""Which states of one fit are which of another. Their numbers mean nothing from fit to fit."""

from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from ..support.wording import counted
from .posterior import Posterior

CORRECTED = 0.1
"""If a larger share of their choices differs, trials of the same name are not the same trials."""


def match_table(posterior: Posterior, other: Posterior) -> pd.DataFrame:
    """A row per state, with the `other_state` that has most of its `trials` that both fits have.

    `share` is how many of them, and `overlap` the same count over the trials of either state.
    """
    subject = posterior.animal.subject
    if other.animal.subject != subject:
        raise InputError(f"Expected a fit of {subject!r}, found one of {other.animal.subject!r}.")
    own, others = (
        fit.animal.trials[["session", "trial", "choice"]].assign(state=fit.state)
        for fit in (posterior, other)
    )
    both = own.merge(others, on=["session", "trial"], suffixes=("", "_other"))
    if both.empty:
        raise InputError(f"Expected fits of {subject} that share some trials, found none in both.")
    if (differing := (both["choice"] != both["choice_other"]).mean()) > CORRECTED:
        raise InputError(
            f"Expected the same choices where the two fits of {subject} name the same session and "
            f"trial, found that {differing:.0%} differ. Were the sessions or trials renamed?"
        )
    shared = np.zeros((posterior.n_states, other.n_states), np.int64)
    np.add.at(shared, (both["state"] - 1, both["state_other"] - 1), 1)
    best, most, trials = shared.argmax(1), shared.max(1), shared.sum(1)
    size = np.where(trials, trials, np.nan)
    columns = {
        "subject": subject,
        "state": np.arange(len(shared)) + 1,
        "other_state": pd.Series(best + 1, dtype="Int64").where(trials > 0),
        "overlap": np.nan_to_num(most / (size + shared.sum(0)[best] - most)),
        "share": most / size,
        "trials": trials,
    }
    return pd.DataFrame(columns).round(4)


def renumbering(posterior: Posterior, earlier: Posterior) -> str:
    """`match_table` in a sentence or two."""
    table, parts = match_table(posterior, earlier), []
    row: Any
    for row in table.itertuples():
        if not row.trials:
            parts.append(f"{row.state} is new")
        else:
            partly = "partly " * (row.share <= 0.5) or "part of " * (row.overlap <= 0.5)
            parts.append(f"{row.state} was {partly}{row.other_state}")
    sessions = counted(len(earlier.animal.sessions), "session")
    text = f"{posterior.animal.subject}: against the fit of {sessions}, state {', '.join(parts)}."
    back = match_table(earlier, posterior).dropna()
    lost = back[~back["state"].isin(table["other_state"].dropna())]
    gone = [f"{a} is now mostly in {b}" for a, b in lost[["state", "other_state"]].to_numpy()]
    return text + f" Its state {', '.join(gone)}." * bool(gone)
