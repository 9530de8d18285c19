cdef extern from "vector.h" nogil:
    enum: WIDEST
    const float LOG_ZERO

    ctypedef struct Design:
        const float *x
        long stride
        int regressors

    ctypedef struct Vector:
        const char *name
        double log_likelihood(const Design *, const int *, int, const double *) nogil
        double derivatives(
            const Design *, const int *, int, const double *, double *, double *) nogil
        void log_ratios(const Design *, int, int, const double *, const double *, float *) nogil
        void blocks(const Design *, const int *, int, const float *, int, int, float *) nogil
        void segment_message(
            const int *, int, const float *, const float *, const float *, const float *, int,
            int, float *, float *) nogil
        void transition_message(const float *, const float *, float, int, int, float *) nogil
        void affine(
            const double *, const double *, const double *, double, double, double, int,
            float *) nogil
        void add(const float *, int, float *) nogil
        double exponentiate(float *, int) nogil

    const Vector *ioihsmm_vector(int rank)
