"""What a signal may follow besides the states."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...data.animal import Animal
from ...errors import InputError


def covariates_of(animal: Animal, names: Sequence[str]) -> NDArray[np.float64]:
    """(trials, n) each column with 0 for a missing value, then where values are missing.

    So a trial without a response, or without a reaction time, keeps its place in the test.
    `trial` brings the square and cube of the place in the session, since bleaching and satiety
    are not linear.
    """
    trials = animal.trials.assign(choice=animal.trials["choice"].replace(0, np.nan))
    values = np.empty((len(trials), len(names)))
    for position, name in enumerate(names):
        if name not in trials:
            raise InputError(
                f"neural.covariates: expected columns of {animal.subject}'s trials "
                f"({', '.join(trials.columns)}), found {name!r}."
            )
        values[:, position] = pd.to_numeric(trials[name], errors="coerce").astype(float)
        if (wrong := trials[name].notna() & ~np.isfinite(values[:, position])).any():
            row = trials[wrong].iloc[0]
            raise InputError(
                f"{animal.subject}, session {row['session']}, trial {row['trial']}: expected a "
                f"finite number in {name!r} (neural.covariates), found {row[name]}."
            )
    place = np.arange(len(trials), dtype=float) - animal.session_starts[animal.session_index]
    curves = [place**2, place**3] if "trial" in names else []
    return np.column_stack([np.nan_to_num(values), np.isnan(values), *curves])
