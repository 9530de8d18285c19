"""What was understood of a table, as text."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..settings import Settings
from ..settings.task import Task
from ..support.wording import counted, listed
from .animal import Animal
from .checks.animals import chance, correct, early_and_late, scored
from .layout.columns import IBL_CONTRASTS, Layout, columns_of, is_native
from .questions import Outcome
from .regressors import references

_COMMON, _SOME = 0.05, 15  # the share and the number of omissions that are worth a model
_WITHOUT = {
    "subject": "none: from the path",
    "session": "none: from the path",
    "trial": "none: the order of the rows",
    "reward": "none: correct choices",
}


def describe_table(layouts: Sequence[Layout], animals: Sequence[Animal], settings: Settings) -> str:
    """Which columns were read, a few lines on each animal, and the totals."""
    kinds = Counter(_columns(layout, settings) for layout in layouts)
    parts = [f"Columns of {counted(count, 'file')}\n{text}" for text, count in kinds.items()]
    has_rewards = any("reward" in layout for layout in layouts)
    parts += (_describe(animal, has_rewards) for animal in animals)
    regressors = ", ".join(dict.fromkeys(name for each in animals for name in each.regressors))
    for name, value in references(animals[0].trials, settings.regressors).items():
        regressors += f"; {name} is compared with {value!r}"
    parts.append(f"{_size(animals)}. Regressors: {regressors}.")
    shares = {each.subject: each.omitted.mean() for each in animals if each.omitted.sum() >= _SOME}
    if not settings.task.omissions and (idle := [s for s in shares if shares[s] >= _COMMON]):
        parts.append(
            f"Up to {max(shares.values()):.0%} of the trials of {listed(idle, 3)} are omissions. "
            "These say nothing of the states, unless you set model.omissions to true: each state "
            "then also has a probability of responding."
        )
    return "\n\n".join(parts)


def outcome(animals: Sequence[Animal]) -> Outcome:
    """What a reading gives, for a user who is to choose among several."""
    if not animals:
        return Outcome((), "no animal that can be fitted", [], [])
    trials = pd.concat(animal.trials[["stimulus", "choice", "reward"]] for animal in animals)
    hits = np.concatenate([correct(animal, scored(animal)) for animal in animals])
    details = [
        f"choices {_choices(trials['choice'].to_numpy(), animals[0].task)}",
        f"accuracy {_share(hits)}",
        counted((trials["reward"] == 1).sum(), "reward"),
        f"stimuli from {trials['stimulus'].min():.4g} to {trials['stimulus'].max():.4g}",
    ]
    orders = [f"{animal.subject}: {_abridged(animal.sessions, 8)}" for animal in animals]
    identity = tuple((animal.digest(), *animal.sessions) for animal in animals), *details
    names = f" ({listed([animal.subject for animal in animals], 3)})"
    return Outcome(identity, _size(animals, names), details, orders)


def _size(animals: Sequence[Animal], names: str = "") -> str:
    sessions = counted(sum(len(animal.sessions) for animal in animals), "session")
    trials = counted(sum(len(animal.trials) for animal in animals), "trial")
    return f"{counted(len(animals), 'animal')}{names}, {sessions}, {trials}"


def _choices(choice: NDArray, task: Task) -> str:
    counts = {n: (choice == code).sum() for n, code in zip(task.names, task.codes, strict=True)}
    if task.options:
        total = max(sum(counts.values()), 1)
        return ", ".join(f"{name!r} {n:,} ({n / total:.0%})" for name, n in counts.items())
    return ", ".join(f"{n:,} {name}" for name, n in counts.items())


def _columns(layout: Layout, settings: Settings) -> str:
    found = {role: repr(name) for role, name in layout.items()}
    if available := settings.data.columns.available:
        found["available"] = repr(available)
    if is_native(layout):
        found["stimulus"] = " and ".join(found[name] for name in IBL_CONTRASTS)
    for role in layout.keys() & {"subject", "session"}:
        found[role] = " and ".join(map(repr, columns_of(layout, role)))
    if "reward" in layout:
        found["reward"] = " or ".join(map(repr, columns_of(layout, "reward")))
    elif not found.keys() & {"stimulus", "side", "correct"}:
        found["reward"] = "none"
    elif settings.task.go_nogo:
        found["reward"] = "none: hits"
    if "side" not in layout:
        found.setdefault("stimulus", "none: the task has no stimulus")
    roles: tuple[str, ...] = (
        "subject",
        "session",
        "trial",
        "stimulus",
        "side",
        "choice",
        "correct",
        "reward",
    )
    roles += ("available", "time", "date")
    return _lines({role: text for role in roles if (text := (_WITHOUT | found).get(role))})


def _describe(animal: Animal, has_rewards: bool) -> str:
    lengths, choice = np.diff(animal.session_starts), animal.choice
    stimuli = [f"{value:.4g}" for value in np.unique(animal.trials["stimulus"])]
    reward = animal.trials["reward"]
    unknown = reward.isna().sum()
    parts = early_and_late(animal)
    early, late = (_share(correct(animal, rows)) for rows in parts)
    span = "–".join(f"{length:,}" for length in pd.unique(np.sort(lengths)[[0, -1]]))
    facts = {
        "sessions": f"{len(lengths):,}, in the order {_abridged(animal.sessions, 8)}",
        "trials": f"{len(choice):,}, {span} a session",
        "choices": f"{_choices(choice, animal.task)}, {(choice == 0).sum():,} without a response",
        "stimuli": f"{len(stimuli):,}: {_abridged(stimuli, 14)}",
        "accuracy": f"{early} early, {late} late",
        "rewards": f"{(reward == 1).sum():,}" + f", {unknown:,} unknown" * bool(unknown),
    }
    if not has_rewards:
        del facts["rewards"]
    if not animal.has_stimulus:
        facts["stimuli"] = "none"
    if not animal.correct_side.any():
        facts["accuracy"] = "unknown without data.columns.correct"
    elif animal.task.options and len(rows := scored(animal)):
        facts["accuracy"] += f"; chance is {chance(animal, rows):.0%}"
    elif animal.task.go_nogo:
        went, called = animal.choice > 0, animal.correct_side
        for name, due in (("hits", 1), ("false alarms", -1)):
            early, late = (_share(went[rows][called[rows] == due]) for rows in parts)
            facts["accuracy"] += f"; {name} {early} early, {late} late"
    return f"{animal.subject}\n{_lines(facts)}"


def _lines(facts: dict[str, str]) -> str:
    return "\n".join(f"  {label:<9} {text}" for label, text in facts.items())


def _abridged(texts: list[str], most: int) -> str:
    return ", ".join(texts if len(texts) <= most else [*texts[:4], "…", *texts[-3:]])


def _share(hits: NDArray[np.bool_]) -> str:
    return f"{hits.mean():.0%}" if len(hits) else "unknown"
