cdef extern from "vector.h" nogil:
    enum: WIDEST, MAX_REGRESSORS, MAX_OPTIONS, STAGES, LEAVE, LOG_STAY, SHAPE, CHAIN_ROWS
    int PACKED(int size)
    int LOWER(int i, int j)
    const float LOG_ZERO

    ctypedef struct Logit:
        const float *x
        float *offset
        long stride
        int regressors, options, shared, common
        const int *chosen
        const float *barred

    ctypedef struct Design:
        Logit choice, response

    ctypedef struct Polyline:
        const int *edges
        int intervals
        const float *share
        const float *values
        int width

    ctypedef struct Vector:
        const char *name
        double log_likelihood(const Design *, const int *, int, const double *) nogil
        double expand(const Design *, const int *, int, const double *, double *) nogil
        void interpolate(const Design *, const Polyline *) nogil
        double slopes(const Design *, const Polyline *, float *) nogil
        void multiply(int, const float *, int, int, const float *, int, float *) nogil
        double evaluate(int, const double *, const double *) nogil
        double integrate(int, const double *, const double *, const double *) nogil
        double eliminate(
            int, const double *, const double *, const double *, double *, double *) nogil
        void colour(
            int, const double *, const double *, const double *, const double *, double *) nogil
        void whiten(
            int, const double *, const double *, const double *, const double *, double *) nogil
        void log_ratios(const Design *, int, int, const double *, const double *, float *) nogil
        void blocks(const Design *, const int *, int, const float *, int, int, float *) nogil
        void segment_message(
            const int *, int, const float *, const float *, const float *, const float *, int,
            int, float *, float *) nogil
        void stage_message(
            int, const float *, const float *, const float *, int, int, float *, float *) nogil
        void transition_message(const float *, const float *, float, int, int, float *) nogil
        void affine(
            const double *, const double *, const double *, double, double, double, int,
            float *) nogil
        void add(const float *, int, float *) nogil
        double exponentiate(float *, int) nogil

    const Vector *ioihsmm_vector(int rank)
