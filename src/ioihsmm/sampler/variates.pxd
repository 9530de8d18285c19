"""Random variates from the chain's NumPy bit generator."""

from libc.math cimport log


cdef extern from "numpy/random/distributions.h" nogil:
    ctypedef struct bitgen_t:
        void *state
        double next_double(void *) nogil

    double normal "random_standard_normal"(bitgen_t *)
    double exponential "random_standard_exponential"(bitgen_t *)
    double random_standard_gamma(bitgen_t *, double)


cdef inline double uniform(bitgen_t *rng) noexcept nogil:
    return rng.next_double(rng.state)


cdef inline int below(bitgen_t *rng, int n) noexcept nogil:
    """Uniform on 0 … n − 1."""
    return <int>(uniform(rng) * n)


cdef inline int other_than(bitgen_t *rng, int n, int excluded) noexcept nogil:
    cdef int value = below(rng, n - 1)
    return value + (value >= excluded)


cdef inline bint accept(bitgen_t *rng, double log_ratio) noexcept nogil:
    """The Metropolis test. It refuses NaN."""
    return log_ratio >= 0 or -exponential(rng) < log_ratio


cdef inline double log_gamma(bitgen_t *rng, double shape) noexcept nogil:
    """The log of a gamma variate, which itself would round to 0 at a tiny shape."""
    if shape >= 1:
        return log(random_standard_gamma(rng, shape))
    cdef double larger = random_standard_gamma(rng, shape + 1)
    return log(larger) - exponential(rng) / shape


cdef inline int categorical(bitgen_t *rng, const float *mass, int n) noexcept nogil:
    """An index, with probability proportional to its mass."""
    cdef double left = 0
    cdef int i
    for i in range(n):
        left += mass[i]
    left *= uniform(rng)
    while n > 1 and mass[n - 1] == 0:
        n -= 1
    for i in range(n - 1):
        left -= mass[i]
        if left < 0:
            return i
    return n - 1
