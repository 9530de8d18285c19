"""What was understood of an animal, and what about it is probably a mistake."""

import numpy as np
from numpy.typing import NDArray

from ..settings import Settings
from .animal import Animal
from .regressors import user_columns

_PART = 0.25  # of the trials count as early, and as late
_BELOW_CHANCE = 0.4
_STANDARD_ERRORS = 3
_COLLINEAR = 1e-3  # the share of a regressor's sum of squares that the others leave unexplained
_LARGE = 10
_WEAK = 0.02


def correct(animal: Animal) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Whether each choice was on the stimulus's side: in the first quarter, and in the last.

    Trials without a response or a stimulus do not count.
    """
    agreement = animal.choice * np.sign(animal.trials["stimulus"].to_numpy())
    hits = agreement[agreement != 0] > 0
    part = int(np.ceil(_PART * len(hits)))
    return hits[:part], hits[len(hits) - part :]


def input_warnings(animal: Animal, settings: Settings) -> list[str]:
    """What can be fitted, but may not be what was meant. Each message names the subject."""
    messages = [*_swapped(animal), *_stimuli(animal), *_redundant(animal)]
    own = user_columns(settings.regressors)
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


def _swapped(animal: Animal) -> list[str]:
    _, late = correct(animal)
    if not len(late):
        return []
    if late.mean() >= min(_BELOW_CHANCE, 0.5 - _STANDARD_ERRORS * 0.5 / np.sqrt(len(late))):
        return []
    return [
        f"late accuracy is {late.mean():.0%}, well below chance, so left and right are probably "
        "swapped. Check data.choice, and that the stimulus is negative on the left."
    ]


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
        others = ", ".join(repr(animal.regressors[other]) for other in np.array(kept)[needed])
        advice = "Leave one out of regressors.use."
        if name in ("right", "left") and len(np.unique(np.abs(animal.trials["stimulus"]))) == 1:
            advice = "For stimuli of one strength, set regressors.use: [stimulus, history, bias]."
        messages.append(
            f"the regressor {name!r} is collinear with {others}, so only the prior tells their "
            f"weights apart. {advice}"
        )
    return messages
