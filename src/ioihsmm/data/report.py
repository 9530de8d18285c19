"""What was understood of a table, as text."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..support.wording import counted
from .animal import Animal
from .check import correct
from .layout import IBL_CONTRASTS, Layout, columns_of, is_native
from .regressors import references
from .table import Table

_WITHOUT = {
    "subject": "none: from the path",
    "session": "none: from the path",
    "trial": "none: the order of the rows",
    "reward": "none: correct choices",
}


def describe_table(table: Table, animals: Sequence[Animal]) -> str:
    """Which columns were read, a few lines on each animal, and the totals."""
    layouts = Counter(map(_columns, table.layouts))
    parts = [f"Columns of {counted(count, 'file')}\n{text}" for text, count in layouts.items()]
    parts += map(_describe, animals)
    totals = [
        counted(len(animals), "animal"),
        counted(sum(len(animal.sessions) for animal in animals), "session"),
        counted(sum(len(animal.trials) for animal in animals), "trial"),
    ]
    regressors = ", ".join(dict.fromkeys(name for each in animals for name in each.regressors))
    for name, value in references(animals[0].trials, table.settings.regressors).items():
        regressors += f"; {name} is compared with {value!r}"
    return "\n\n".join([*parts, f"{', '.join(totals)}. Regressors: {regressors}."])


def _columns(layout: Layout) -> str:
    found = {role: repr(name) for role, name in layout.items()}
    if is_native(layout):
        found["stimulus"] = " and ".join(found[name] for name in IBL_CONTRASTS)
    for role in layout.keys() & {"subject", "session"}:
        found[role] = " and ".join(map(repr, columns_of(layout, role)))
    if "reward" in layout:
        found["reward"] = " or ".join(map(repr, columns_of(layout, "reward")))
    elif not found.keys() & {"stimulus", "side", "correct"}:
        found["reward"] = "none"
    if "side" not in layout:
        found.setdefault("stimulus", "none: the task has no stimulus")
    roles = ("subject", "session", "trial", "stimulus", "side", "choice", "correct", "reward")
    return _lines({role: text for role in roles if (text := (_WITHOUT | found).get(role))})


def _describe(animal: Animal) -> str:
    lengths, choice = np.diff(animal.session_starts), animal.choice
    stimuli = [f"{value:.4g}" for value in np.unique(animal.trials["stimulus"])]
    reward = animal.trials["reward"]
    unknown = reward.isna().sum()
    early, late = map(_share, correct(animal))
    span = "–".join(f"{length:,}" for length in pd.unique(np.sort(lengths)[[0, -1]]))
    facts = {
        "sessions": f"{len(lengths):,}, in the order {_abridged(animal.sessions, 8)}",
        "trials": f"{len(choice):,}, {span} a session",
        "choices": f"{(choice < 0).sum():,} left, {(choice > 0).sum():,} right, "
        f"{(choice == 0).sum():,} without a response",
        "stimuli": f"{len(stimuli):,}: {_abridged(stimuli, 14)}",
        "accuracy": f"{early} early, {late} late",
        "rewards": f"{(reward == 1).sum():,}" + f", {unknown:,} unknown" * bool(unknown),
    }
    if not animal.has_stimulus:
        facts["stimuli"] = "none"
    if not animal.correct_side.any():
        facts["accuracy"] = "unknown without data.columns.correct"
    return f"{animal.subject}\n{_lines(facts)}"


def _lines(facts: dict[str, str]) -> str:
    return "\n".join(f"  {label:<9} {text}" for label, text in facts.items())


def _abridged(texts: list[str], most: int) -> str:
    return ", ".join(texts if len(texts) <= most else [*texts[:4], "…", *texts[-3:]])


def _share(hits: NDArray[np.bool_]) -> str:
    return f"{hits.mean():.0%}" if len(hits) else "unknown"
