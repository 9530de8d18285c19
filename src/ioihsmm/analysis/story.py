"""A fit in a few lines."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from ..posterior.posterior import Posterior
from ..posterior.verdict import mean_states, share_of_change, verdict
from ..support.wording import counted
from .repertoire import repertoire_table
from .switches import switch_table

TOLD = 6
"""Of more states, so many of the largest are told."""
DOUBTFUL = 0.5
"""A state is called doubtful if its `certainty` is lower."""


def judgement(posterior: Posterior) -> str:
    """The verdict on its chains, and any advice."""
    return _told(posterior, [])


def story(posterior: Posterior) -> str:
    """The `judgement` around its states, in the order in which they came, and its switches."""
    states, switches = _states(repertoire_table(posterior)), switch_table(posterior)
    where = f"in {counted(switches['session'].nunique(), 'session')}"
    likely = {0: "No switch within a session is likely.", 1: f"1 switch is likely, {where}."}
    within = likely.get(len(switches), f"{len(switches):,} switches are likely, {where}.")
    return _told(posterior, [*states, f"{within} {share_of_change(posterior.diagnostics)}"])


def _told(posterior: Posterior, lines: list[str]) -> str:
    animal, diagnostics = posterior.animal, posterior.diagnostics
    name = animal.subject + " (simulated)" * animal.simulated
    size = f"{counted(len(animal.sessions), 'session')}, {counted(len(animal.x), 'trial')}"
    first = f"{name}: {mean_states(posterior)} (posterior mean) in {size}; {verdict(diagnostics)}."
    return "\n  ".join([first, *lines, *diagnostics["advice"].values()])


def _states(repertoire: pd.DataFrame) -> Iterator[str]:
    told = repertoire.nlargest(TOLD, "trials").sort_index()
    row: Any
    for row in told.itertuples():
        when = f"sessions {row.first_session} to {row.last_session}"
        when = when if row.sessions > 1 else f"session {row.first_session}"
        doubt = ", doubtful" * (row.certainty < DOUBTFUL)
        yield f"State {row.state} ({when}, {_share(row.share)}{doubt}): {row.description}."
    if len(rest := repertoire.drop(told.index)):
        more = counted(len(rest), "smaller state")
        yield f"The repertoire has {more} too ({_share(rest['share'].sum())})."


def _share(share: float) -> str:
    return f"{share:.0%} of trials" if share >= 0.01 else "under 1% of trials"
