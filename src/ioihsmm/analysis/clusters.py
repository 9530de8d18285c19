"""Whether points fall into clusters, by the gaps between them.

Any method divides a continuum if it is asked to, and does so alike in every resample. So the
points are cut into too many pieces, and pieces are joined until a gap parts each pair.
"""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, ward
from scipy.spatial.distance import pdist
from scipy.special import bdtr

PIECES = 12
"""At the start, so there are never more clusters."""
CORES = np.array([0.03, 0.05, 0.075, 0.1, 0.15, 0.2])
"""Half the widths that a cluster's core may have, as shares of the way to another's."""
SHOULDER = 0.05
"""That much of the way, beside each core, belongs to neither core nor gap."""
SPARSE = 0.25
"""A gap is at most this dense, against the thinner of the two cores."""
FLUKE = 0.02
"""And points that are spread evenly leave it as empty at most this often."""
LEAST_DISTANCE = 0.05
RESAMPLES = 50

Points = NDArray[np.float64]
Labels = NDArray[np.int64]


def clusters(points: Points, owners: Labels, count: int | None = None) -> Labels:
    """(points,) from 0; all 0 if there is no gap. Given a `count`, there are so many.

    `owners` (points,) are the animals. The points of one animal make no cluster.
    """
    if len(points) < 2:
        return np.zeros(len(points), np.int64)
    cut = fcluster(ward(points), PIECES, "maxclust")
    pieces = [np.flatnonzero(cut == label) for label in np.unique(cut)]
    while len(pieces) > (count or 1):
        distances = pdist([points[piece].mean(0) for piece in pieces])
        pairs = sorted(zip(distances, combinations(range(len(pieces)), 2), strict=True))
        joinable = (
            (a, b)
            for distance, (a, b) in pairs
            if distance < LEAST_DISTANCE or not _parted(points, owners, pieces[a], pieces[b])
        )
        if not (pair := next(joinable, pairs[0][1] if count else None)):
            break
        pieces[pair[0]] = np.append(pieces[pair[0]], pieces.pop(pair[1]))
    labels = np.empty(len(points), np.int64)
    for label, members in enumerate(pieces):
        labels[members] = label
    return labels


def stability(
    points: Points, owners: Labels, labels: Labels, rng: np.random.Generator
) -> NDArray[np.float64]:
    """(clusters,) the mean overlap (Jaccard's) with its best match, when owners are resampled."""
    count, everyone, overlaps = labels.max() + 1, np.unique(owners), []
    for _ in range(RESAMPLES):
        drawn = [np.flatnonzero(owners == owner) for owner in rng.choice(everyone, len(everyone))]
        rows = np.concatenate(drawn)
        again = clusters(points[rows], owners[rows], count)
        shared = np.zeros((count, again.max() + 1))
        np.add.at(shared, (labels[rows], again), 1)
        overlaps.append((shared / (shared.sum(1)[:, None] + shared.sum(0) - shared)).max(1))
    return np.mean(overlaps, axis=0)


def _parted(points: Points, owners: Labels, one: Labels, other: Labels) -> bool:
    """Whether the line between the two pieces' centres has a gap, and a core at each end."""
    if min(len(one), len(other)) < 3:
        return False
    rows, start = np.append(one, other), points[one].mean(0)
    along = (points[rows] - start) @ (points[other].mean(0) - start)
    low, high = (np.sort(part)[len(part) // 2] for part in np.split(along, [len(one)]))
    if high <= low:
        return False
    along, nearest = (along - low) / (high - low), np.full((2, owners.max() + 1), np.inf)
    for end in (0, 1):
        np.minimum.at(nearest[end], owners[rows], abs(along - end))
    # Each core is centred on one of its points, which is there in any case.
    core = ((nearest[..., None] <= CORES).sum(1).min(0) - 1).clip(0)
    width = 1 - 2 * (CORES + SHOULDER)
    between = (abs(along - 0.5)[:, None] < width / 2).sum(0)
    sparse = between / width <= SPARSE * core / (2 * CORES)
    return bool(
        (sparse & (bdtr(between, between + core, width / (width + 2 * CORES)) <= FLUKE)).any()
    )
