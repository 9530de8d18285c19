cimport cython


cdef inline unsigned long long _scramble(unsigned long long value) noexcept nogil:
    value = (value + 1) * 0x9E3779B97F4A7C15ULL
    value = (value ^ (value >> 32)) * 0xD6E8FEB86659FD93ULL
    return value ^ (value >> 32)


cdef inline unsigned long long trials_key(int first, int stop) noexcept nogil:
    """A hash of trials first … stop − 1. That of any set of trials is the sum over its ranges."""
    return _scramble(stop) - _scramble(first)


@cython.final
cdef class Segments:
    cdef int n
    cdef int[::1] start, label, session

    cdef inline int length(self, int i) noexcept nogil:
        return self.start[i + 1] - self.start[i]

    cdef inline bint opens(self, int i) noexcept nogil:
        """Whether segment i is its session's first."""
        return i == 0 or self.session[i - 1] != self.session[i]

    cdef inline bint closes(self, int i) noexcept nogil:
        """Whether segment i is its session's last, and so right-censored."""
        return self.session[i + 1] != self.session[i]

    cdef inline int session_first(self, int i) noexcept nogil:
        """The first segment of segment i's session."""
        while not self.opens(i):
            i -= 1
        return i

    cdef inline int session_stop(self, int i) noexcept nogil:
        """One past the last segment of segment i's session."""
        while not self.closes(i):
            i += 1
        return i + 1

    cdef inline bint leads(self, int i, int a, int b) noexcept nogil:
        """Whether segment i ends in a transition from label a to label b."""
        return self.label[i] == a and not self.closes(i) and self.label[i + 1] == b

    cdef inline void clear(self) noexcept nogil:
        self.n = 0

    cdef inline void append(self, int end, int label, int session) noexcept nogil:
        """Add a segment from where the last one ended."""
        self.label[self.n] = label
        self.session[self.n] = session
        self.n += 1
        self.start[self.n] = end
        self.session[self.n] = -1

    cdef inline void join(self, int end, int label, int session) noexcept nogil:
        """Like `append`, but lengthen the last segment if it has this label and session."""
        if self.n and self.label[self.n - 1] == label and self.session[self.n - 1] == session:
            self.n -= 1
        self.append(end, label, session)

    cdef inline void copy(self, Segments source) noexcept nogil:
        self.clear()
        self.extend(source, 0, source.n)

    cdef void extend(self, Segments source, int first, int stop) noexcept nogil
    cdef bint repeats_a_label(self, int first, int stop) noexcept nogil
    cdef bint uses(self, int label, int first, int stop) noexcept nogil
    cdef int containing(self, int trial) noexcept nogil

    cdef inline int neighbour(self, int i, bint after) noexcept nogil:
        """The label before or after segment i, or −1 at the session's edge."""
        if after:
            return -1 if self.closes(i) else self.label[i + 1]
        return -1 if self.opens(i) else self.label[i - 1]
