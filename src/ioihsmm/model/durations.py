"""The prior on durations, as a grid of negative-binomial distributions."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from ..settings.model import DurationSettings

N_SHAPES = 12
N_MEANS = 160
LARGEST_MEAN = 8000.0
N_LOG_UNIFORM = 40  # small shapes pin a mean down less, so fewer points serve


@dataclass(frozen=True, eq=False)
class DurationGrid:
    """Points (r, μ), at each of which `duration − 1 ~ nbinom(r, r / (r + μ))`.

    Attributes:
        shapes: (shapes,) the values of r.
        means: (means,) the values of μ. Point `i` has `shapes[i // means]`, `means[i % means]`.
        log_prior: (points,) the prior mass of each point's cell.
    """

    shapes: NDArray[np.float64]
    means: NDArray[np.float64]
    log_prior: NDArray[np.float64]

    @property
    def shape(self) -> NDArray[np.float64]:
        """(points,) r."""
        return np.repeat(self.shapes, len(self.means))

    @property
    def mean(self) -> NDArray[np.float64]:
        """(points,) μ, the mean duration less one."""
        return np.tile(self.means, len(self.shapes))

    @property
    def success(self) -> NDArray[np.float64]:
        """(points,) the negative binomial's probability."""
        return self.shape / (self.shape + self.mean)

    def log_coefficients(self, longest: int) -> NDArray[np.float64]:
        """(longest + 1, shapes) the log binomial coefficient in the pmf, by duration from 0."""
        k = np.arange(-1.0, longest)[:, None].clip(0)
        r = self.shapes
        return special.gammaln(k + r) - special.gammaln(r) - special.gammaln(k + 1)

    def log_survival(self, longest: int, width: int | None = None) -> NDArray[np.float32]:
        """(longest + 1, points) log P(duration ≥ d), by d from 0; rows padded to `width`."""
        r, p = self.shape, self.success
        base, slope = r * np.log(p), np.log1p(-p)
        coefficients = self.log_coefficients(longest + 1)

        def log_pmf(d: int) -> NDArray[np.float64]:
            return np.repeat(coefficients[d], len(self.means)) + base + (d - 1) * slope

        # Where the tail underflows it is pmf × 2F1(r + k, 1; k + 1; 1 − p), a quick series there.
        tail = special.betainc(longest, r, 1 - p)
        far = tail < 1e-280
        running = np.log(np.where(far, 1.0, tail))
        term, total = np.ones(far.sum()), np.ones(far.sum())
        k = longest
        while term.size and term.max() > 1e-17:
            term *= (1 - p[far]) * (r[far] + k) / (k + 1)
            total += term
            k += 1
        running[far] = log_pmf(longest + 1)[far] + np.log(total)

        table = np.zeros((longest + 1, width or len(r)), np.float32)
        for d in range(longest, 1, -1):
            running = np.logaddexp(running, log_pmf(d))
            table[d, : len(r)] = running
        return table

    def draw_points(self, size: int, rng: np.random.Generator) -> NDArray[np.int32]:
        """(size,) grid points from the prior."""
        return rng.choice(len(self.log_prior), size, p=np.exp(self.log_prior)).astype(np.int32)

    def draw_durations(self, points: ArrayLike, rng: np.random.Generator) -> NDArray[np.int64]:
        """A duration in trials for each of `points`."""
        row, column = np.divmod(points, len(self.means))
        r = self.shapes[row]
        return 1 + np.asarray(rng.negative_binomial(r, r / (r + self.means[column])))


@lru_cache(maxsize=8)
def duration_grid(settings: DurationSettings) -> DurationGrid:
    """The gridded prior. Each point carries its cell's mass."""
    shapes, shape_mass = _shapes(settings)
    means, mean_mass = _means(settings, shapes)
    return DurationGrid(shapes, means, np.log(shape_mass[:, None] * mean_mass).ravel())


def _shapes(settings: DurationSettings) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The values of r and their prior: uniform on those listed, or on a range of integers."""
    listed = (1,) if settings.family == "geometric" else settings.shapes
    if listed:
        shapes = np.unique(listed).astype(float)
        return shapes, np.full(len(shapes), 1 / len(shapes))
    low, high = settings.min_shape, settings.max_shape
    shapes = np.unique(np.geomspace(low, high, N_SHAPES).round())
    cell = np.searchsorted(_edges(shapes), np.arange(low, high + 1))
    return shapes, np.bincount(cell) / (high - low + 1)


def _means(
    settings: DurationSettings, shapes: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The values of μ, and (shapes, means) their prior given r.

    With a largest mean it is log-uniform. Otherwise it is the paper's, P(μ ≤ x) = x / (x + r),
    conditioned on lying above the floor, and the end cells carry the tails.
    """
    if settings.max_mean is not None:
        means = np.geomspace(max(settings.min_mean, 2), settings.max_mean, N_LOG_UNIFORM) - 1
        return means, np.full((len(shapes), len(means)), 1 / len(means))
    floor = max(settings.min_mean - 1, 0.0)
    means = np.geomspace(1, LARGEST_MEAN, N_MEANS)
    means = means[means >= floor]
    edges = np.concatenate([[floor], _edges(means), [np.inf]])
    above = shapes[:, None] / (edges + shapes[:, None])
    return means, -np.diff(above) / above[:, :1]


def _edges(points: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.sqrt(points[:-1] * points[1:])
