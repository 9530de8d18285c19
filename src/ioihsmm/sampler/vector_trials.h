/* The loops over trials that vector.h describes. Each adds up the parts of a `Design`. */
#define RUN 64
/* Keeps single-precision sums over collinear regressors positive definite. */
#define RIDGE 1e-5

#include "vector_options.h"
#include "vector_sides.h"

/* Calls the loop of this name for the design's kind of choice. Four shared features are usual. */
#define OF_CHOICE(loop, ...)                                                                      \
    (!design->choice.options      ? BY_SIZE(design->choice.regressors, NAME(side_##loop), __VA_ARGS__) \
     : design->choice.shared == 4 ? NAME(option_##loop)(4, __VA_ARGS__)                           \
                                  : NAME(option_##loop)(design->choice.shared, __VA_ARGS__))

static TARGET double NAME(log_likelihood)(const Design *design, const int *ranges, int n,
                                          const double *w) {
    const double total = OF_CHOICE(sums, 0, &design->choice, ranges, n, w, NULL, NULL);
    if (!design->response.regressors) return total;
    w += design->choice.regressors;
    return total + NAME(side_sums)(1, 0, &design->response, ranges, n, w, NULL, NULL);
}

/* Makes a quadratic of the value at `w`, and of the gradient and curvature in their places in q. */
INLINE void NAME(recentre)(const int size, double value, const double *w, double *q) {
    double *J = q + 1 + size;
    for (int d = 0; d < size; d++) J[LOWER(d, d)] *= 1 + RIDGE;
    for (int d = 0; d < size; d++) {
        double curved = 0;
        for (int c = 0; c < size; c++) curved += J[EITHER(d, c)] * w[c];
        value -= w[d] * (q[1 + d] + curved / 2);
        q[1 + d] += curved;
    }
    q[0] = value;
}

static TARGET double NAME(expand)(const Design *design, const int *ranges, int n, const double *w,
                                  double *out) {
    const int last = design->choice.regressors, size = last + design->response.regressors;
    double *gradient = out + 1, *J = gradient + size;
    double total = OF_CHOICE(sums, 2, &design->choice, ranges, n, w, gradient, J);
    if (size > last) {
        for (int d = 0; d < last; d++) J[LOWER(last, d)] = 0;
        total += NAME(side_sums)(1, 2, &design->response, ranges, n, w + last, gradient + last,
                                 J + LOWER(last, last));
    }
    BY_SIZE(size, NAME(recentre), total, w, out);
    return total;
}

static TARGET void NAME(log_ratios)(const Design *design, int start, int n, const double *w,
                                    const double *v, float *out) {
    const int last = design->choice.regressors;
    for (int t = 0; t < n; t += LANES) AT(out + t) = ALL(0);
    if (design->choice.options) NAME(option_ratios)(&design->choice, start, n, w, v, out);
    else NAME(side_ratios)(&design->choice, start, n, w, v, out);
    if (design->response.regressors)
        NAME(side_ratios)(&design->response, start, n, w + last, v + last, out);
}

static TARGET void NAME(blocks)(const Design *design, const int *cuts, int n, const float *w,
                                int labels, int width, float *out) {
    const float *last = w + design->choice.regressors * width;
    for (int i = 0; i < n; i++, out += width) {
        floats best = ALL(LOG_ZERO);
        for (int k = 0; k < labels; k += LANES) {
            floats total = OF_CHOICE(block, &design->choice, cuts[i], cuts[i + 1], w + k, width);
            if (design->response.regressors)
                total += NAME(side_block)(1, &design->response, cuts[i], cuts[i + 1], last + k, width);
            AT(out + k) = total;
            best = NAME(max)(best, NAME(choose)(NAME(first)(labels - k), total, best));
        }
        const float level = NAME(largest)(best);
        for (int k = 0; k < labels; k += LANES) AT(out + k) -= level;
    }
}

static TARGET void NAME(interpolate)(const Design *design, const Polyline *line) {
    const int last = design->choice.regressors * line->width;
    OF_CHOICE(interpolate, &design->choice, line, line->values);
    if (design->response.regressors)
        NAME(side_interpolate)(1, &design->response, line, line->values + last);
}

static TARGET double NAME(slopes)(const Design *design, const Polyline *line, float *out) {
    const int last = design->choice.regressors * line->width;
    const double total = OF_CHOICE(slopes, &design->choice, line, line->values, out);
    if (!design->response.regressors) return total;
    return total + NAME(side_slopes)(1, &design->response, line, line->values + last, out + last);
}

INLINE void NAME(multiply_sized)(const int rows, const float *a, int stride, int n, const float *b,
                                 int width, float *out) {
    for (int k = 0; k < width; k += LANES) {
        floats total[rows];
        for (int d = 0; d < rows; d++) total[d] = ALL(0);
        for (int j = 0; j < n; j++)
            for (int d = 0; d < rows; d++) total[d] += AT(b + j * width + k) * a[d * stride + j];
        for (int d = 0; d < rows; d++) AT(out + d * width + k) = total[d];
    }
}

static TARGET void NAME(multiply)(int rows, const float *a, int stride, int n, const float *b,
                                  int width, float *out) {
    for (; rows > 6; rows -= 4, a += 4 * stride, out += 4 * width)
        NAME(multiply_sized)(4, a, stride, n, b, width, out);
    BY_SIZE(rows, NAME(multiply_sized), a, stride, n, b, width, out);
}
