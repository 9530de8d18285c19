"""Which trials are held out together, and what a model may see of the others."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..data.animal import ANOTHER, Animal
from ..data.regressors import hidden_from_history
from ..errors import InputError
from ..settings import Settings

INNER_FOLDS = 4


def assign_folds(animal: Animal, settings: Settings) -> NDArray[np.int64]:
    """(trials,) the fold that predicts each trial's choice, from 0; −1 for none."""
    return np.where(animal.choice != 0, _stretches(animal, settings), -1)


def held_out_rows(animal: Animal, settings: Settings, fold: int) -> NDArray[np.bool_]:
    """(trials,) those that a fold hides. Its omissions go too, or they would seem more common."""
    return (_stretches(animal, settings) == fold) & ((animal.choice != 0) | animal.task.omissions)


def _stretches(animal: Animal, settings: Settings) -> NDArray[np.int64]:
    """(trials,) the fold in which each lies, with a response or without."""
    crossval, responded = settings.validation.crossval, animal.choice != 0
    if crossval.scheme == "forecast":
        return _forecast_folds(animal, crossval.folds)
    fold = np.arange(len(animal.x)) // crossval.block_trials % crossval.folds
    if len(np.unique(fold[responded])) < 2:
        raise InputError(
            f"{animal.subject}: cross-validation needs responses in at least two folds, found all "
            f"{responded.sum():,} in one, with validation.crossval.block_trials of "
            f"{crossval.block_trials:,}."
        )
    return fold


def _forecast_folds(animal: Animal, most: int) -> NDArray[np.int64]:
    """(trials,) a fold for each of some sessions, evenly spread and ending with the last."""
    sessions = np.unique(animal.session_index[animal.choice != 0])[1:]
    if not len(sessions):
        raise InputError(
            f"{animal.subject}: a forecast needs responses in at least two sessions, found them in "
            "one. Set validation.crossval.scheme to interleaved."
        )
    folds = min(most, len(sessions))
    fold = np.full(len(animal.sessions), -1)
    fold[sessions[np.arange(1, folds + 1) * len(sessions) // folds - 1]] = np.arange(folds)
    return fold[animal.session_index]


def inner_folds(animal: Animal, settings: Settings) -> list[NDArray[np.bool_]]:
    """Each (trials,): the training trials, dealt to folds again, for a rival to choose by."""
    seen = (animal.choice != 0) | (animal.omitted & animal.task.omissions)
    fold = (np.cumsum(seen) - 1) // settings.validation.crossval.block_trials % INNER_FOLDS
    return [seen & (fold == k) for k in np.unique(fold[seen])]


def hidden(animal: Animal, rows: NDArray[np.bool_], settings: Settings) -> Animal:
    """The animal without a response on `rows`; with `hide_from_history`, nor a memory of them.

    With two folds, that leaves `choice_1` at 0 on every response. A regressor that cannot be
    learned is 0 on `rows` too, or the prediction would rest on its prior.
    """
    animal = animal.holding_out(rows)
    if settings.validation.crossval.hide_from_history:
        animal = hidden_from_history(animal, rows, settings.regressors)
        learned = animal.x[animal.choice != 0].reshape(-1, len(animal.regressors)).any(axis=0)
        animal = replace(animal, x=animal.x * learned)
        if not animal.task.repeats:
            animal = _barring_nothing(animal)
    return animal


def _barring_nothing(animal: Animal) -> Animal:
    """A held-out choice bars no option of the next training trial, which would give it away."""
    held_out: np.ma.MaskedArray = np.ma.array(animal.held_out, copy=True)
    (made,) = np.nonzero(animal.choice + held_out.filled(0))
    is_hidden = animal.choice[made] == 0
    held_out[made[:-1][is_hidden[:-1] & ~is_hidden[1:]]] = ANOTHER
    return replace(animal, held_out=held_out)


def sessions_of(animal: Animal, first: int, stop: int) -> Animal:
    """The animal in the sessions at these positions only."""
    starts = animal.session_starts[first : stop + 1]
    rows = slice(starts[0], starts[-1])
    return replace(
        animal,
        trials=animal.trials.iloc[rows].reset_index(drop=True),
        x=animal.x[rows],
        session_starts=starts - starts[0],
        held_out=None if animal.held_out is None else animal.held_out[rows],
    )
