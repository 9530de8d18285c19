"""The search for a good split, from a `Clock`, that shapes a joint move's proposal.

It sees the merged sequence, the clock and the candidate cuts alone, so it runs alike in both
directions of a move, and its own probability cancels (Jain and Neal 2004).
"""

from libc.math cimport exp, sqrt

from .state cimport LAUNCH
from .variates cimport below, normal, uniform

cdef int ROUNDS = 3
# The gain in the weights' evidence, in nats, that a split needs at first, and more in each round.
cdef double FIRST_HURDLE = -7, RISE = 2


cdef bint launch(
    Allocation allocation, Clock clock, Segments present, Segments trial
) noexcept nogil:
    """Fit `allocation`, with `trial` as scratch. Gives up on a split that explains too little."""
    cdef int i, side
    cdef double baseline = 0
    for side in range(1, -1, -1):
        allocation.path.gather(allocation.merged, allocation.labels[side])
        baseline += allocation.path.integrate()

    _cut_by_clock(allocation, clock, trial)
    for i in range(ROUNDS):
        if i:
            allocation.draw(trial)
        if not allocation.fit_weights(trial) - baseline > FIRST_HURDLE + i * RISE:
            return allocation.state.count(LAUNCH, False)
        if i == 0 and not allocation.draw_cuts(present):
            return False
        allocation.fit_dynamics(trial)
    return allocation.state.count(LAUNCH, True)


cdef void _cut_by_clock(Allocation allocation, Clock clock, Segments out) noexcept nogil:
    """Cut every segment near the clock's time or, in half the searches, those of one role."""
    cdef int i, cut, side = clock.side, role = 0, seen = 0
    cdef bint every = below(allocation.state.rng, 2)
    cdef double duration = exp(clock.log_duration)
    cdef double spread = 0.2 * uniform(allocation.state.rng) + 0.5 / sqrt(duration)
    for i in range(allocation.first, allocation.stop):
        if allocation.shares(i):
            seen += 1
            if below(allocation.state.rng, seen) == 0:
                role = allocation.merged.neighbour(i, False)
    out.clear()
    for i in range(allocation.merged.n):
        if not (allocation.shares(i) and (every or allocation.merged.neighbour(i, False) == role)):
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
