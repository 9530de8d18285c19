"""Regressors whose weights would not mean what they seem to."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ...settings.regressors import RegressorSettings
from ..animal import Animal
from ..regressors import OF_STIMULUS, user_columns

_COLLINEAR = 1e-3  # the share of a regressor's sum of squares that the others leave unexplained
_LARGE = 10
_HARMLESS = (
    {"right", "left", "bias"},  # training starts with strong stimuli; weaker ones need all three
    {"choice_1", "feedback"},  # an animal that never errs
    {"choice_2", "feedback_2"},
)


def weight_warnings(animal: Animal, settings: RegressorSettings) -> Iterator[str]:
    yield from _redundant(animal)
    trials = animal.trials
    own = user_columns(settings, trials.__contains__)
    for name in (name for name in own if name in trials and trials[name].dtype.kind in "iuf"):
        if (largest := trials[name].abs().max()) > _LARGE:
            yield (
                f"the regressor {name!r} reaches {largest:g}, but the weights' priors suit values "
                "of about −1…1. Scale it."
            )
    for name in animal.regressors[: len(animal.regressors) - animal.task.omissions]:
        if name not in (*own, "stimulus") and name in trials:
            yield (
                f"the regressor {name!r} is the built-in one, not your column of that name. "
                "To use the column, rename it."
            )


def _contrasts(animal: Animal) -> NDArray[np.float64]:
    """(rows, regressors) what the responses depend on: among options, only how those differ."""
    responded = animal.choice != 0
    x = animal.x[responded, ..., : len(animal.regressors) - animal.task.omissions]
    if not animal.task.options:
        return x
    return (x - x[np.arange(len(x)), animal.chosen[responded], None])[animal.available[responded]]


def _redundant(animal: Animal) -> Iterator[str]:
    """Regressors whose weights the choices cannot determine."""
    x, task = _contrasts(animal), animal.task
    names, responses = animal.regressors[: x.shape[1]], np.count_nonzero(animal.choice)
    if responses <= len(names):
        yield f"there are only {responses} responses, for {len(names)} weights."
        return
    products = x.T @ x
    size = np.sqrt(products.diagonal())
    kept: list[int] = []
    biases = task.biases or ("bias",)
    for column in sorted(range(len(names)), key=lambda c: names[c] not in biases):
        name, values = names[column], x[:, column]
        if name not in biases and np.ptp(values) == 0:
            how = "the same for all available options" if task.options else "constant"
            yield (
                f"the regressor {name!r} is {how}{f', at {values[0]:g}' * (not task.options)}, so "
                "its weight says nothing of it. Check the table, or leave it out of regressors.use."
            )
            continue
        shares = np.linalg.solve(products[np.ix_(kept, kept)], products[kept, column])
        if shares @ products[kept, column] < (1 - _COLLINEAR) * products[column, column]:
            kept.append(column)
            continue
        needed = np.abs(shares) * size[kept] > _COLLINEAR**0.5 * size[column]
        partners = [names[other] for other in np.array(kept, int)[needed]]
        group, advice = {name, *partners}, "Leave one out of regressors.use."
        if name in ("right", "left") and animal.trials["stimulus"].abs().nunique() == 1:
            rest = ", ".join(other for other in names if other not in OF_STIMULUS)
            advice = f"For stimuli of one strength, set regressors.use: [stimulus, {rest}]."
        elif group in _HARMLESS or (task.go_nogo and group == {"feedback", "bias"}):
            continue
        elif task.options and group <= {name[: name.rfind(":") + 1] + bias for bias in biases}:
            continue  # only the differences between the options' own weights count
        yield (
            f"the regressor {name!r} is collinear with {', '.join(map(repr, partners))}, so only "
            f"the prior tells their weights apart. {advice}"
        )
