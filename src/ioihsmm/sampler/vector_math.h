/* Arithmetic on LANES floats, in the vector extension that GCC and Clang share. */
#define floats NAME(floats)
#define ints NAME(ints)
typedef float floats __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef int ints __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

#define INLINE static inline __attribute__((always_inline)) TARGET
#define UNROLLED _Pragma("GCC unroll 10")
/* Calls with a constant size for the default regressors of each preset and kind of task. */
#define BY_SIZE(size, call, ...)                                                                  \
    (size == 6   ? call(6, __VA_ARGS__)                                                           \
     : size == 5 ? call(5, __VA_ARGS__)                                                           \
     : size == 4 ? call(4, __VA_ARGS__)                                                           \
                 : call(size, __VA_ARGS__))
#define AT(pointer) (*(floats *)(pointer))
#define ALL(value) ((float)(value) - (floats){0})
#define ONLY(mask, value) ((floats)((mask) & (ints)(value)))

/* A mask of the first n lanes. */
INLINE ints NAME(first)(int n) {
    static const int index[WIDEST] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return *(const ints *)index < n;
}

INLINE floats NAME(choose)(ints mask, floats yes, floats no) {
    return (floats)((mask & (ints)yes) | (~mask & (ints)no));
}

#if LANES == 8
INLINE floats NAME(max)(floats a, floats b) { return __builtin_ia32_maxps256(a, b); }
#else
INLINE floats NAME(max)(floats a, floats b) { return NAME(choose)(a > b, a, b); }
#endif

INLINE floats NAME(minus_abs)(floats a) { return (floats)((ints)a | (ints)ALL(-0.0f)); }

INLINE float NAME(sum)(floats a) {
    typedef float quad __attribute__((vector_size(16)));
    union { floats whole; quad part[LANES / 4]; } lanes = {a};
    quad total = lanes.part[0];
    for (int i = 1; i < LANES / 4; i++) total += lanes.part[i];
    return (total[0] + total[2]) + (total[1] + total[3]);
}

INLINE float NAME(largest)(floats a) {
    float part[4]; /* four short chains of comparisons, which run side by side */
    for (int i = 0; i < LANES; i++) part[i % 4] = i < 4 || a[i] > part[i % 4] ? a[i] : part[i % 4];
    const float low = part[0] > part[1] ? part[0] : part[1];
    const float high = part[2] > part[3] ? part[2] : part[3];
    return low > high ? low : high;
}

/* exp(x) for x <= 0, to 2e-7. It is 0 below -55, which keeps products clear of subnormals. */
INLINE floats NAME(exp)(floats x) {
    const float rounder = 12582912.0f; /* 1.5 * 2^23: adding it leaves an integer's bits */
    floats shifted = x * 1.44269504f + rounder, r = x - (shifted - rounder) * 0.693147181f;
    /* The polynomial of least relative error within log(2) / 2 of 0. */
    floats series = 0.0418979294f + r * 0.00829031453f;
    series = 1.0f + r * (0.999999707f + r * (0.499991495f + r * (0.166676362f + r * series)));
    typedef unsigned bits __attribute__((vector_size(4 * LANES)));
    return ONLY(x > -55.0f, (floats)((bits)series + ((bits)shifted << 23)));
}

/* log(x) for positive normal x, by the series of 2 atanh((m - 1) / (m + 1)) on its mantissa. */
INLINE floats NAME(log)(floats x) {
    ints exponent = ((ints)x - (ints)ALL(0.70710678f)) >> 23;
    floats m = (floats)((ints)x - exponent * (1 << 23));
    floats s = (m - 1.0f) / (m + 1.0f), s2 = s * s;
    floats series = 2.0f + s2 * (2.0f / 3 + s2 * (2.0f / 5 + s2 * (2.0f / 7 + s2 * (2.0f / 9))));
    return s * series + __builtin_convertvector(exponent, floats) * 0.693147181f;
}
