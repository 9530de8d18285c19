/* Sums of quadratics in a few weights, as vector.h describes them. A call to LAPACK would cost more
 * than they do, and with `size` constant the compiler unrolls them into registers. */

/* Most of the time goes here where sessions are short, so these sums also have the usual sizes of
 * three to six options, and of two sides with omissions. */
#define BY_MORE_SIZES(size, call, ...)                                                            \
    (size < 7     ? BY_SIZE(size, call, __VA_ARGS__)                                              \
     : size == 7  ? call(7, __VA_ARGS__)                                                          \
     : size == 8  ? call(8, __VA_ARGS__)                                                          \
     : size == 9  ? call(9, __VA_ARGS__)                                                          \
     : size == 10 ? call(10, __VA_ARGS__)                                                         \
                  : call(size, __VA_ARGS__))

/* Completes the square of q in place: J = L D L' becomes L with 1 / D on its diagonal, h becomes
 * y = inverse(L) h, and c becomes the largest value. */
INLINE void NAME(complete)(const int size, double *q) {
    double *y = q + 1, *J = q + 1 + size, row[MAX_REGRESSORS];
    UNROLLED for (int i = 0; i < size; i++) {
        UNROLLED for (int j = 0; j < i; j++) {
            row[j] = J[LOWER(i, j)];
            UNROLLED for (int k = 0; k < j; k++) row[j] -= row[k] * J[LOWER(j, k)];
            J[LOWER(i, j)] = row[j] * J[LOWER(j, j)];
            J[LOWER(i, i)] -= row[j] * J[LOWER(i, j)];
            y[i] -= J[LOWER(i, j)] * y[j];
        }
        J[LOWER(i, i)] = 1 / J[LOWER(i, i)];
        q[0] += 0.5 * y[i] * y[i] * J[LOWER(i, i)];
    }
}

/* The log integral of a completed quadratic, times the square root of the product of `link`. */
INLINE double NAME(mass)(const int size, const double *factor, const double *link) {
    double total = 0, product = 1;
    UNROLLED for (int i = 0; i < size; i++) {
        product *= factor[1 + size + LOWER(i, i)] * (link ? link[i] : 1);
        if (i % 8 == 7) total += log(product), product = 1;
    }
    return factor[0] + 0.5 * (total + log(product));
}

INLINE double NAME(integrate_sized)(const int size, const double *a, const double *b,
                                    const double *c) {
    double q[PACKED(MAX_REGRESSORS)];
    q[0] = a[0] + b[0] + c[0];
    for (int i = 1; i < PACKED(size); i++) q[i] = a[i] + b[i] + c[i];
    NAME(complete)(size, q);
    return NAME(mass)(size, q, NULL);
}

static TARGET double NAME(integrate)(int size, const double *a, const double *b, const double *c) {
    return BY_MORE_SIZES(size, NAME(integrate_sized), a, b, c);
}

INLINE double NAME(eliminate_sized)(const int size, const double *a, const double *b,
                                    const double *link, double *factor, double *out) {
    double q[PACKED(MAX_REGRESSORS)], U[PACKED(MAX_REGRESSORS)];
    double *y = q + 1, *L = q + 1 + size;
    q[0] = a[0] + b[0];
    for (int i = 1; i < PACKED(size); i++) q[i] = a[i] + b[i];
    UNROLLED for (int i = 0; i < size; i++) L[LOWER(i, i)] += link ? link[i] : 0;
    NAME(complete)(size, q);
    for (int i = 0; factor && i < PACKED(size); i++) factor[i] = q[i];
    if (!link) return NAME(mass)(size, q, NULL);
    if (!out) return 0;

    /* With U = inverse(L) diag(link), the next weights get h = U' y / D, J = link - U' U / D. */
    UNROLLED for (int i = 0; i < size; i++) {
        U[LOWER(i, i)] = link[i];
        UNROLLED for (int j = 0; j < i; j++) {
            U[LOWER(i, j)] = 0;
            UNROLLED for (int k = j; k < i; k++) U[LOWER(i, j)] -= L[LOWER(i, k)] * U[LOWER(k, j)];
        }
    }
    UNROLLED for (int i = 0; i < size; i++) {
        double pull = 0;
        UNROLLED for (int k = i; k < size; k++) pull += U[LOWER(k, i)] * L[LOWER(k, k)] * y[k];
        out[1 + i] = pull;
        UNROLLED for (int j = 0; j <= i; j++) {
            double precision = i == j ? link[i] : 0;
            UNROLLED for (int k = i; k < size; k++)
                precision -= U[LOWER(k, i)] * L[LOWER(k, k)] * U[LOWER(k, j)];
            out[1 + size + LOWER(i, j)] = precision;
        }
    }
    return out[0] = NAME(mass)(size, q, link);
}

static TARGET double NAME(eliminate)(int size, const double *a, const double *b, const double *link,
                                     double *factor, double *out) {
    return BY_MORE_SIZES(size, NAME(eliminate_sized), a, b, link, factor, out);
}

INLINE void NAME(colour_sized)(const int size, const double *factor, const double *link,
                               const double *next, const double *noise, double *out) {
    const double *y = factor + 1, *L = factor + 1 + size;
    double pull[MAX_REGRESSORS], w[MAX_REGRESSORS];
    UNROLLED for (int i = 0; i < size; i++) {
        pull[i] = link ? link[i] * next[i] : 0;
        UNROLLED for (int j = 0; j < i; j++) pull[i] -= L[LOWER(i, j)] * pull[j];
        w[i] = (y[i] + pull[i]) * L[LOWER(i, i)] + (noise ? noise[i] * sqrt(L[LOWER(i, i)]) : 0);
    }
    UNROLLED for (int i = size - 1; i >= 0; i--) {
        UNROLLED for (int j = i + 1; j < size; j++) w[i] -= L[LOWER(j, i)] * w[j];
        out[i] = w[i];
    }
}

static TARGET void NAME(colour)(int size, const double *factor, const double *link,
                                const double *next, const double *noise, double *out) {
    BY_MORE_SIZES(size, NAME(colour_sized), factor, link, next, noise, out);
}

static TARGET void NAME(whiten)(int size, const double *factor, const double *link,
                                const double *next, const double *w, double *out) {
    const double *L = factor + 1 + size;
    double centre[MAX_REGRESSORS];
    NAME(colour)(size, factor, link, next, NULL, centre);
    for (int i = 0; i < size; i++) {
        double total = w[i] - centre[i];
        for (int j = i + 1; j < size; j++) total += L[LOWER(j, i)] * (w[j] - centre[j]);
        out[i] = total / sqrt(L[LOWER(i, i)]);
    }
}

INLINE double NAME(evaluate_sized)(const int size, const double *q, const double *w) {
    const double *J = q + 1 + size;
    double total = q[0];
    UNROLLED for (int i = 0; i < size; i++) {
        double slope = q[1 + i] - 0.5 * J[LOWER(i, i)] * w[i];
        UNROLLED for (int j = 0; j < i; j++) slope -= J[LOWER(i, j)] * w[j];
        total += slope * w[i];
    }
    return total;
}

static TARGET double NAME(evaluate)(int size, const double *q, const double *w) {
    return BY_SIZE(size, NAME(evaluate_sized), q, w);
}
