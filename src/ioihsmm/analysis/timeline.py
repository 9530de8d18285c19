"""Animals' sessions side by side: by their number, or stretched onto one timeline."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray


def stretched(sessions: pd.DataFrame, points: int) -> NDArray[np.int64]:
    """(animals, points) the row of `sessions` at each point. A session fills an equal share."""
    first = np.flatnonzero(sessions["session_number"] == 1)
    count = np.diff(first, append=len(sessions))[:, None]
    return first[:, None] + np.minimum(np.arange(points) * count // (points - 1), count - 1)


def numbered(sessions: pd.DataFrame) -> NDArray[np.int64]:
    """(animals, sessions) the row of `sessions` with each number, or −1."""
    number = sessions["session_number"].to_numpy()
    rows = np.full(((number == 1).sum(), number.max()), -1)
    rows[np.cumsum(number == 1) - 1, number - 1] = np.arange(len(number))
    return rows
