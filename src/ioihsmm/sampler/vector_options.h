/* The loops over a `Logit` of several options. They mirror those in vector_sides.h.
 *
 * log P(choice) = (its utility - the top one) - log(sum of exp(utility - the top one)). That sum is
 * at most MAX_OPTIONS, so RUN / 2 of them are multiplied before one logarithm is taken. */

#define FEATURE(k, f) (logit->x + ((k) * shared + (f)) * logit->stride)
#define COMMON(c) (logit->x + (logit->options * shared + (c)) * logit->stride)
#define OWN(c, k) (shared + (c) * logit->options + (k))

/* u[k] on the trials from t on, as `base` plus their features times weights that differ by lane. */
INLINE void NAME(utilities)(const int shared, const Logit *logit, const float *base, int t,
                            const floats *w, floats *u) {
    for (int k = 0; k < logit->options; k++) {
        floats sum = AT(base + k * logit->stride + t);
        for (int f = 0; f < shared; f++) sum += AT(FEATURE(k, f) + t) * w[f];
        for (int c = 0; c < logit->common; c++) sum += AT(COMMON(c) + t) * w[OWN(c, k)];
        u[k] = sum;
    }
}

/* Turns each u[k] into exp(u[k] - the top one), and returns their sum. */
INLINE floats NAME(soften)(int options, floats *u, ints chosen, floats *lag) {
    floats top = u[0], own = u[0], sum = ALL(0);
    for (int k = 1; k < options; k++) {
        top = NAME(max)(top, u[k]);
        own = NAME(choose)(chosen == k, u[k], own);
    }
    for (int k = 0; k < options; k++) sum += u[k] = NAME(exp)(u[k] - top);
    *lag = own - top;
    return sum;
}

/* The log-likelihood so far is `total`, plus the sum over lanes of linear - log(product). */
typedef struct {
    floats linear, product;
    double total;
    int factors;
} NAME(Tally);

INLINE double NAME(settle)(NAME(Tally) *tally) {
    tally->total += NAME(sum)(tally->linear - NAME(log)(tally->product));
    tally->linear = ALL(0), tally->product = ALL(1), tally->factors = 0;
    return tally->total;
}

/* Tallies trials t to end - 1, or as many as there are lanes. If given a place for each option's
 * `miss`, its being chosen less its probability `p`, it finds both, as 0 on the other lanes. */
INLINE void NAME(observe)(const int shared, const Logit *logit, int t, int end, const floats *w,
                          NAME(Tally) *tally, floats *p, floats *miss) {
    const ints inside = NAME(first)(end - t), chosen = *(const ints *)(logit->chosen + t);
    floats lag;
    NAME(utilities)(shared, logit, logit->offset, t, w, p);
    const floats sum = NAME(soften)(logit->options, p, chosen, &lag);
    tally->linear += ONLY(inside, lag);
    tally->product *= NAME(choose)(inside, sum, ALL(1));
    if (++tally->factors == RUN / 2) NAME(settle)(tally);
    if (!miss) return;
    const floats scale = ONLY(inside, 1.0f / sum);
    for (int k = 0; k < logit->options; k++) {
        p[k] *= scale;
        miss[k] = ONLY(inside & (chosen == k), ALL(1)) - p[k];
    }
}

INLINE double NAME(option_sums)(const int shared, const int order, const Logit *logit,
                                const int *ranges, int n, const double *weights, double *gradient,
                                double *J) {
    const int size = logit->regressors, options = logit->options, pairs = size * (size + 1) / 2;
    floats w[size], slope[size], bend[order ? pairs : 1], p[MAX_OPTIONS], miss[MAX_OPTIONS];
    floats mean[shared + 1], apart[shared + 1], inner[shared * (shared + 1) / 2 + 1];
    for (int d = 0; d < size; d++) w[d] = ALL(weights[d]), slope[d] = ALL(0);
    for (int i = 0; order && i < pairs; i++) bend[i] = ALL(0);
    for (int i = 0; i < LOWER(shared, 0); i++) inner[i] = ALL(0);

    NAME(Tally) tally = {ALL(0), ALL(1), 0, 0};
    for (int i = 0; i < n; i++) {
        for (int t = ranges[2 * i]; t < ranges[2 * i + 1]; t += LANES) {
            NAME(observe)(shared, logit, t, ranges[2 * i + 1], w, &tally, p, order ? miss : NULL);
            if (!order) continue;
            /* The curvature is the covariance of the features, over the options. */
            for (int f = 0; f < shared; f++) mean[f] = ALL(0);
            for (int k = 0; k < options; k++)
                for (int f = 0; f < shared; f++) mean[f] += p[k] * AT(FEATURE(k, f) + t);
            for (int k = 0; k < options; k++) {
                for (int f = 0; f < shared; f++) {
                    apart[f] = AT(FEATURE(k, f) + t) - mean[f];
                    slope[f] += miss[k] * apart[f];
                    for (int g = 0; g <= f; g++) inner[LOWER(f, g)] += p[k] * apart[f] * apart[g];
                }
                for (int c = 0; c < logit->common; c++) {
                    const floats value = AT(COMMON(c) + t), scaled = p[k] * value;
                    floats *row = bend + LOWER(OWN(c, k), 0);
                    slope[OWN(c, k)] += miss[k] * value;
                    for (int f = 0; f < shared; f++) row[f] += scaled * apart[f];
                    for (int b = 0; b <= c; b++) {
                        const floats both = scaled * AT(COMMON(b) + t);
                        for (int l = 0; l < (b < c ? options : k); l++) row[OWN(b, l)] -= both * p[l];
                    }
                }
            }
        }
    }
    if (!order) return NAME(settle)(&tally);

    for (int i = 0; i < LOWER(shared, 0); i++) bend[i] = inner[i];
    for (int i = 0; i < pairs; i++) J[i] = NAME(sum)(bend[i]);
    for (int d = 0; d < size; d++) gradient[d] = NAME(sum)(slope[d]);
    /* Adding the same to every option changes nothing, so each row sums to 0 over a column's own
     * weights. That gives p (1 - p) without rounding where p is near 1. */
    for (int c = 0; c < logit->common; c++)
        for (int b = 0; b <= c; b++)
            for (int k = 0; k < options; k++) {
                double others = 0;
                for (int l = 0; l < options; l++) others += l == k ? 0 : J[EITHER(OWN(c, k), OWN(b, l))];
                J[LOWER(OWN(c, k), OWN(b, k))] = -others;
            }
    return NAME(settle)(&tally);
}

