"""The E step of a GLM-HMM, with the sums that its M step needs, in one pass each way."""

import numpy as np

from libc.math cimport exp, log

cdef enum:
    MOST_STATES = 8

cdef double LARGEST_MARGIN = 50  # log-odds against a choice, so that no likelihood is 0


cdef struct Session:
    Py_ssize_t trials, regressors
    const double *x  # (trials, regressors)
    const signed char *choice  # (trials,)
    const double *first  # (states,)
    const double *transitions  # (states, states)
    const double *weights  # (states, regressors)
    double *likelihood  # (trials, states)
    double *scale  # (trials,) one over the probability of each choice, given the earlier ones
    double *posterior  # (trials, states)
    double *counts  # (states, states)
    double *gradient  # (states, regressors)
    double *curvature  # (states, regressors, regressors), the lower triangle


def forward_backward(
    const double[:, ::1] x,
    const signed char[::1] choice,
    const long long[::1] session_starts,
    const double[::1] first,
    const double[:, :, ::1] transitions,
    const double[:, :, ::1] weights,
):
    """The fields of `glm_hmm.Expectations`. The arguments are as in `glm_hmm.Parameters`."""
    cdef Py_ssize_t n = x.shape[0], d = x.shape[1], sessions = session_starts.shape[0] - 1
    cdef int k = first.shape[0]
    lengths = np.diff(session_starts)
    if not (
        1 <= k <= MOST_STATES
        and choice.shape[0] == n
        and (session_starts[0], session_starts[sessions]) == (0, n)
        and lengths.min() > 0
        and np.shape(transitions) in ((1, k, k), (sessions, k, k))
        and np.shape(weights) in ((1, k, d), (sessions, k, d))
    ):
        raise ValueError("the arrays' shapes do not fit together")

    posterior, counts = np.empty((n, k)), np.zeros(np.shape(transitions))
    gradient, curvature = np.zeros(np.shape(weights)), np.zeros((*np.shape(weights), d))
    cdef double[:, ::1] posterior_ = posterior, likelihood = np.empty((lengths.max(), k))
    cdef double[:, :, ::1] counts_ = counts, gradient_ = gradient
    cdef double[:, :, :, ::1] curvature_ = curvature
    cdef double[::1] scale = np.empty(lengths.max())
    cdef double total = 0
    cdef Py_ssize_t session, start, moving, drifting
    cdef Session s
    with nogil:
        s.regressors, s.first, s.likelihood, s.scale = d, &first[0], &likelihood[0, 0], &scale[0]
        for session in range(sessions):
            start = session_starts[session]
            moving = session if transitions.shape[0] > 1 else 0
            drifting = session if weights.shape[0] > 1 else 0
            s.trials = session_starts[session + 1] - start
            s.x, s.choice, s.posterior = &x[start, 0], &choice[start], &posterior_[start, 0]
            s.transitions, s.counts = &transitions[moving, 0, 0], &counts_[moving, 0, 0]
            s.weights, s.gradient = &weights[drifting, 0, 0], &gradient_[drifting, 0, 0]
            s.curvature = &curvature_[drifting, 0, 0, 0]
            emit(&s, k)
            # With a constant number of states the compiler unrolls the inner loops.
            if k == 2:
                total += smooth(&s, 2)
            elif k == 3:
                total += smooth(&s, 3)
            elif k == 4:
                total += smooth(&s, 4)
            elif k == 5:
                total += smooth(&s, 5)
            else:
                total += smooth(&s, k)
            differentiate(&s, k)
    return total, posterior, counts, gradient, curvature + np.tril(curvature, -1).mT


cdef void emit(Session *s, int k) noexcept nogil:
    """Each choice's probability in each state; 1 for a trial without one."""
    cdef Py_ssize_t t, i, a, d = s.regressors
    cdef double logit
    for t in range(s.trials):
        for i in range(k):
            logit = 0
            for a in range(d):
                logit += s.weights[i * d + a] * s.x[t * d + a]
            s.likelihood[t * k + i] = min(-s.choice[t] * logit, LARGEST_MARGIN)
    for t in range(s.trials):
        for i in range(t * k, t * k + k):
            s.likelihood[i] = 1 / (1 + exp(s.likelihood[i])) if s.choice[t] else 1


cdef inline double smooth(Session *s, int k) noexcept nogil:
    """Fill in the posterior, add the expected transitions, and return the log-likelihood."""
    cdef double ahead[MOST_STATES]
    cdef double behind[MOST_STATES]
    cdef double pairs[MOST_STATES * MOST_STATES]
    cdef double *row
    cdef double evidence, product = 1, total = 0
    cdef Py_ssize_t t
    cdef int i, j
    for i in range(k):
        ahead[i], behind[i] = s.first[i], 1
    for i in range(k * k):
        pairs[i] = 0

    for t in range(s.trials):
        row, evidence = s.posterior + t * k, 0
        for i in range(k):
            row[i] = ahead[i] * s.likelihood[t * k + i]
            evidence += row[i]
        s.scale[t] = 1 / evidence
        for j in range(k):
            ahead[j] = 0
            for i in range(k):
                ahead[j] += row[i] * s.transitions[i * k + j]
            ahead[j] *= s.scale[t]
        for i in range(k):
            row[i] *= s.scale[t]
        product *= evidence
        if product < 1e-200:
            total, product = total + log(product), 1

    for t in range(s.trials - 1, 0, -1):
        row = s.posterior + (t - 1) * k
        for j in range(k):
            ahead[j] = behind[j] * (s.likelihood[t * k + j] * s.scale[t])
        for i in range(k):
            behind[i] = 0
            for j in range(k):
                behind[i] += s.transitions[i * k + j] * ahead[j]
                pairs[i * k + j] += row[i] * ahead[j]
            row[i] *= behind[i]
    for i in range(k * k):
        s.counts[i] += pairs[i] * s.transitions[i]
    return total + log(product)


cdef void differentiate(Session *s, int k) noexcept nogil:
    """Add the gradient in the weights, and minus the Hessian, of the expected log-likelihood."""
    cdef Py_ssize_t t, i, a, b, d = s.regressors
    cdef double error, spread, p
    cdef const double *x
    cdef double *row
    for t in range(s.trials):
        if not s.choice[t]:
            continue
        x = s.x + t * d
        for i in range(k):
            p = s.likelihood[t * k + i]
            error = s.posterior[t * k + i] * (1 - p)
            for a in range(d):
                s.gradient[i * d + a] += s.choice[t] * error * x[a]
                row, spread = s.curvature + (i * d + a) * d, error * p * x[a]
                for b in range(a + 1):
                    row[b] += spread * x[b]
