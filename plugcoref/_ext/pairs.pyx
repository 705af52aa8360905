# cython: boundscheck=True
"""Candidate pairs of mentions, as arrays of anaphors and antecedents."""

import numpy as np

from libc.stdint cimport int32_t


def nearby_pairs(Py_ssize_t size, Py_ssize_t window, list keys, Py_ssize_t far):
    """Each of `size` mentions with the `window` before it.

    Where `keys` has a set for each, also with the latest `far` before those that share each key.
    """
    cdef dict passed = {}  # by key, the mentions that have left the window
    cdef list distant = [], sharing
    cdef Py_ssize_t at, other, count = 0, taken = 0
    cdef int32_t[::1] ends = np.zeros(size, dtype=np.int32)  # of each mention's in `distant`
    for at in range(len(keys)):
        if at > window:
            for key in <set?>keys[at - window - 1]:
                (<list>passed.setdefault(key, [])).append(at - window)
        for key in <set?>keys[at]:
            sharing = passed.get(key)
            if sharing is not None:
                for other in range(max(0, len(sharing) - far), len(sharing)):
                    distant.append(sharing[other])
        ends[at] = len(distant)
    result = np.empty((2, size * window + len(distant)), dtype=np.int32)
    cdef int32_t[:, ::1] pairs = result
    for at in range(size):
        for other in range(at, max(0, at - window), -1):
            pairs[0, count], pairs[1, count] = at + 1, other
            count += 1
        for other in range(ends[at] - 1, taken - 1, -1):
            pairs[0, count], pairs[1, count] = at + 1, distant[other]
            count += 1
        taken = ends[at]
    return result[0, :count], result[1, :count]


def by_anaphor(const int32_t[:] anaphors, const int32_t[:] antecedents, Py_ssize_t size, bint dummy):
    """The distinct pairs by anaphor, and then from the latest antecedent to the earliest.

    With `dummy`, each mention's last is with node 0.
    """
    cdef int32_t[::1] start = np.zeros(size + 1, dtype=np.int32)
    cdef Py_ssize_t pair, at, anaphor, count = 0
    cdef int32_t antecedent, previous
    for pair in range(anaphors.shape[0]):
        start[anaphors[pair] + 1] += 1
    for anaphor in range(size):
        start[anaphor + 1] += start[anaphor] + (dummy and anaphor > 0)
    result = np.zeros(start[size], dtype=np.int32)
    cdef int32_t[::1] out = result, end = start.copy()
    for pair in range(anaphors.shape[0]):  # an insertion sort, since most come in order
        anaphor, antecedent = anaphors[pair], antecedents[pair]
        at = end[anaphor]
        end[anaphor] += 1
        while at > start[anaphor] and out[at - 1] < antecedent:
            out[at] = out[at - 1]
            at -= 1
        out[at] = antecedent
    for anaphor in range(size):
        previous = -1
        for at in range(start[anaphor], start[anaphor + 1]):
            if out[at] != previous:
                previous = out[count] = out[at]
                count += 1
        end[anaphor] = count
    offsets = np.asarray(end)[:size]
    return np.repeat(np.arange(1, size, dtype=np.int32), np.diff(offsets)), result[:count], offsets
