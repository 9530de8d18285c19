"""What about an animal can be fitted, but is probably a mistake."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ...settings import Settings
from ...support.wording import counted, listed
from ..animal import Animal
from ..layout.values import OTHER_SIDE
from ..questions import warn
from ..regressors import OF_STIMULUS, user_columns

_PART = 0.25  # of the trials count as early, and as late
_BELOW_CHANCE = 0.4
_STANDARD_ERRORS = 3
_COLLINEAR = 1e-3  # the share of a regressor's sum of squares that the others leave unexplained
_ENOUGH = 30
_LARGE = 10
_FIRST_TRIALS, _FIRST_CONTRAST, _EXPERT = 100, 0.5, 0.8
_WEAK = 0.02
_TELLING = 15


def correct(animal: Animal) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Whether each choice was on the correct side: in the first quarter, and in the last.

    Trials without a response or a correct side do not count.
    """
    agreement = animal.choice * animal.correct_side
    hits = agreement[agreement != 0] > 0
    part = int(np.ceil(_PART * len(hits)))
    return hits[:part], hits[len(hits) - part :]


def input_warnings(animal: Animal, settings: Settings) -> list[str]:
    """What can be fitted, but may not be what was meant. Each message names the subject."""
    messages = [*_swapped(animal, settings), *_outcome_for_side(animal), *_stimuli(animal)]
    messages += [
        *_redundant(animal),
        *_late_start(animal),
        *_copies(animal),
        *_one_response(animal),
    ]
    messages += _not_training(animal, settings)
    own = user_columns(settings.regressors, animal.trials.__contains__)
    for name, values in zip(animal.regressors, animal.x.T, strict=True):
        if name in own and (largest := np.abs(values).max()) > _LARGE:
            messages.append(
                f"the regressor {name!r} reaches {largest:g}, but the weights' priors suit values "
                "of about −1…1. Scale it."
            )
        if name not in (*own, "stimulus") and name in animal.trials:
            messages.append(
                f"the regressor {name!r} is the built-in one, not your column of that name. "
                "To use the column, rename it."
            )
    return [f"{animal.subject}: {message}" for message in messages]


def _swapped(animal: Animal, settings: Settings) -> list[str]:
    _, late = correct(animal)
    if not len(late):
        return []
    if late.mean() >= min(_BELOW_CHANCE, 0.5 - _STANDARD_ERRORS * 0.5 / np.sqrt(len(late))):
        return []
    other = OTHER_SIDE[settings.data.positive]
    cause = f"positive stimuli lie on the {other} (set data.positive: {other})"
    if animal.names_correct_side:
        cause = "data.columns.correct is coded otherwise than the choices"
    return [
        f"late accuracy is {late.mean():.0%}, well below chance, so left and right are probably "
        f"swapped. Either the choices are (correct data.choice), or {cause}. Both restore the "
        "accuracy, but the wrong one mirrors the animal: check which side a choice was on."
    ]


def _outcome_for_side(animal: Animal) -> list[str]:
    """With choices coded 0 and 1, a column that says whether they were correct reads as sides."""
    side, reward = animal.correct_side, animal.trials["reward"].to_numpy()
    known = (side != 0) & (animal.choice != 0) & np.isfinite(reward)
    if not animal.names_correct_side or known.sum() < _ENOUGH:
        return []
    outcome = 2 * reward[known] - 1
    as_outcome = abs(np.cov(side[known], outcome)[0, 1])
    as_side = abs(np.cov((side * animal.choice)[known], outcome)[0, 1])
    if as_outcome - as_side < _STANDARD_ERRORS * np.sqrt(2 / known.sum()):
        return []
    return [
        "the column of data.columns.correct follows the reward, whichever side was chosen. It "
        "should name the better side, and not say whether the choice was correct."
    ]


def _late_start(animal: Animal) -> list[str]:
    """IBL's mice start near chance, and get weaker contrasts only once they do well."""
    if not animal.in_ibl_columns:
        return []
    first = slice(animal.session_starts[1])
    strength = np.abs(animal.trials["stimulus"].to_numpy()[first])
    agreement = (animal.choice * animal.correct_side)[first]
    hits = agreement[agreement != 0] > 0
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


def _one_response(animal: Animal) -> list[str]:
    if len(np.unique(animal.choice)) > 2 or (animal.choice == 0).sum() < _TELLING:
        return []
    return [
        "all of its responses are on one side, and many trials have none. If an empty cell is a "
        "choice, as a no-go is, list '' in data.choice.left or data.choice.right."
    ]


def _telling(animal: Animal, starts: NDArray[np.int64]) -> Iterator[tuple[int, NDArray]]:
    """Each part's stimuli and choices, unless a fixed sequence or a rule could give them twice."""
    trials = np.column_stack([animal.trials["stimulus"], animal.choice])
    for part, (start, end) in enumerate(pairwise(starts)):
        stimulus, choice = trials[start:end].T
        switches = np.count_nonzero(choice[1:] != choice[:-1])
        errors = np.count_nonzero(choice != np.sign(stimulus))
        if min(switches, end - start - 1 - switches, errors) >= _TELLING:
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
    if stimulus.min() >= 0 and stimulus.max() > 0:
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


def _redundant(animal: Animal) -> list[str]:
    """Regressors whose weights the choices cannot determine."""
    x = animal.x[animal.choice != 0]
    if len(x) <= x.shape[1]:
        return [f"there are only {len(x)} responses, for {x.shape[1]} weights."]
    products = x.T @ x
    size = np.sqrt(products.diagonal())
    messages = []
    kept: list[int] = []
    strengths = np.unique(np.abs(animal.trials["stimulus"]))
    for column in sorted(range(x.shape[1]), key=lambda c: animal.regressors[c] != "bias"):
        name, values = animal.regressors[column], x[:, column]
        if name != "bias" and np.ptp(values) == 0:
            messages.append(
                f"the regressor {name!r} is constant, at {values[0]:g}, so its weight says nothing "
                "of it. Check the table, or leave it out of regressors.use."
            )
            continue
        shares = np.linalg.solve(products[np.ix_(kept, kept)], products[kept, column])
        if shares @ products[kept, column] < (1 - _COLLINEAR) * products[column, column]:
            kept.append(column)
            continue
        needed = np.abs(shares) * size[kept] > _COLLINEAR**0.5 * size[column]
        partners = [animal.regressors[other] for other in np.array(kept)[needed]]
        others = ", ".join(map(repr, partners))
        advice = "Leave one out of regressors.use."
        if name in ("right", "left") and len(strengths) == 1:
            rest = ", ".join(other for other in animal.regressors if other not in OF_STIMULUS)
            advice = f"For stimuli of one strength, set regressors.use: [stimulus, {rest}]."
        elif {name, *partners} == {"right", "left", "bias"}:
            continue  # training starts with strong stimuli; weaker ones will need all three
        elif {name, *partners} == {"choice_1", "feedback"}:
            continue  # an animal that never errs
        messages.append(
            f"the regressor {name!r} is collinear with {others}, so only the prior tells their "
            f"weights apart. {advice}"
        )
    return messages
