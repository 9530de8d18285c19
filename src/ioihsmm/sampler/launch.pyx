"""The search for a good split, from a random guess, that shapes a joint move's proposal.

It sees the merged sequence and the candidate cuts alone, so it runs alike in both directions of a
move, and its own probability cancels (Jain and Neal 2004).
"""

from libc.math cimport exp, pow, sqrt

from .state cimport LAUNCH
from .variates cimport below, normal, uniform

cdef int ROUNDS = 4
# The gain in the weights' evidence, in nats, that a split needs at first, and more in each round.
cdef double FIRST_HURDLE = -7, RISE = 2


cdef bint launch(Allocation allocation, Segments present, Segments trial) noexcept nogil:
    """Fit `allocation`, with `trial` as scratch. Gives up on a split that explains too little."""
    cdef int i, side, longest = 0
    cdef double baseline = 0
    for i in range(allocation.first, allocation.stop):
        if allocation.merged.label[i] == allocation.labels[0]:
            longest = max(longest, allocation.merged.length(i))
    for side in range(1, -1, -1):
        allocation.path.gather(allocation.merged, allocation.labels[side])
        baseline += allocation.path.integrate()

    cdef double shortest = min(max(allocation.problem.dwell_means[0], 5), longest / 4.0)
    cdef double quantile = pow(uniform(allocation.state.rng), 0.7)
    _guess_clock(allocation, trial, shortest * pow(longest / shortest, quantile))

    for i in range(ROUNDS):
        if i:
            allocation.draw(trial)
        if not allocation.fit_weights(trial) - baseline > FIRST_HURDLE + i * RISE:
            return allocation.state.count(LAUNCH, False)
        if i == 0 and not allocation.draw_cuts(present):
            return False
        allocation.fit_dynamics(trial)
    return allocation.state.count(LAUNCH, True)


cdef void _guess_clock(Allocation allocation, Segments out, double duration) noexcept nogil:
    """Cut every segment about `duration` trials in, and give one side to the second label."""
    cdef int i, cut, side = below(allocation.state.rng, 2)
    cdef double spread = 0.2 * uniform(allocation.state.rng) + 0.5 / sqrt(duration)
    out.clear()
    for i in range(allocation.merged.n):
        if not allocation.shares(i):
            out.extend(allocation.merged, i, i + 1)
            continue
        cut = allocation.merged.start[i] + 1
        cut += <int>(duration * exp(spread * normal(allocation.state.rng)))
        if cut < allocation.merged.start[i + 1]:
            out.append(cut, allocation.labels[side], allocation.merged.session[i])
        out.append(
            allocation.merged.start[i + 1],
            allocation.labels[1 - side if cut < allocation.merged.start[i + 1] else side],
            allocation.merged.session[i],
        )
