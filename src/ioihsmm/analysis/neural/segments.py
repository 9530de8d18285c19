"""State sequences as runs."""

import numpy as np
from numpy.typing import NDArray


def segments(
    sequences: NDArray, session_starts: NDArray[np.int64]
) -> tuple[NDArray, NDArray, NDArray, NDArray]:
    """Row, first trial, end and state of each segment in (sequences, trials), each (segments,)."""
    opens = np.empty(sequences.shape, bool)
    np.not_equal(sequences[:, 1:], sequences[:, :-1], out=opens[:, 1:])
    opens[:, session_starts[:-1]] = True
    flat = np.flatnonzero(opens)
    rows, starts = np.divmod(flat, sequences.shape[1])
    stops = starts + np.diff(flat, append=opens.size)
    return rows, starts, stops, sequences[rows, starts].astype(np.int64)


class Sequences:
    """An animal's states and their surrogates, kept as segments so that sums over them are cheap.

    Attributes:
        session: (trials,) the position of each trial's session.
        varies: (trials,) whether the state changes in that session.
    """

    def __init__(self, state: NDArray, surrogates: NDArray, session_starts: NDArray[np.int64]):
        """`state` (trials,) becomes sequence 0, before `surrogates` (count, trials); all from 1."""
        sequences = np.vstack([state.astype(np.int8), surrogates])
        rows, starts, stops, states = segments(sequences, session_starts)
        self.session = np.repeat(np.arange(len(session_starts) - 1), np.diff(session_starts))
        self.varies = (np.bincount(self.session[starts[rows == 0]]) > 1)[self.session]
        self._bounds = starts, stops
        self._shape = len(sequences), len(session_starts) - 1, int(states.max())
        self._cell = np.ravel_multi_index((rows, self.session[starts], states - 1), self._shape)

    def totals(self, values: NDArray) -> NDArray:
        """(sequences, sessions, states) sums of (trials,) `values`."""
        running, (starts, stops) = np.append(0.0, np.cumsum(values)), self._bounds
        sums = np.bincount(self._cell, running[stops] - running[starts], np.prod(self._shape))
        return sums.reshape(self._shape)
