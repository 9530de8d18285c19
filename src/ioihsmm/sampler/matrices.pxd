"""Small dense symmetric matrices, row-major. A call to LAPACK would cost more than they do."""

from libc.math cimport sqrt

cdef enum:
    MAX_REGRESSORS = 64


cdef inline double dot(const double *a, const double *b, int n) noexcept nogil:
    cdef double total = 0
    cdef int i
    for i in range(n):
        total += a[i] * b[i]
    return total


cdef inline double _invert(double *a, int n) noexcept nogil:
    cdef double determinant = 1, scale, factor
    cdef double row[MAX_REGRESSORS]
    cdef int i, j, k
    for k in range(n):
        determinant *= a[k * n + k]
        scale = 1 / a[k * n + k]
        for j in range(n):
            row[j] = scale if j == k else a[k * n + j] * scale
        for i in range(n):
            factor = a[i * n + k]
            for j in range(n):
                if i == k:
                    a[i * n + j] = row[j]
                else:
                    a[i * n + j] = (0 if j == k else a[i * n + j]) - factor * row[j]
    return determinant


cdef inline double invert(double *a, int n) noexcept nogil:
    """Invert a positive definite matrix in place, and return its determinant."""
    if n == 4:  # the compiler unrolls a constant size
        return _invert(a, 4)
    return _invert(a, n)


cdef inline void cholesky(const double *a, double *lower, int n) noexcept nogil:
    cdef int i, j
    cdef double rest
    for i in range(n):
        for j in range(i + 1):
            rest = a[i * n + j] - dot(lower + i * n, lower + j * n, j)
            lower[i * n + j] = sqrt(rest) if i == j else rest / lower[j * n + j]
