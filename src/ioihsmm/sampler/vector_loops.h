/* The loops that vector.h describes, for the instruction set named by SET, LANES and TARGET.
 *
 * log logistic(z) = min(z, 0) - log(1 + exp(-|z|)). The last factor lies in (1, 2], so RUN of
 * them are multiplied before one logarithm is taken. */
#include "vector_math.h"
#include "vector_gaussians.h"

#define RUN 64
/* Keeps single-precision sums over collinear regressors positive definite. */
#define RIDGE 1e-5

#include "vector_knots.h"

INLINE floats NAME(logits)(const Design *design, int t, int regressors, const float *w) {
    floats z = AT(design->offset + t);
    for (int d = 0; d < regressors; d++) z += AT(design->x + d * design->stride + t) * w[d];
    return z;
}

/* With `regressors` and `order` constant, the compiler keeps the sums in registers. */
INLINE double NAME(sums)(const int regressors, const int order, const Design *design,
                         const int *ranges, int n, const double *weights, double *out) {
    const long stride = design->stride;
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
            const float *x = design->x + t;
            ints inside = NAME(first)(end - t);
            floats z = ONLY(inside, NAME(logits)(design, t, regressors, w));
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
    total += NAME(sum)(0.5f * linear - NAME(log)(product));
    if (!order) return total;

    double *J = out + 1 + regressors, level = total;
    for (int p = 0; p < pairs; p++) J[p] = NAME(sum)(bend[p]);
    for (int d = 0; d < regressors; d++) J[LOWER(d, d)] *= 1 + RIDGE;
    for (int d = 0; d < regressors; d++) {
        double gradient = NAME(sum)(slope[d]), curved = 0;
        for (int c = 0; c < regressors; c++)
            curved += J[c < d ? LOWER(d, c) : LOWER(c, d)] * weights[c];
        out[1 + d] = gradient + curved;
        level -= weights[d] * (gradient + curved / 2);
    }
    out[0] = level;
    return total;
}

static TARGET double NAME(log_likelihood)(const Design *design, const int *ranges, int n,
                                          const double *w) {
    return BY_SIZE(design->regressors, NAME(sums), 0, design, ranges, n, w, NULL);
}

static TARGET double NAME(expand)(const Design *design, const int *ranges, int n, const double *w,
                                  double *out) {
    return BY_SIZE(design->regressors, NAME(sums), 2, design, ranges, n, w, out);
}

static TARGET void NAME(log_ratios)(const Design *design, int start, int n, const double *w,
                                    const double *v, float *out) {
    const int regressors = design->regressors;
    float above[regressors], below[regressors];
    for (int d = 0; d < regressors; d++) above[d] = (float)w[d], below[d] = (float)v[d];
    for (int t = 0; t < n; t += LANES) {
        floats a = NAME(logits)(design, start + t, regressors, above), low_a = NAME(minus_abs)(a);
        floats b = NAME(logits)(design, start + t, regressors, below), low_b = NAME(minus_abs)(b);
        floats ratio = (1.0f + NAME(exp)(low_b)) / (1.0f + NAME(exp)(low_a));
        AT(out + t) = 0.5f * ((a + low_a) - (b + low_b)) + NAME(log)(ratio);
    }
}

/* Here the lanes are labels, not trials, so a block needs no sum across lanes. */
INLINE floats NAME(block)(const int regressors, const Design *design, int start, int end,
                          const float *w, int width) {
    floats total = ALL(0);
    for (; start < end; start += RUN) {
        const int stop = start + RUN < end ? start + RUN : end;
        floats linear = ALL(0), product = ALL(1);
        for (int t = start; t < stop; t++) {
            floats z = ALL(design->offset[t]);
            for (int d = 0; d < regressors; d++)
                z += AT(w + d * width) * design->x[d * design->stride + t];
            linear += z + NAME(minus_abs)(z);
            product += product * NAME(exp)(NAME(minus_abs)(z));
        }
        total += 0.5f * linear - NAME(log)(product);
    }
    return total;
}

static TARGET void NAME(blocks)(const Design *design, const int *cuts, int n, const float *w,
                                int labels, int width, float *out) {
    const int regressors = design->regressors;
    for (int i = 0; i < n; i++, out += width) {
        floats best = ALL(LOG_ZERO);
        for (int k = 0; k < labels; k += LANES) {
            floats total = BY_SIZE(regressors, NAME(block), design, cuts[i], cuts[i + 1], w + k, width);
            AT(out + k) = total;
            best = NAME(max)(best, NAME(choose)(NAME(first)(labels - k), total, best));
        }
        const float level = NAME(largest)(best);
        for (int k = 0; k < labels; k += LANES) AT(out + k) -= level;
    }
}

static TARGET void NAME(segment_message)(const int *cuts, int n, const float *blocks,
                                         const float *log_pmf, const float *after,
                                         const float *censored, int labels, int width,
                                         float *scratch, float *out) {
    for (int k = 0; k < labels; k += LANES) {
        floats fit = AT(blocks + k), best = ALL(LOG_ZERO);
        for (int j = 1; j < n; j++) {
            const long length = cuts[j] - cuts[0];
            floats score = fit + AT(log_pmf + length * width + k) + AT(after + (j - 1) * width + k);
            AT(scratch + j * LANES) = score;
            best = NAME(max)(best, score);
            fit += AT(blocks + j * width + k);
        }
        AT(scratch) = fit + AT(censored + k);
        best = NAME(max)(best, AT(scratch));
        floats total = ALL(0);
        for (int j = 0; j < n; j++) total += NAME(exp)(AT(scratch + j * LANES) - best);
        AT(out + k) = best + NAME(log)(total);
    }
}

