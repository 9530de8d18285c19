"""The weights on every trial: the state's, and all that is added to them."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from ..posterior.partitions import spread
from ..posterior.posterior import Posterior
from .intervals import summaries

DRAWS = 400
DECIMALS = 4


def weight_table(posterior: Posterior, sessions: Iterable[int] | None = None) -> pd.DataFrame:
    """`weights.csv`: a row per trial, with the mean and the central 95% over the draws.

    `sessions` chooses some by their position.
    """
    animal, draws, parts = posterior.animal, spread(posterior.samples.pooled, DRAWS), []
    starts, names = animal.session_starts, [f"weight_{name}" for name in animal.regressors]
    for session in range(len(starts) - 1) if sessions is None else sessions:
        drawn = np.stack([draw.in_session(starts, session)[1].T for draw in draws], axis=-1)
        columns = summaries({name: own.T for name, own in zip(names, drawn, strict=True)})
        parts.append(pd.DataFrame(columns, range(*starts[session : session + 2])))
    table = animal.trials[["session", "trial"]].join(pd.concat(parts).round(DECIMALS), how="right")
    table.insert(0, "subject", animal.subject)
    return table
