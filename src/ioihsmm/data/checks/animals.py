"""What about an animal can be fitted, but is probably a mistake."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ...settings import Settings
from ...support.wording import counted, listed
from ..animal import ANOTHER, CORRECT, CUE, Animal
from ..formats.column import MISSING
from ..layout.codes import OTHER_SIDE
from ..questions import warn
from .weights import weight_warnings

_PART = 0.25  # of the trials count as early, and as late
_BELOW_CHANCE = 0.8  # times chance
_STANDARD_ERRORS = 3
_ENOUGH = 30
_FIRST_TRIALS, _FIRST_CONTRAST, _EXPERT = 100, 0.5, 0.8
_WEAK = 0.02
_TELLING = 15


def scored(animal: Animal) -> NDArray[np.int64]:
    """The rows that have both a response and a correct one."""
    return np.flatnonzero((animal.choice != 0) & (animal.correct_side != 0))


def early_and_late(animal: Animal) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The first quarter of those, and the last."""
    rows = scored(animal)
    part = int(np.ceil(_PART * len(rows)))
    return rows[:part], rows[len(rows) - part :]


def correct(animal: Animal, rows: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Whether the choice on each of the `rows` was the correct one."""
    return animal.choice[rows] == animal.correct_side[rows]


def chance(animal: Animal, rows: NDArray[np.int64]) -> float:
    """The accuracy of guessing among the options that are available on the `rows`."""
    return float(np.mean(1 / animal.available[rows].sum(axis=1)))


def input_warnings(animal: Animal, settings: Settings) -> list[str]:
    """What can be fitted, but may not be what was meant. Each message names the subject."""
    messages = [
        *_swapped(animal, settings),
        *_outcome_for_side(animal),
        *_stimuli(animal),
        *weight_warnings(animal, settings.regressors),
        *_late_start(animal),
        *_copies(animal),
        *_lost_response(animal),
        *_never_repeats(animal),
        *_not_training(animal, settings),
    ]
    return [f"{animal.subject}: {message}" for message in messages]


def _swapped(animal: Animal, settings: Settings) -> list[str]:
    """The correct responses count alike. Else a beginner who keeps to one side would fall below
    chance wherever errors are repeated, and so would one who always goes if few trials call for it.
    """
    _, late = early_and_late(animal)
    due = animal.correct_side[late]
    kinds = [due != 0] if ANOTHER in due and animal.task.options else due == np.unique(due)[:, None]
    if len(kinds) < 1 + animal.task.go_nogo:
        return []
    hits, levels, sizes = np.transpose(
        [(correct(animal, late[k]).mean(), chance(animal, late[k]), k.sum()) for k in kinds]
    )
    accuracy, level = hits.mean(), levels.mean()
    doubt = _STANDARD_ERRORS * np.sqrt(np.sum(levels * (1 - levels) / sizes)) / len(kinds)
    if accuracy >= min(_BELOW_CHANCE * level, level - doubt):
        return []
    if animal.task.go_nogo:
        return [
            f"late false alarms ({1 - hits[0]:.0%}) are well above hits ({hits[1]:.0%}), so go "
            "and no-go are probably swapped, in data.choice or in the stimuli that call for them."
        ]
    if animal.task.options:
        return [
            f"late accuracy is {accuracy:.0%}, well below the {level:.0%} of chance. Check that "
            "data.columns.side and data.columns.correct number the options as the choices do."
        ]
    other = OTHER_SIDE[settings.data.positive]
    cause = f"positive stimuli lie on the {other} (set data.positive: {other})"
    if animal.names_correct_side:
        cause = "data.columns.correct is coded otherwise than the choices"
    return [
        f"late accuracy is {accuracy:.0%} on average over the sides, so left and right are "
        f"probably swapped. Either the choices are (correct data.choice), or {cause}. Both "
        "restore the accuracy, but the wrong one mirrors the animal: check which side a choice "
        "was on."
    ]


def _outcome_for_side(animal: Animal) -> list[str]:
    """With choices coded 0 and 1, a column that says whether they were correct reads as sides."""
    rows = scored(animal)
    side = animal.correct_side[rows]
    if not animal.names_correct_side or len(np.unique(side)) != 2:
        return []
    cued = replace(animal, trials=animal.trials.drop(columns=CORRECT)).correct_side[rows]
    outcomes = [np.where(cued == 0, np.nan, animal.choice[rows] == cued)]
    if not animal.task.go_nogo:  # whose rewards do follow what is called for
        outcomes.append(animal.trials["reward"].to_numpy()[rows])
    readings = np.array([side == side[0], correct(animal, rows)])
    for outcome in outcomes:
        if (known := np.isfinite(outcome)).sum() >= _ENOUGH:
            as_outcome, as_side = 4 * np.abs(np.cov(outcome[known], readings[:, known])[0, 1:])
            if as_outcome - as_side >= _STANDARD_ERRORS * np.sqrt(2 / known.sum()):
                return [
                    "the column of data.columns.correct follows the reward, whichever response "
                    "was chosen. It should name the better one. If it says whether the choice "
                    "was correct, name it in data.columns.reward too."
                ]
    return []


def _late_start(animal: Animal) -> list[str]:
    """IBL's mice start near chance, and get weaker contrasts only once they do well."""
    if not animal.in_ibl_columns:
        return []
    first = slice(animal.session_starts[1])
    strength = np.abs(animal.trials["stimulus"].to_numpy()[first])
    hits = correct(animal, (rows := scored(animal))[rows < first.stop])
    if (weakest := strength[:_FIRST_TRIALS].min()) < _FIRST_CONTRAST:
        sign = f"starts with contrasts down to {weakest:.0%}"
    elif len(hits) >= _FIRST_TRIALS and hits.mean() >= _EXPERT:
        sign = f"is already {hits.mean():.0%} correct"
    else:
        return []
    return [
        f"its first sessions seem to be missing: {animal.sessions[0]!r} {sign}, while IBL's mice "
        "start near chance, on 50% and 100%. Its stages would count from the wrong day."
    ]


def _not_training(animal: Animal, settings: Settings) -> list[str]:
    """A table of IBL's is read whole, whatever its protocols."""
    if not animal.in_ibl_columns or "task_protocol" not in animal.trials:
        return []
    first = animal.trials.drop_duplicates(["session", "task_protocol"]).astype(
        {"task_protocol": str}
    )
    protocols, ibl = first["task_protocol"].fillna(""), settings.data.ibl
    others = first["session"][
        protocols.map(ibl.is_biased).cummax() | ~protocols.map(ibl.is_training)
    ]
    if others.empty or "task_protocol" in settings.data.keep:
        return []
    return [
        f"by task_protocol, its training does not include {counted(others.nunique(), 'session')} "
        f"({listed(others.unique(), 3)}). Such trials are fitted too, unless data.keep chooses "
        f"among {listed(protocols.unique(), 4)}."
    ]


def _lost_response(animal: Animal) -> list[str]:
    """A response may be written as an empty cell, or have become one, as `NA` does in pandas."""
    task = animal.task
    unseen = [
        n for n, code in zip(task.names, task.codes, strict=True) if code not in animal.choice
    ]
    unseen = [name for name in unseen if not task.options or name.lower() in MISSING]
    if not unseen or (animal.choice == 0).sum() < _TELLING:
        return []
    advice = "If an empty cell is a no-go, set data.choice: {go: VALUES, nogo: ''}."
    if task.options:
        advice = "If its cells were emptied as missing values, give the option another name."
    return [f"it never chooses {unseen[0]!r}, and many trials have no response. {advice}"]


def _never_repeats(animal: Animal) -> list[str]:
    if not (animal.task.options and animal.task.repeats):
        return []
    made = np.flatnonzero(animal.choice)
    last, now = made[:-1], made[1:]
    could = animal.available[now, animal.chosen[last]]
    could &= animal.session_index[last] == animal.session_index[now]
    if could.sum() < _TELLING * len(animal.task.options):
        return []
    if (animal.choice[last] == animal.choice[now])[could].any():
        return []
    return [
        "it never chooses an option twice in a row. If the task does not allow that, set "
        "data.repeats to false, or the rule will be taken for the animal's habit."
    ]


def _telling(animal: Animal, starts: NDArray[np.int64]) -> Iterator[tuple[int, NDArray]]:
    """Each part's stimuli and choices, unless a fixed sequence or a rule could give them twice."""
    stimulus, options = animal.trials["stimulus"].to_numpy(), len(animal.task.options)
    due = np.sign(stimulus) * np.asarray(animal.trials.get(CUE, 1))
    due = np.where(stimulus > 0, 1, -1) if animal.task.go_nogo else due
    trials = np.column_stack([stimulus, due, animal.choice])
    lags = range(1, max(2 * options, 2) + 1)  # the lengths of a round
    for part, (start, end) in enumerate(pairwise(starts)):
        _, called, choice = trials[start:end].T
        departures = [choice != called, *(choice[lag:] != choice[:-lag] for lag in lags)]
        if min(map(np.count_nonzero, departures)) >= _TELLING:
            yield part, trials[start:end]


def _copies(animal: Animal) -> list[str]:
    """A file that was saved under two names, or appended twice: no animal repeats itself so."""
    seen: dict[bytes, str] = {}
    sessions = animal.sessions
    for session, rows in _telling(animal, animal.session_starts):
        name = sessions[session]
        if np.array_equal(rows[: len(rows) // 2], rows[len(rows) // 2 :]):
            return [f"the second half of the session {name!r} repeats the first. Remove the copy."]
        if (first := seen.setdefault(rows.tobytes(), name)) != name:
            return [f"the sessions {first!r} and {name!r} have the same trials. Remove the copy."]
    return []


def warn_of_copies(animals: list[Animal]) -> None:
    """Nor do two animals repeat each other, in a session or in all of them."""
    owners: dict[int, str] = {}
    for animal in animals if len(animals) > 1 else ():
        starts = animal.session_starts
        for _, rows in (*_telling(animal, starts[[0, -1]]), *_telling(animal, starts)):
            if (other := owners.setdefault(hash(rows.tobytes()), animal.subject)) != animal.subject:
                warn(
                    f"{other!r} and {animal.subject!r} have the same {len(rows):,} trials. If they "
                    "are one animal, remove the copy."
                )
                break


def _stimuli(animal: Animal) -> list[str]:
    stimulus = animal.trials["stimulus"].to_numpy()
    messages = []
    if animal.task.go_nogo and len(due := set(animal.correct_side) - {0}) == 1:
        messages.append(
            f"every trial calls for a {'go' if 1 in due else 'no-go'}. A positive stimulus calls "
            "for a go; if a column says which trials do, name it in data.columns.side."
        )
    if animal.task.has_sides and stimulus.min() >= 0 and stimulus.max() > 0:
        messages.append(
            "no stimulus is on the left. Left is negative; if the side has a column of its own, "
            "name it in data.columns.side."
        )
    if 0 < (strongest := np.abs(stimulus).max()) < _WEAK:
        messages.append(
            f"the strongest stimulus is only {strongest:g} of the full strength. "
            "Check data.full_strength."
        )
    return messages