/* P(duration = d) is (1 - p)^(d - 1) p^r C(d + r - 2, r - 1), and by Vandermonde's identity the
 * coefficient for a longer segment is a sum of those for its two parts, at smaller shapes. */
static TARGET void NAME(stage_message)(int length, const float *block, const float *chain,
                                       const float *after, int labels, int width, float *carried,
                                       float *out) {
    for (int k = 0; k < labels; k += LANES) {
        const floats p = AT(chain + LEAVE * width + k), log_stay = AT(chain + LOG_STAY * width + k);
        floats sum[STAGES], ways[STAGES], level = ALL(0);
        if (after) {
            const floats old = AT(carried + STAGES * width + k), ending = AT(after + k);
            const floats lesser = NAME(exp)(NAME(minus_abs)(old - ending));
            const floats scale = NAME(choose)(old > ending, ALL(1), lesser);
            for (int m = 0; m < STAGES; m++) sum[m] = AT(carried + m * width + k) * scale;
            sum[0] += p * NAME(choose)(old > ending, lesser, ALL(1));
            level = NAME(max)(old, ending);
        } else { /* the censored tail */
            for (int m = 0; m < STAGES; m++) sum[m] = m ? 1.0f - p : ALL(1);
        }
        floats own = ALL(0);
        ways[0] = ALL(1);
        for (int m = 1; m < STAGES; m++) ways[m] = ways[m - 1] * p * ((length - 1 + m) * (1.0f / m));
        for (int m = STAGES - 1; m >= 0; m--) {
            for (int n = 0; n < m; n++) sum[m] += ways[m - n] * sum[n];
            own += AT(chain + (SHAPE + m) * width + k) * sum[m];
        }
        AT(out + k) = level + NAME(log)(own) + AT(block + k) + (float)(length - 1) * log_stay;
        AT(carried + STAGES * width + k) = AT(out + k) + log_stay;
        own = 1.0f / own;
        for (int m = 0; m < STAGES; m++) AT(carried + m * width + k) = sum[m] * own;
    }
}

static TARGET void NAME(transition_message)(const float *into, const float *message, float offset,
                                            int labels, int width, float *out) {
    /* The best label cannot lead into itself, so its sum is scaled by the second best. */
    int top = 0;
    float best = message[0], second = LOG_ZERO;
    for (int k = 1; k < labels; k++) {
        const float lower = message[k] < best ? message[k] : best;
        second = lower > second ? lower : second;
        top = message[k] > best ? k : top;
        best = message[k] > best ? message[k] : best;
    }
    float rest[width];
    for (int k = 0; k < labels; k += LANES) {
        ints others = NAME(first)(labels - k) & (NAME(first)(top - k) | ~NAME(first)(top - k + 1));
        AT(rest + k) = ONLY(others, NAME(exp)(NAME(minus_abs)(AT(message + k) - second)));
    }
    for (int j = 0; j < labels; j += LANES) {
        floats part[4] = {0}; /* `rest` is 0 past the last label */
        for (int k = 0; k < labels; k += 4)
            for (int m = 0; m < 4; m++) part[m] += AT(into + (k + m) * width + j) * rest[k + m];
        const floats total = (part[0] + part[1]) + (part[2] + part[3]);
        ints is_top = NAME(first)(top - j + 1) & ~NAME(first)(top - j);
        floats with_top = AT(into + top * width + j) + total * NAME(exp)(ALL(second - best));
        AT(out + j) = offset + NAME(choose)(is_top, ALL(second), ALL(best))
                      + NAME(log)(NAME(choose)(is_top, total, with_top));
    }
}

static TARGET void NAME(affine)(const double *prior, const double *base, const double *slope,
                                double constant, double count, double total, int n, float *out) {
    for (int i = 0; i < n; i++)
        out[i] = (float)(prior[i] + constant + count * base[i] + total * slope[i]);
}

static TARGET void NAME(add)(const float *row, int n, float *out) {
    for (int i = 0; i < n; i += LANES) AT(out + i) += AT(row + i);
}

static TARGET double NAME(exponentiate)(float *scores, int n) {
    for (int i = n; i % LANES; i++) scores[i] = LOG_ZERO;
    floats best = ALL(LOG_ZERO), total = ALL(0);
    for (int i = 0; i < n; i += LANES) best = NAME(max)(best, AT(scores + i));
    const float level = NAME(largest)(best);
    for (int i = 0; i < n; i += LANES) total += AT(scores + i) = NAME(exp)(AT(scores + i) - level);
    return level + log(NAME(sum)(total));
}

static const Vector NAME(loops) = {
    TEXT(SET), NAME(log_likelihood), NAME(expand),
    NAME(interpolate), NAME(slopes), NAME(multiply), NAME(evaluate), NAME(integrate),
    NAME(eliminate), NAME(colour), NAME(whiten), NAME(log_ratios), NAME(blocks),
    NAME(segment_message), NAME(stage_message), NAME(transition_message),
    NAME(affine), NAME(add), NAME(exponentiate),
};

#undef SET
#undef LANES
#undef TARGET
