/* The loops over weights that are straight between knots, as vector.h describes them. */

/* w . x on the trials from t on, in the interval after the knot whose values start at `w`. */
INLINE floats NAME(between)(const int regressors, const Design *design, const Polyline *line,
                            const float *w, int t) {
    floats left = ALL(0), right = ALL(0);
    for (int d = 0; d < regressors; d++) {
        const floats x = AT(design->x + d * design->stride + t);
        left += x * w[d * line->width], right += x * w[d * line->width + 1];
    }
    return left + AT(line->share + t) * (right - left);
}

INLINE void NAME(interpolate_sized)(const int regressors, const Design *design,
                                    const Polyline *line, float *out) {
    for (int i = 0; i < line->intervals; i++)
        for (int t = line->edges[i]; t < line->edges[i + 1]; t += LANES)
            AT(out + t) = NAME(between)(regressors, design, line, line->values + i, t);
}

static TARGET void NAME(interpolate)(const Design *design, const Polyline *line, float *out) {
    BY_SIZE(design->regressors, NAME(interpolate_sized), design, line, out);
}

INLINE double NAME(slopes_sized)(const int regressors, const Design *design, const Polyline *line,
                                 float *out) {
    floats behind[regressors], ahead[regressors], linear = ALL(0), product = ALL(1);
    for (int d = 0; d < regressors; d++) behind[d] = ahead[d] = ALL(0);
    double total = 0;
    for (int i = 0, factors = 0; i < line->intervals; i++) {
        const int end = line->edges[i + 1];
        for (int t = line->edges[i]; t < end; t += LANES) {
            const ints inside = NAME(first)(end - t);
            floats z = NAME(between)(regressors, design, line, line->values + i, t);
            z = ONLY(inside, z + AT(design->offset + t));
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
                const floats x = AT(design->x + d * design->stride + t);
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

static TARGET double NAME(slopes)(const Design *design, const Polyline *line, float *out) {
    return BY_SIZE(design->regressors, NAME(slopes_sized), design, line, out);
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
    BY_SIZE(rows, NAME(multiply_sized), a, stride, n, b, width, out);
}