INLINE void NAME(option_ratios)(const Logit *logit, int start, int n, const double *w,
                                const double *v, float *out) {
    floats weights[logit->regressors], u[MAX_OPTIONS], lag;
    for (int sign = 1; sign >= -1; sign -= 2) {
        for (int d = 0; d < logit->regressors; d++) weights[d] = ALL(sign > 0 ? w[d] : v[d]);
        for (int t = 0; t < n; t += LANES) {
            NAME(utilities)(logit->shared, logit, logit->offset, start + t, weights, u);
            const ints chosen = *(const ints *)(logit->chosen + start + t);
            const floats sum = NAME(soften)(logit->options, u, chosen, &lag);
            AT(out + t) += (float)sign * (lag - NAME(log)(sum));
        }
    }
}

INLINE floats NAME(option_block)(const int shared, const Logit *logit, int start, int end,
                                 const float *w, int width) {
    floats total = ALL(0), u[MAX_OPTIONS];
    for (; start < end; start += RUN / 2) {
        const int stop = start + RUN / 2 < end ? start + RUN / 2 : end;
        floats linear = ALL(0), product = ALL(1);
        for (int t = start; t < stop; t++) {
            floats top = ALL(LOG_ZERO), sum = ALL(0);
            for (int k = 0; k < logit->options; k++) {
                floats own = ALL(logit->offset[k * logit->stride + t]);
                for (int f = 0; f < shared; f++) own += AT(w + f * width) * FEATURE(k, f)[t];
                for (int c = 0; c < logit->common; c++) own += AT(w + OWN(c, k) * width) * COMMON(c)[t];
                top = NAME(max)(top, u[k] = own);
            }
            for (int k = 0; k < logit->options; k++) sum += NAME(exp)(u[k] - top);
            linear += u[logit->chosen[t]] - top;
            product *= sum;
        }
        total += linear - NAME(log)(product);
    }
    return total;
}

/* The weights on the trials from t on, in the interval after the knot whose values start at `from`. */
INLINE void NAME(along)(int size, const Polyline *line, const float *from, int t, floats *w) {
    const floats share = AT(line->share + t);
    for (int d = 0; d < size; d++, from += line->width) w[d] = from[0] + share * (from[1] - from[0]);
}

INLINE void NAME(option_interpolate)(const int shared, const Logit *logit, const Polyline *line,
                                     const float *values) {
    floats w[logit->regressors], u[MAX_OPTIONS];
    for (int i = 0; i < line->intervals; i++)
        for (int t = line->edges[i]; t < line->edges[i + 1]; t += LANES) {
            NAME(along)(logit->regressors, line, values + i, t, w);
            NAME(utilities)(shared, logit, logit->barred, t, w, u);
            for (int k = 0; k < logit->options; k++) AT(logit->offset + k * logit->stride + t) = u[k];
        }
}

INLINE double NAME(option_slopes)(const int shared, const Logit *logit, const Polyline *line,
                                  const float *values, float *out) {
    const int size = logit->regressors;
    floats w[size], slope[size], behind[size], ahead[size], p[MAX_OPTIONS], miss[MAX_OPTIONS];
    for (int d = 0; d < size; d++) behind[d] = ahead[d] = ALL(0);
    NAME(Tally) tally = {ALL(0), ALL(1), 0, 0};
    for (int i = 0; i < line->intervals; i++) {
        for (int t = line->edges[i]; t < line->edges[i + 1]; t += LANES) {
            NAME(along)(size, line, values + i, t, w);
            NAME(observe)(shared, logit, t, line->edges[i + 1], w, &tally, p, miss);
            for (int f = 0; f < shared; f++) {
                floats sum = ALL(0);
                for (int k = 0; k < logit->options; k++) sum += miss[k] * AT(FEATURE(k, f) + t);
                slope[f] = sum;
            }
            for (int c = 0; c < logit->common; c++)
                for (int k = 0; k < logit->options; k++) slope[OWN(c, k)] = miss[k] * AT(COMMON(c) + t);
            const floats later = AT(line->share + t), earlier = 1.0f - later;
            for (int d = 0; d < size; d++) behind[d] += earlier * slope[d], ahead[d] += later * slope[d];
        }
        for (int d = 0; d < size; d++) {
            out[d * line->width + i] = NAME(sum)(behind[d]);
            behind[d] = ahead[d], ahead[d] = ALL(0);
        }
    }
    for (int d = 0; d < size; d++) out[d * line->width + line->intervals] = NAME(sum)(behind[d]);
    return NAME(settle)(&tally);
}
