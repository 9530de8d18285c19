"""The prior of a sequence of labels, with the transition rows and π0 integrated out."""

cimport cython
from libc.math cimport INFINITY, exp, log
from libc.string cimport memset

from .variates cimport log_gamma

import numpy as np


cdef inline double _settle(double *product) noexcept nogil:
    """Take the logarithm out of a running product only when it nears the end of its range."""
    cdef double value = product[0]
    if 1e-100 < value < 1e100:
        return 0
    product[0] = 1
    return log(value)


cdef double _log_rising(double base, int terms) noexcept nogil:
    """log of base (base + 1) … (base + terms − 1)."""
    cdef double total = 0, product = 1
    cdef int m
    for m in range(terms):
        product *= base + m
        total += _settle(&product)
    return total + log(product) if terms else 0


@cython.final
cdef class Transitions:
    """α (alpha), γ (gamma) and β (popularity), and the counts of the segments observed so far.

    mass[k] is α β_k, and row_mass[j] its sum over k ≠ j. Both may round to 0; their logs do not.
    counts[j, k] counts transitions, leaving[j] sums its rows, entering[k] counts the labels
    that lead into k, and opening[k] the sessions that start in it.
    """

    def __init__(self, ChainInputs inputs):
        n = inputs.n_labels
        self.inputs = inputs
        self.log_popularity, self.mass, self.log_mass = np.zeros((3, n))
        self.row_mass, self.log_row_mass = np.zeros((2, n))
        self.counts = np.zeros((n, n), np.intc)
        self.leaving, self.entering, self.opening = np.zeros((3, n), np.intc)

    cdef void refresh(self) noexcept nogil:
        """Normalise log_popularity, and derive the masses from it and from alpha."""
        cdef int k, top = 0, n = self.inputs.n_labels
        cdef double second = -INFINITY, rest = 0, log_alpha = log(self.alpha)
        for k in range(n):
            if self.log_popularity[k] > self.log_popularity[top]:
                top = k
        for k in range(n):
            if k != top:
                second = max(second, self.log_popularity[k])
        for k in range(n):
            self.mass[k] = 0
            if k != top and self.log_popularity[k] > second - 700:
                self.mass[k] = exp(self.log_popularity[k] - second)
                rest += self.mass[k]
        cdef double drop = exp(second - self.log_popularity[top]), total = 1 + rest * drop
        cdef double level = self.log_popularity[top] + log(total)
        for k in range(n):
            self.log_popularity[k] -= level
            self.log_mass[k] = log_alpha + self.log_popularity[k]
            self.mass[k] = self.alpha / total * (1 if k == top else self.mass[k] * drop)
            if k == top:
                self.log_row_mass[k] = log_alpha + second - level + log(rest)
                self.row_mass[k] = self.alpha / total * rest * drop
            else:
                self.row_mass[k] = self.alpha - self.mass[k]
                self.log_row_mass[k] = (
                    log_alpha if self.row_mass[k] == self.alpha else log(self.row_mass[k])
                )

    cdef void copy(self, Transitions source) noexcept nogil:
        """Take another's parameters, but not its counts."""
        cdef int k
        self.alpha, self.gamma = source.alpha, source.gamma
        for k in range(self.inputs.n_labels):
            self.log_popularity[k] = source.log_popularity[k]
            self.mass[k], self.log_mass[k] = source.mass[k], source.log_mass[k]
            self.row_mass[k], self.log_row_mass[k] = source.row_mass[k], source.log_row_mass[k]

    cdef void forget(self) noexcept nogil:
        cdef size_t row = self.inputs.n_labels * sizeof(int)
        memset(&self.counts[0, 0], 0, row * self.inputs.n_labels)
        memset(&self.leaving[0], 0, row)
        memset(&self.entering[0], 0, row)
        memset(&self.opening[0], 0, row)

    cdef double observe(self, Segments segments, int first, int stop) noexcept nogil:
        """Count whole sessions' segments; return their log probability given the counts before.

        The first states' denominator is left out: it is the same for every sequence.
        """
        cdef double total = 0, product = 1
        cdef int i, j, k
        for i in range(first, stop):
            k = segments.label[i]
            if segments.opens(i):
                product *= self.opening_weight(k)
                self.opening[k] += 1
            else:
                j = segments.label[i - 1]
                if self.counts[j, k]:
                    product *= self.mass[k] + self.counts[j, k]
                else:
                    total += self.log_mass[k]
                    self.entering[k] += 1
                if self.leaving[j]:
                    product /= self.row_mass[j] + self.leaving[j]
                else:
                    total -= self.log_row_mass[j]
                self.counts[j, k] += 1
                self.leaving[j] += 1
            total += _settle(&product)
        return total + log(product)

    cdef void withdraw(self, Segments segments, int first, int stop) noexcept nogil:
        """Undo `observe`."""
        cdef int i, j, k
        for i in range(first, stop):
            k = segments.label[i]
            if segments.opens(i):
                self.opening[k] -= 1
            else:
                j = segments.label[i - 1]
                self.counts[j, k] -= 1
                self.leaving[j] -= 1
                self.entering[k] -= self.counts[j, k] == 0

    cdef double log_prior(self, Segments segments) noexcept nogil:
        self.forget()
        return self.observe(segments, 0, segments.n)

    cdef void propose_popularity(self, LabelSet chosen, bitgen_t *rng) noexcept nogil:
        """Draw β ~ Dirichlet(γ / L + entering), given the proportions among the other labels."""
        cdef int k, n = self.inputs.n_labels
        cdef double rest = 0, shift = -self._log_rest(chosen)
        for k in range(n):
            if chosen >> k & 1:
                self.log_popularity[k] = log_gamma(rng, self.gamma / n + self.entering[k])
            else:
                rest += self.gamma / n + self.entering[k]
        if rest:
            shift += log_gamma(rng, rest)
        for k in range(n):
            if not chosen >> k & 1:
                self.log_popularity[k] += shift
        self.refresh()

    cdef double log_popularity_weight(self, LabelSet chosen) noexcept nogil:
        """log of P(β | γ) ÷ the density of β under `propose_popularity`."""
        cdef int k, others = 0, into_others = 0, entered = 0, n = self.inputs.n_labels
        cdef double total = 0
        for k in range(n):
            entered += self.entering[k]
            if chosen >> k & 1:
                total += _log_rising(self.gamma / n, self.entering[k])
                total -= self.entering[k] * self.log_popularity[k]
            else:
                others += 1
                into_others += self.entering[k]
        if into_others:
            total += _log_rising(others * self.gamma / n, into_others)
            total -= into_others * self._log_rest(chosen)
        return total - _log_rising(self.gamma, entered)

    cdef double _log_rest(self, LabelSet chosen) noexcept nogil:
        """log of the summed popularity of the labels that are not chosen."""
        cdef double top = -INFINITY, total = 0
        cdef int k
        for k in range(self.inputs.n_labels):
            if not chosen >> k & 1:
                top = max(top, self.log_popularity[k])
        for k in range(self.inputs.n_labels):
            if not chosen >> k & 1 and self.log_popularity[k] > top - 40:
                total += exp(self.log_popularity[k] - top)
        return top + log(total)
