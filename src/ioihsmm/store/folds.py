"""The scores of each finished fold of a cross-validation, so that none is computed twice."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..support.files import atomic
from ..validation.crossval import Entrant, Scored, fold_scores
from .identity import key
from .shelf import Shelf


@dataclass(frozen=True)
class KeptFolds:
    """Stands in for `fold_scores`, and keeps what that gives on a shelf."""

    shelf: Shelf

    def __call__(self, entrant: Entrant, held_out: NDArray[np.bool_]) -> Scored:
        model, animal, settings = entrant
        inputs = animal.digest(), hashlib.sha256(held_out.tobytes()).hexdigest()
        path = self.shelf.cache / "folds" / model / f"{key(f'fold_{model}', settings, *inputs)}.npy"
        with suppress(FileNotFoundError, EOFError, ValueError):
            return Scored(*np.load(path))
        scores = fold_scores(entrant, held_out)
        with atomic(path) as temporary:
            np.save(temporary, scores)
        return scores
