from .vector cimport Design, Logit


cdef class Trials:
    cdef Logit choice, response
    cdef float[:, ::1] x, responded, offsets
    cdef int[::1] chosen
    cdef double[::1] scales
    cdef double missing_log_likelihood

    cdef Design design(self, float[:, ::1] offsets)
