/* The loops over a `Logit` of two sides.
 *
 * log logistic(z) = min(z, 0) - log(1 + exp(-|z|)). The last factor lies in (1, 2], so RUN of
 * them are multiplied before one logarithm is taken. */

INLINE floats NAME(logits)(const Logit *logit, int t, int regressors, const float *w) {
    floats z = AT(logit->offset + t);
    for (int d = 0; d < regressors; d++) z += AT(logit->x + d * logit->stride + t) * w[d];
    return z;
}

/* The log-likelihood and, if `order` is 2, its `gradient` and curvature `J`. With `regressors` and
 * `order` constant, the compiler keeps the sums in registers. */
INLINE double NAME(side_sums)(const int regressors, const int order, const Logit *logit,
                              const int *ranges, int n, const double *weights, double *gradient,
                              double *J) {
    const long stride = logit->stride;
    const int pairs = regressors * (regressors + 1) / 2;
    float w[regressors];
    floats slope[regressors], bend[order ? pairs : 1];
    for (int d = 0; d < regressors; d++) w[d] = (float)weights[d], slope[d] = ALL(0);
    for (int p = 0; order && p < pairs; p++) bend[p] = ALL(0);

    double total = 0;
    floats linear = ALL(0), product = ALL(1);
    int factors = 0;
    for (int i = 0; i < n; i++) {
        const int end = ranges[2 * i + 1];
        for (int t = ranges[2 * i]; t < end; t += LANES) {
            const float *x = logit->x + t;
            ints inside = NAME(first)(end - t);
            floats z = ONLY(inside, NAME(logits)(logit, t, regressors, w));
            floats e = ONLY(inside, NAME(exp)(NAME(minus_abs)(z)));
            linear += z + NAME(minus_abs)(z);
            product *= 1.0f + e;
            if (++factors == RUN) {
                total += NAME(sum)(0.5f * linear - NAME(log)(product));
                linear = ALL(0), product = ALL(1), factors = 0;
            }
            if (!order) continue;
            floats likelier = 1.0f / (1.0f + e), rarer = e * likelier;
            floats miss = NAME(choose)(z < 0.0f, likelier, rarer), variance = likelier * rarer;
            for (int d = 0, p = 0; d < regressors; d++) {
                floats value = AT(x + d * stride), scaled = value * variance;
                slope[d] += miss * value;
                for (int c = 0; c <= d; c++) bend[p++] += scaled * AT(x + c * stride);
            }
        }
    }
    for (int p = 0; order && p < pairs; p++) J[p] = NAME(sum)(bend[p]);
    for (int d = 0; order && d < regressors; d++) gradient[d] = NAME(sum)(slope[d]);
    return total + NAME(sum)(0.5f * linear - NAME(log)(product));
}

/* Adds to `out`. */
INLINE void NAME(side_ratios)(const Logit *logit, int start, int n, const double *w,
                              const double *v, float *out) {
    const int regressors = logit->regressors;
    float above[regressors], below[regressors];
    for (int d = 0; d < regressors; d++) above[d] = (float)w[d], below[d] = (float)v[d];
    for (int t = 0; t < n; t += LANES) {
        floats a = NAME(logits)(logit, start + t, regressors, above), low_a = NAME(minus_abs)(a);
        floats b = NAME(logits)(logit, start + t, regressors, below), low_b = NAME(minus_abs)(b);
        floats ratio = (1.0f + NAME(exp)(low_b)) / (1.0f + NAME(exp)(low_a));
        AT(out + t) += 0.5f * ((a + low_a) - (b + low_b)) + NAME(log)(ratio);
    }
}

/* Here the lanes are labels, not trials, so a block needs no sum across lanes. */
INLINE floats NAME(side_block)(const int regressors, const Logit *logit, int start, int end,
                               const float *w, int width) {
    floats total = ALL(0);
    for (; start < end; start += RUN) {
        const int stop = start + RUN < end ? start + RUN : end;
        floats linear = ALL(0), product = ALL(1);
        for (int t = start; t < stop; t++) {
            floats z = ALL(logit->offset[t]);
            for (int d = 0; d < regressors; d++)
                z += AT(w + d * width) * logit->x[d * logit->stride + t];
            linear += z + NAME(minus_abs)(z);
            product += product * NAME(exp)(NAME(minus_abs)(z));
        }
        total += 0.5f * linear - NAME(log)(product);
    }
    return total;
}

/* w . x on the trials from t on, in the interval after the knot whose values start at `w`. */
INLINE floats NAME(between)(const int regressors, const Logit *logit, const Polyline *line,
                            const float *w, int t) {
    floats left = ALL(0), right = ALL(0);
    for (int d = 0; d < regressors; d++) {
        const floats x = AT(logit->x + d * logit->stride + t);
        left += x * w[d * line->width], right += x * w[d * line->width + 1];
    }
    return left + AT(line->share + t) * (right - left);
}

INLINE void NAME(side_interpolate)(const int regressors, const Logit *logit, const Polyline *line,
                                   const float *values) {
    for (int i = 0; i < line->intervals; i++)
        for (int t = line->edges[i]; t < line->edges[i + 1]; t += LANES)
            AT(logit->offset + t) = NAME(between)(regressors, logit, line, values + i, t);
}

INLINE double NAME(side_slopes)(const int regressors, const Logit *logit, const Polyline *line,
                                const float *values, float *out) {
    floats behind[regressors], ahead[regressors], linear = ALL(0), product = ALL(1);
    for (int d = 0; d < regressors; d++) behind[d] = ahead[d] = ALL(0);
    double total = 0;
    for (int i = 0, factors = 0; i < line->intervals; i++) {
        const int end = line->edges[i + 1];
        for (int t = line->edges[i]; t < end; t += LANES) {
            const ints inside = NAME(first)(end - t);
            floats z = NAME(between)(regressors, logit, line, values + i, t);
            z = ONLY(inside, z + AT(logit->offset + t));
            const floats e = ONLY(inside, NAME(exp)(NAME(minus_abs)(z)));
            linear += z + NAME(minus_abs)(z);
            product *= 1.0f + e;
            if (++factors == RUN) {
                total += NAME(sum)(0.5f * linear - NAME(log)(product));
                linear = ALL(0), product = ALL(1), factors = 0;
            }
            const floats miss = NAME(choose)(z < 0.0f, ALL(1), e) / (1.0f + e);
            const floats later = miss * AT(line->share + t), earlier = miss - later;
            for (int d = 0; d < regressors; d++) {
                const floats x = AT(logit->x + d * logit->stride + t);
                behind[d] += earlier * x, ahead[d] += later * x;
            }
        }
        for (int d = 0; d < regressors; d++) {
            out[d * line->width + i] = NAME(sum)(behind[d]);
            behind[d] = ahead[d], ahead[d] = ALL(0);
        }
    }
    for (int d = 0; d < regressors; d++) out[d * line->width + line->intervals] = NAME(sum)(behind[d]);
    return total + NAME(sum)(0.5f * linear - NAME(log)(product));
}
