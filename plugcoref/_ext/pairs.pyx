# cython: boundscheck=True
"""Candidate pairs of mentions, as arrays of anaphors and antecedents."""

import numpy as np

from libc.stdint cimport int32_t


def distant_pairs(list keys, Py_ssize_t window, Py_ssize_t far):
    """Each mention, with the latest `far` before its window that share each of its keys."""
    cdef dict passed = {}  # by key, the mentions that have left the window
    cdef list antecedents = [], sharing
    cdef Py_ssize_t at
    ends = np.zeros(len(keys) + 1, dtype=np.int32)
    cdef int32_t[::1] end = ends
    for at in range(len(keys)):
        if at > window:
            for key in <set?>keys[at - window - 1]:
                (<list>passed.setdefault(key, [])).append(at - window)
        for key in <set?>keys[at]:
            sharing = passed.get(key)
            if sharing is not None:
                antecedents.extend(sharing[max(0, len(sharing) - far):])
        end[at + 1] = len(antecedents)
    anaphors = np.repeat(np.arange(1, len(keys) + 1, dtype=np.int32), np.diff(ends))
    return anaphors, np.array(antecedents, dtype=np.int32)


def by_anaphor(const int32_t[:] anaphors, const int32_t[:] antecedents, Py_ssize_t size):
    """The distinct pairs by anaphor, and then from the latest antecedent to the earliest."""
    starts = np.concatenate([[0], np.bincount(anaphors, minlength=size).cumsum()]).astype(np.int32)
    cdef int32_t[::1] start = starts, end = starts.copy()
    result = np.empty(anaphors.shape[0], dtype=np.int32)
    cdef int32_t[::1] out = result
    cdef Py_ssize_t pair, at, anaphor, count = 0
    cdef int32_t antecedent, previous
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
        for at in range(start[anaphor], end[anaphor]):
            if out[at] != previous:
                previous = out[count] = out[at]
                count += 1
        end[anaphor] = count
    offsets = np.asarray(end)[:size]
    return np.repeat(np.arange(1, size, dtype=np.int32), np.diff(offsets)), result[:count], offsets
