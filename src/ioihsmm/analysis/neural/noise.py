"""A signal's noise, as a variance for each cosine of each stretch of recorded trials.

The cosines of a random walk are independent, and so, nearly, are those of any stationary noise.
A regression on cosines that weights each by its variance is thus generalised least squares.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.fft import dct, idct
from scipy.linalg import eigh
from scipy.special import softmax

BANDS = np.pi * 2 ** np.arange(-9.5, 0, 0.5)
"""Edges, in radians per trial, of the half octaves whose cosines share a variance."""
TRUST = 10
"""Degrees of freedom at which a band's or a stretch's own variance counts for half."""

Array = NDArray[np.float64]


class Cosines:
    """The cosines of some `stretches` of trials, but for the constant ones.

    Attributes:
        stretch: (cosines,) the position of the one that each belongs to.
    """

    def __init__(self, stretches: Sequence[NDArray[np.int64]]) -> None:
        self._stretches = stretches
        self.stretch = np.repeat(np.arange(len(stretches)), [len(rows) - 1 for rows in stretches])
        frequency = np.concatenate([np.pi * np.arange(1, len(r)) / len(r) for r in stretches])
        self._band = np.unique(np.digitize(frequency, BANDS), return_inverse=True)[1]
        squared = np.bincount(self._band, 2 - 2 * np.cos(frequency)) / np.bincount(self._band)
        self._spectra, self._log_prior = _spectra(squared)

    def of(self, values: NDArray) -> Array:
        """(cosines, ...) from (trials, ...)."""
        return np.concatenate([dct(values[r], axis=0, norm="ortho")[1:] for r in self._stretches])

    def variances(self, residual: Array, freedom: Array) -> Array:
        """(cosines,) a spectrum that all stretches share, times a scale for each.

        `freedom` is the share of each cosine's noise that a regression left in its `residual`.
        """
        squares, count = residual**2, np.bincount(self._band, freedom)
        scale = np.ones(len(squares))
        for _ in range(2):
            power = np.bincount(self._band, squares / scale)
            # The slowest bands matter most and hold few cosines. The likeliest spectrum would
            # often have no drift at all, so they lean on the posterior mean over all spectra.
            level = (power / self._spectra).sum(axis=1) / count.sum()
            fit = -(np.log(self._spectra) @ count + count.sum() * np.log(level)) / 2
            smooth = (softmax(self._log_prior + fit) * level) @ self._spectra
            spectrum = ((TRUST * smooth + power) / (TRUST + count))[self._band]
            scale = self._scales(squares / spectrum, freedom)
        return spectrum * scale

    def covariance(self, influence: Array, residual: Array, weight: Array) -> Array:
        """Of some estimates, from the (cosines, estimates) `influence` of each weighted cosine.

        It is widened where the trials that decide them are noisier than most, or further apart.
        """
        even, trials = np.mean(residual**2) * influence.T @ influence, self.at_trials(influence)
        own = trials * self.at_trials(residual[:, None])
        ratios, directions = eigh(own.T @ own, even)
        # How much a step of drift counts, between each recorded trial and the next.
        steps = self.at_trials(influence * weight[:, None]).cumsum(axis=0)
        gaps = np.concatenate([np.append(np.diff(r), np.nan) for r in self._stretches])
        wider = eigh(steps.T * np.nan_to_num(gaps / np.nanmean(gaps)) @ steps, steps.T @ steps)[0]
        return even @ (directions * ratios.clip(min=1)) @ directions.T @ even * max(1, *wider)

    def at_trials(self, cosines: Array) -> Array:
        """(recorded trials, n) from (cosines, n)."""
        parts = np.split(cosines, np.flatnonzero(np.diff(self.stretch)) + 1)
        return np.vstack([idct(np.pad(p, [(1, 0), (0, 0)]), axis=0, norm="ortho") for p in parts])

    def _scales(self, squares: Array, freedom: Array) -> Array:
        """(cosines,) each stretch's mean square, drawn towards the others' if it is short."""
        power, count = (np.bincount(self.stretch, v).clip(min=1e-99) for v in (squares, freedom))
        least = 1e-4 * power.sum() / count.sum()  # a silent stretch would outweigh all others
        own = np.log(np.maximum(power / count, least))
        usual = np.average(own, weights=count)
        return np.exp((count * own + TRUST * usual) / (count + TRUST))[self.stretch]


def _spectra(squared: Array) -> tuple[Array, Array]:
    """(spectra, bands) white noise plus an autoregression plus a random walk, and their log prior.

    Each of the two is absent with probability one half. `squared` is 2 − 2 cos(frequency).
    """
    kept = np.exp(-1 / np.array([1, 3, 10, 30, 100]))[:, None]
    unit = (1 - kept**2) / ((1 - kept) ** 2 + kept * squared)
    regressive = np.vstack([0 * squared, *(size * unit for size in np.logspace(-2, 2, 9))])
    walks = np.append(0, np.logspace(-5, 2, 15))[:, None] / squared
    first, second = (
        np.append(len(part) - 1, np.ones(len(part) - 1)) for part in (regressive, walks)
    )
    spectra = 1 + regressive[:, None] + walks
    return spectra.reshape(-1, len(squared)), np.log(np.outer(first, second)).ravel()
