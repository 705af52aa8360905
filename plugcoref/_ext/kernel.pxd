cimport cython
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint32_t, uint64_t

cdef enum:
    BATCH = 128  # antecedents scored together


@cython.final
cdef class Weights:
    cdef readonly object array
    cdef readonly object totals_array
    cdef float* values
    cdef double* totals
    cdef uint32_t mask
    cdef public int64_t step
    cdef public uint32_t dropout  # of 2**32: the share of templates that sit out each step
    cdef object squares_array
    cdef float* squares
    cdef float rate, steady_share
    cdef int64_t version

    cdef void add(self, uint32_t index, float delta) noexcept nogil


@cython.final
cdef class Kernel:
    cdef readonly Weights weights
    cdef readonly int n_mentions
    cdef readonly int n_labels
    cdef readonly tuple listed
    cdef const uint8_t[::1] scored_labels
    cdef const int32_t[:, ::1] comparisons, groups, templates
    cdef const uint32_t[:, ::1] columns
    cdef const int32_t[:, ::1] set_offsets
    cdef const uint32_t[::1] set_members
    cdef const uint64_t[:, ::1] signatures
    cdef const short[:, ::1] vectors
    cdef const uint64_t[::1] anaphor_gates, antecedent_gates
    cdef uint32_t[:, ::1] antecedent_parts
    cdef float[:, ::1] antecedent_scores
    cdef int64_t[:, ::1] antecedent_versions
    cdef uint8_t[:, ::1] outcomes
    cdef int8_t[::1] compared
    cdef const uint32_t[:, ::1] listed_places
    cdef const float[:, ::1] listed_values
    cdef const uint32_t[::1] listed_seeds
    cdef Py_ssize_t n_listed
    cdef int32_t* record
    cdef float delta
    cdef public uint8_t[::1] updated  # if set, a flag for each arc that learning has used

    cdef uint32_t part(self, int template, int side, int mention) noexcept nogil
    cdef void warm(self) noexcept nogil
    cdef const uint8_t* outcome(self, int which, int selection, int anaphor, const int32_t* antecedents, int n) noexcept nogil
    cdef void place(self, int template, int selection, int anaphor, const int32_t* antecedents, int n, int m, int label, uint32_t mask, uint32_t* places) noexcept nogil
    cdef const uint8_t* compare(self, int which, int anaphor, const int32_t* antecedents, int n) noexcept nogil
    cdef void visit(self, int kinds, int action, int anaphor, const int32_t* antecedents, int n, int label, float* scores) noexcept nogil
    cdef float visit_listed(self, Py_ssize_t row, int label, float delta) noexcept nogil
    cdef void score_batch(self, int anaphor, const int32_t* antecedents, int n, int label, float* scores) noexcept nogil
    cdef void score_arcs(self, const int32_t* anaphors, const int32_t* antecedents, Py_ssize_t n, Py_ssize_t row, double* scores) noexcept nogil
    cdef void update_arc(self, int anaphor, int antecedent, Py_ssize_t row, int label, float delta) noexcept nogil
    cdef int check(self, const int32_t[::1] anaphors, const int32_t[::1] antecedents, Py_ssize_t row=*) except -1
