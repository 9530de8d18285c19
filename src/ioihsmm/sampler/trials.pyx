"""An animal's `Responses`, laid out as the `Design` that vector.h describes."""

from .vector cimport LOG_ZERO, MAX_OPTIONS, WIDEST

import numpy as np


def _rows(values, dtype=np.float32):
    """(..., trials), with room for a vector that starts at the last trial."""
    rows = np.zeros((*values.shape[:values.ndim - 1], len(values.T) + WIDEST), dtype)
    rows[..., :len(values.T)] = values
    return rows


cdef class Trials:
    """Two options are two sides, whose regressors are the differences of their features.

    `offsets` are those without wander. `scales` are each regressor's usual size where it is not 0.
    `missing_log_likelihood` is what the loops add for outcomes that are not there.
    """

    def __init__(self, responses):
        n, options, size = responses.x.shape
        if not 2 <= options <= MAX_OPTIONS:
            raise ValueError(f"expected 2 to {MAX_OPTIONS} options, got {options}")
        size -= responses.omissions
        x, chosen = responses.x[:, :, :size], responses.chosen
        informs = (chosen >= 0) & (responses.available.sum(axis=1) > 1)
        if not responses.available[informs, chosen[informs]].all():
            raise ValueError("expected every chosen option to be available")
        outcomes = responses.responded[None][:responses.omissions]
        missing = np.sum(outcomes == 0)
        self.choice.regressors, self.choice.stride = size, n + WIDEST
        if options == 2:
            self.x = _rows((x[:, 1] - x[:, 0]).T * informs * (2 * chosen - 1))
            offsets, missing = np.zeros((1, n)), missing + np.sum(~informs)
        else:
            shared = size - options * responses.common
            features = x[:, :, :shared].reshape(n, options * shared)
            self.x = _rows(np.hstack([features, x[:, 0, shared::options]]).T)
            self.chosen = _rows(chosen * informs, np.intc)
            offsets = LOG_ZERO * ~np.where(informs, responses.available.T, np.c_[:options] == 0)
            self.choice.options, self.choice.chosen = options, &self.chosen[0]
            self.choice.shared, self.choice.common = shared, responses.common
        self.offsets = _rows(np.vstack([offsets, 0 * outcomes]))
        self.choice.x, self.choice.barred = &self.x[0, 0], &self.offsets[0, 0]
        if responses.omissions:
            self.responded = _rows(outcomes)
            self.response.x, self.response.regressors = &self.responded[0, 0], 1
            self.response.stride = self.choice.stride

        self.missing_log_likelihood = np.log(0.5) * missing
        squares = np.ptp(x[informs], axis=1) ** 2
        scales = np.sqrt(squares.sum(axis=0) / np.count_nonzero(squares, axis=0).clip(1))
        self.scales = np.append(scales, np.ones(len(outcomes)))

    cdef Design design(self, float[:, ::1] offsets):
        """With these `offsets`, which must outlive it."""
        cdef Design design = Design(self.choice, self.response)
        design.choice.offset = &offsets[0, 0]
        design.response.offset = &offsets[offsets.shape[0] - 1, 0]
        return design
