/* One copy of vector_loops.h per instruction set, and the choice among them. */
#include "vector.h"

#include <math.h>
#include <stddef.h>

#define PASTE(a, b) a##_##b
#define JOIN(a, b) PASTE(a, b)
#define QUOTE(a) #a
#define TEXT(a) QUOTE(a)
#define NAME(name) JOIN(name, SET)

/* -DIOIHSMM_PORTABLE builds on x86-64 what any other processor gets. */
#if defined(__x86_64__) && !defined(IOIHSMM_PORTABLE)
#define X86_PATHS 1
#else
#define X86_PATHS 0
#endif

/* SSE2 on x86-64, NEON on Arm. */
#define SET baseline
#define LANES 4
#define TARGET
#include "vector_loops.h"

#if X86_PATHS
#define SET avx2
#define LANES 8
#define TARGET __attribute__((target("avx2,fma")))
#include "vector_loops.h"

#define SET avx512
#define LANES 16
#define TARGET __attribute__((target("avx512f,avx512dq,avx2,fma")))
#include "vector_loops.h"
#endif

const Vector *ioihsmm_vector(int rank) {
#if X86_PATHS
    int avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    int avx512 = avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq");
    if (avx512 && rank-- == 0) return &loops_avx512;
    if (avx2 && rank-- == 0) return &loops_avx2;
#endif
    return rank == 0 ? &loops_baseline : NULL;
}
