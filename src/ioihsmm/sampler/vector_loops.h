/* The loops that vector.h describes, for the instruction set named by SET, LANES and TARGET. */
#include "vector_math.h"
#include "vector_gaussians.h"
#include "vector_trials.h"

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
