"""Where a joint move's search begins: which label opens a segment, and for about how long.

A split has to guess. A merge reads it off the present sequence, or its search would rarely find
that sequence again, and the ratio of the two densities enters the acceptance.
"""

from libc.math cimport INFINITY, M_PI, exp, log, pow, sqrt

from .variates cimport below, normal, uniform

# A guess's place in `_range` is uniform to this power, which favours long durations.
cdef double POWER = 0.7
# Share of merges that guess too, which bounds `log_read_over_guess` from below.
cdef double BLIND = 0.1


cdef (double, double) _range(Allocation allocation) noexcept nogil:
    """The log of the shortest duration that is guessed, and of the longest over the shortest."""
    cdef int i, longest = 0
    for i in range(allocation.first, allocation.stop):
        if allocation.shares(i):
            longest = max(longest, allocation.merged.length(i))
    cdef double shortest = min(max(allocation.inputs.dwell_means[0], 5), longest / 4.0)
    return log(shortest), log(longest / shortest)


cdef Clock _observed(Allocation allocation, Segments split) noexcept nogil:
    """The label that opens more of the divided segments, and its mean log duration in them."""
    cdef int i, j, side
    cdef double[2] count = [0, 0], total = [0, 0]
    for i in range(allocation.first, allocation.stop):
        if allocation.shares(i):
            j = split.containing(allocation.merged.start[i])
            if split.start[j + 1] < allocation.merged.start[i + 1]:
                side = split.label[j] == allocation.labels[1]
                count[side] += 1
                total[side] += log(split.length(j))
    side = count[1] > count[0]
    return Clock(total[side] / count[side], side)


cdef inline double _spread(Clock clock) noexcept nogil:
    return 0.1 + 0.5 * exp(-clock.log_duration / 2)


cdef Clock guess_clock(Allocation allocation) noexcept nogil:
    """From the merged sequence alone."""
    cdef double low, width
    low, width = _range(allocation)
    cdef double place = pow(uniform(allocation.state.rng), POWER)
    return Clock(low + width * place, below(allocation.state.rng, 2))


cdef Clock read_clock(Allocation allocation, Segments split) noexcept nogil:
    """Near that of `split`, which must divide some segment."""
    if uniform(allocation.state.rng) < BLIND:
        return guess_clock(allocation)
    cdef Clock clock = _observed(allocation, split)
    clock.log_duration += _spread(clock) * normal(allocation.state.rng)
    return clock


cdef double log_read_over_guess(Allocation allocation, Segments split, Clock clock) noexcept nogil:
    """log of the clock's density under `read_clock` ÷ that under `guess_clock`."""
    cdef double low, width
    low, width = _range(allocation)
    cdef double place = (clock.log_duration - low) / width
    if not 0 < place < 1:
        return INFINITY
    cdef double guessed = pow(place, 1 / POWER - 1) / (2 * POWER * width)
    cdef Clock seen = _observed(allocation, split)
    cdef double z = (clock.log_duration - seen.log_duration) / _spread(seen)
    cdef double read = (clock.side == seen.side) * exp(-z * z / 2) / sqrt(2 * M_PI) / _spread(seen)
    return log(BLIND + (1 - BLIND) * read / guessed)
