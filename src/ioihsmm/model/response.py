"""How a state's weights produce a response, in every kind of task.

An animal that responds takes each available option with a probability in proportion to
exp(weights · the option's features). Of two sides, the left has no features, which gives logistic
regression. With omissions, it responds with the probability logistic(the last weight).
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, log_expit, log_softmax

from ..data.animal import Animal
from ..data.regressors import by_option, common_columns

_BARRED = -1e30


@dataclass(frozen=True, eq=False)
class Responses:
    """Trials as the model sees them. Index it to have some of them.

    Attributes:
        x: (trials, options, regressors). The column of `respond` is 0.
        chosen: (trials,) the option's position; −1 without a response, or if that is held out.
        available: (trials, options).
        responded: (trials,) +1, −1 for an omission, and 0 if held out.
        omissions: Whether those are in the likelihood.
        common: How many of the last columns, before `respond`, have a weight for each option.
    """

    x: NDArray[np.float64]
    chosen: NDArray[np.int64]
    available: NDArray[np.bool_]
    responded: NDArray[np.int8]
    omissions: bool = False
    common: int = 0

    @classmethod
    def of(cls, animal: Animal) -> Self:
        task, chosen = animal.task, animal.chosen
        responded = np.where(chosen >= 0, 1, -1 * animal.omitted).astype(np.int8)
        x, common = by_option(animal.x, task), common_columns(animal.regressors, task)
        return cls(x, chosen, animal.available, responded, task.omissions, common)

    def __getitem__(self, rows: slice | NDArray) -> Self:
        parts = ("x", "chosen", "available", "responded")
        return replace(self, **{name: getattr(self, name)[rows] for name in parts})

    def probabilities(self, weights: NDArray[np.floating]) -> NDArray[np.float32]:
        """(options, trials) of each, given a response, under `weights` (trials, regressors).

        It is quick, and as precise as kept draws are. For scores, take `log_choice`.
        """
        utility = np.zeros(self._bars.shape, np.float32)
        np.einsum("ktd,td->kt", self._leads, weights.astype(np.float32), out=utility[1:])
        utility += self._bars
        np.exp(utility - utility.max(axis=0), out=utility)
        return utility / utility.sum(axis=0)

    def log_choice(self, weights: NDArray[np.floating]) -> NDArray[np.float64]:
        """(..., trials, options) the same in logs, under `weights` (..., trials, regressors)."""
        return log_choice(np.matvec(self.x, weights), self.available)

    def log_likelihood(self, weights: NDArray[np.floating]) -> NDArray[np.float64]:
        """(..., trials) of all that the model sees of each; 0 where that is nothing."""
        terms = self.log_choice(weights)[..., np.arange(len(self.chosen)), self.chosen]
        terms = np.where(self.chosen >= 0, terms, 0)
        if self.omissions:
            terms += abs(self.responded) * log_expit(self.responded * weights[..., -1])
        return terms

    @property
    def groups(self) -> list[slice]:
        """The regressors of each `common` column. Their sum changes no probability."""
        options, stop = self.x.shape[1], self.x.shape[2] - self.omissions
        return [slice(stop - (n + 1) * options, stop - n * options) for n in range(self.common)]

    @property
    def observed(self) -> NDArray[np.float32]:
        """(options, trials) like `probabilities`: 1 for the option that was chosen."""
        return (self.chosen == np.c_[: self.x.shape[1]]).astype(np.float32)

    @cached_property
    def metric(self) -> NDArray[np.float64]:
        """(regressors, regressors) for the squared change in log-odds, summed over the trials."""
        apart = (self.x - self.x.mean(axis=1, keepdims=True)).reshape(-1, self.x.shape[2])
        metric = 2 * apart.T @ apart
        metric[-1, -1] += self.omissions * len(self.x)
        return metric

    @cached_property
    def _leads(self) -> NDArray[np.float32]:
        return np.ascontiguousarray((self.x[:, 1:] - self.x[:, :1]).swapaxes(0, 1), np.float32)

    @cached_property
    def _bars(self) -> NDArray[np.float32]:
        return np.ascontiguousarray(_BARRED * ~self.available.T, np.float32)


def log_choice(utility: NDArray, available: NDArray[np.bool_]) -> NDArray[np.float64]:
    """(..., options) the log probability of each, given a response. It is finite."""
    return log_softmax(np.where(available, utility, _BARRED), axis=-1)


def no_response(weights: NDArray[np.floating]) -> NDArray[np.floating]:
    """(...,) its probability under `weights` (..., regressors), in a model with omissions."""
    return expit(-weights[..., -1])


def tastes(shape: tuple[int, ...], options: int, rng: np.random.Generator) -> NDArray[np.float64]:
    """(*shape, options) noise. With it added, the best available utility draws the choice."""
    if options == 2:  # one variate does
        return np.stack([rng.logistic(size=shape), np.zeros(shape)], axis=-1)
    return rng.gumbel(size=(*shape, options))
