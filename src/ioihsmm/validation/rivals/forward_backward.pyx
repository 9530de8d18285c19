"""The E step of a GLM-HMM, with the sums that its M step needs, in one pass each way."""

import numpy as np

from libc.math cimport exp, log

cdef enum:
    MOST_STATES = 8
    MOST_REGRESSORS = 64

cdef double LARGEST_MARGIN = 50  # log-odds against a choice, so that no likelihood is 0


cdef struct Session:
    Py_ssize_t trials, regressors, events  # the last in each trial
    const double *leads  # (alternatives, regressors), of all sessions
    const long long *bounds  # (trials × events + 1,)
    const double *first  # (states,)
    const double *transitions  # (states, states)
    const double *weights  # (states, regressors)
    double *chance  # (the session's alternatives, states)
    double *likelihood  # (trials, states)
    double *scale  # (trials,) one over the probability of each choice, given the earlier ones
    double *posterior  # (trials, states)
    double *counts  # (states, states)
    double *gradient  # (states, regressors)
    double *curvature  # (states, regressors, regressors), the lower triangle


def forward_backward(
    const double[:, ::1] leads,
    const long long[::1] bounds,
    const long long[::1] session_starts,
    const double[::1] first,
    const double[:, :, ::1] transitions,
    const double[:, :, ::1] weights,
):
    """The fields of `glm_hmm.Expectations`, from those of `Alternatives` and `Parameters`."""
    cdef Py_ssize_t d = leads.shape[1], sessions = session_starts.shape[0] - 1
    cdef Py_ssize_t n = session_starts[sessions], events = (bounds.shape[0] - 1) // max(n, 1)
    cdef int k = first.shape[0]
    lengths = np.diff(session_starts)
    if not (
        1 <= k <= MOST_STATES
        and d <= MOST_REGRESSORS
        and bounds.shape[0] == n * events + 1
        and (session_starts[0], bounds[0], bounds[n * events]) == (0, 0, leads.shape[0])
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
    most = np.diff(np.asarray(bounds)[np.asarray(session_starts) * events]).max()
    cdef double[:, ::1] chance = np.empty((most + 1, k))
    cdef double total = 0
    cdef Py_ssize_t session, start, moving, drifting
    cdef Session s
    with nogil:
        s.regressors, s.first, s.likelihood, s.scale = d, &first[0], &likelihood[0, 0], &scale[0]
        s.events, s.chance = events, &chance[0, 0]
        s.leads = &leads[0, 0] if leads.shape[0] else NULL
        for session in range(sessions):
            start = session_starts[session]
            moving = session if transitions.shape[0] > 1 else 0
            drifting = session if weights.shape[0] > 1 else 0
            s.trials = session_starts[session + 1] - start
            s.bounds, s.posterior = &bounds[start * events], &posterior_[start, 0]
            s.transitions, s.counts = &transitions[moving, 0, 0], &counts_[moving, 0, 0]
            s.weights, s.gradient = &weights[drifting, 0, 0], &gradient_[drifting, 0, 0]
            s.curvature = &curvature_[drifting, 0, 0, 0]
            # With a constant number of states the compiler unrolls the inner loops.
            if k == 1:
                total += expect(&s, 1)
            elif k == 2:
                total += expect(&s, 2)
            elif k == 3:
                total += expect(&s, 3)
            elif k == 4:
                total += expect(&s, 4)
            elif k == 5:
                total += expect(&s, 5)
            else:
                total += expect(&s, k)
    return total, posterior, counts, gradient, curvature + np.tril(curvature, -1).mT


cdef inline double expect(Session *s, int k) noexcept nogil:
    """One session's share of the E step. It returns the log-likelihood."""
    emit(s, k)
    cdef double total = smooth(s, k)
    differentiate(s, k)
    return total


cdef inline void emit(Session *s, int k) noexcept nogil:
    """In each state, the probability of each alternative, and of what happened on each trial."""
    cdef Py_ssize_t t, e, j, i, a, d = s.regressors, base = s.bounds[0]
    cdef Py_ssize_t count = s.bounds[s.trials * s.events] - base
    cdef double sums[MOST_STATES]
    cdef const double *lead
    for j in range(count):
        lead = s.leads + (base + j) * d
        for i in range(k):
            sums[i] = 0
        for a in range(d):
            for i in range(k):
                sums[i] += s.weights[i * d + a] * lead[a]
        for i in range(k):
            s.chance[j * k + i] = min(sums[i], LARGEST_MARGIN)
    for j in range(count * k):
        s.chance[j] = exp(s.chance[j])

    for t in range(s.trials):
        for i in range(k):
            s.likelihood[t * k + i] = 1
        for e in range(t * s.events, (t + 1) * s.events):
            for i in range(k):
                sums[i] = 1
            for j in range(s.bounds[e] - base, s.bounds[e + 1] - base):
                for i in range(k):
                    sums[i] += s.chance[j * k + i]
            for i in range(k):
                sums[i] = 1 / sums[i]
                s.likelihood[t * k + i] *= sums[i]
            for j in range(s.bounds[e] - base, s.bounds[e + 1] - base):
                for i in range(k):
                    s.chance[j * k + i] *= sums[i]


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


cdef inline void differentiate(Session *s, int k) noexcept nogil:
    """Add the gradient in the weights, and minus the Hessian, of the expected log-likelihood."""
    cdef Py_ssize_t t, e, j, i, a, b, d = s.regressors, base = s.bounds[0], first, stop
    cdef double mean[MOST_REGRESSORS]  # of the leads, under the state's probabilities
    cdef double share, spread
    cdef const double *lead
    cdef double *row
    for t in range(s.trials):
        for e in range(t * s.events, (t + 1) * s.events):
            first, stop = s.bounds[e], s.bounds[e + 1]
            if first == stop:
                continue
            for i in range(k):
                for a in range(d):
                    mean[a] = s.chance[(first - base) * k + i] * s.leads[first * d + a]
                for j in range(first + 1, stop):
                    for a in range(d):
                        mean[a] += s.chance[(j - base) * k + i] * s.leads[j * d + a]
                for j in range(first, stop):
                    lead = s.leads + j * d
                    share = s.posterior[t * k + i] * s.chance[(j - base) * k + i]
                    for a in range(d):
                        s.gradient[i * d + a] -= share * lead[a]
                        row, spread = s.curvature + (i * d + a) * d, share * (lead[a] - mean[a])
                        for b in range(a + 1):
                            row[b] += spread * lead[b]
