/* The sampler's inner loops, compiled for several instruction sets and chosen at run time. */
#ifndef IOIHSMM_VECTOR_H
#define IOIHSMM_VECTOR_H

/* Arrays that these loops walk are padded to a multiple of this many floats. */
#define WIDEST 16
/* Stands in for log 0, so that sums and differences stay finite. */
#define LOG_ZERO (-1e30f)
#define MAX_REGRESSORS 64
#define MAX_OPTIONS 12

/* A quadratic c + h . w - w . J w / 2 in `size` weights is stored as c, h and J's lower triangle. */
#define PACKED(size) (1 + (size) + (size) * ((size) + 1) / 2)
#define LOWER(i, j) ((i) * ((i) + 1) / 2 + (j))
#define EITHER(i, j) ((j) < (i) ? LOWER(i, j) : LOWER(j, i))

/* The most geometric stages that a duration may have in `stage_message`. */
#define STAGES 4
/* The rows of its `chain`: a duration's p, log(1 - p), and 1 at its own stage and else 0. */
enum { LEAVE, LOG_STAY, SHAPE, CHAIN_ROWS = SHAPE + STAGES };

/* One part of the trials' likelihood. Its arrays have rows of `stride` trials.
 *
 * With two sides, `options` is 0. `x` has a row for each regressor, times the outcome (-1, +1, or 0
 * if there is none). A trial's likelihood is then logistic(w . x + offset), and one without an
 * outcome gives 1/2 under every state.
 *
 * Otherwise it is the softmax of the options' utilities, at the `chosen` one. `x` has the `shared`
 * features of each option in turn, whose weights come first. Then it has `common` rows, such as
 * the bias's ones, each with a weight for every option. `barred` is LOG_ZERO where an option is not
 * available and else 0, and is part of that option's row of `offset`. A trial without an outcome
 * has one available option. */
typedef struct {
    const float *x;
    float *offset;
    long stride;
    int regressors, options, shared, common;
    const int *chosen;
    const float *barred;
} Logit;

/* Which choice a trial has and, unless `response` has no regressors, whether it has one. The weight
 * of responding is the last. */
typedef struct {
    Logit choice, response;
} Design;

/* Weights that are straight between knots. Interval i holds trials edges[i] to edges[i + 1] - 1, and
 * a trial lies share[trial] of the way from its knot i to i + 1. `values` is (regressors, width). */
typedef struct {
    const int *edges;
    int intervals;
    const float *share;
    const float *values;
    int width;
} Polyline;

/* `ranges` is n pairs of (first trial, one past the last). `width` is the padded label count. */
typedef struct {
    const char *name;

    double (*log_likelihood)(const Design *, const int *ranges, int n, const double *w);

    /* The same, and its second-order expansion around w as a quadratic. */
    double (*expand)(const Design *, const int *ranges, int n, const double *w, double *out);

    /* Sets the design's offsets to w . x. It may spoil up to WIDEST trials past the last. */
    void (*interpolate)(const Design *, const Polyline *);

    /* The log-likelihood under these weights, and in `out` its slope in each of their values. */
    double (*slopes)(const Design *, const Polyline *, float *out);

    /* out (rows, width) is a (rows, stride), up to its column n, times b (n, width). */
    void (*multiply)(int rows, const float *a, int stride, int n, const float *b, int width,
                     float *out);

    double (*evaluate)(int size, const double *quadratic, const double *w);

    /* The log integral of exp(a + b + c). Here and below, factors of 2 pi are left out. */
    double (*integrate)(int size, const double *a, const double *b, const double *c);

    /* Integrates w out of exp(a + b) times a step to the next weights, whose precision is `link`.
     * `out`, if given, is the quadratic in those. Without a link, returns the log integral. `factor`, if
     * given, describes the Gaussian of w given the next weights, and starts with its peak. */
    double (*eliminate)(int size, const double *a, const double *b, const double *link,
                        double *factor, double *out);

    /* The weights of that Gaussian for standard normal noise, or its mean for none; and back. */
    void (*colour)(int size, const double *factor, const double *link, const double *next,
                   const double *noise, double *out);
    void (*whiten)(int size, const double *factor, const double *link, const double *next,
                   const double *w, double *out);

    /* out[t] is the log-likelihood of trial start + t under w, less that under v. */
    void (*log_ratios)(const Design *, int start, int n, const double *w, const double *v,
                       float *out);

    /* out (n, width) is each label's log-likelihood between neighbouring cuts, less the best
     * label's. w is (regressors, width). */
    void (*blocks)(const Design *, const int *cuts, int n, const float *w, int labels, int width,
                   float *out);

    /* out[k] sums, in logs, over every end of a segment of label k that starts at cuts[0]:
     * its blocks, and then log_pmf[length] + after[end - 1], or `censored` at cuts[n]. */
    void (*segment_message)(const int *cuts, int n, const float *blocks, const float *log_pmf,
                            const float *after, const float *censored, int labels, int width,
                            float *scratch, float *out);

    /* The same in constant time, for negative binomials of shape r <= STAGES, each a chain of r
     * geometric stages. It must be called for the cuts in turn, from the last, where `after` is
     * NULL. `carried` (STAGES + 1, width) holds the sum for each shape, and their log scale. */
    void (*stage_message)(int length, const float *block, const float *chain, const float *after,
                          int labels, int width, float *carried, float *out);

    /* out[j] = offset + log sum_k into[k, j] exp(message[k]), where into[j, j] is 0. */
    void (*transition_message)(const float *into, const float *message, float offset, int labels,
                               int width, float *out);

    /* out[i] = prior[i] + constant + count * base[i] + total * slope[i]. */
    void (*affine)(const double *prior, const double *base, const double *slope, double constant,
                   double count, double total, int n, float *out);

    void (*add)(const float *row, int n, float *out);

    /* Replaces scores by exp(score - largest), and returns the log of the sum of exp(score). */
    double (*exponentiate)(float *scores, int n);
} Vector;

/* The instruction sets that this processor has, best first; NULL past the last. */
const Vector *ioihsmm_vector(int rank);

#endif
