"""The best sequence of bracket tags for each sentence."""

import numpy as np

from libc.math cimport INFINITY
from libc.stdint cimport int32_t


def best_tags(
    const float[:, ::1] emissions,
    const float[:, ::1] transitions,
    const int32_t[::1] depth_before,
    const int32_t[::1] depth_after,
    const int32_t[::1] bounds,
):
    """`transitions[tag, previous]`. Tags are sorted by `depth_after`, and tag 0 is outside all."""
    cdef Py_ssize_t n_tags = emissions.shape[1], sentence, word, tag, other, found, start, end
    result = np.zeros(emissions.shape[0], dtype=np.int32)
    cdef int32_t[::1] path = result
    cdef int32_t[::1] first = np.searchsorted(depth_after, depth_before, "left").astype(np.int32)
    cdef int32_t[::1] last = np.searchsorted(depth_after, depth_before, "right").astype(np.int32)
    cdef int32_t[:, ::1] back = np.zeros((np.diff(bounds).max(initial=1), n_tags), dtype=np.int32)
    cdef double[:, ::1] best = np.zeros((2, n_tags))
    cdef double* now
    cdef double* before
    cdef double top
    with nogil:
        for sentence in range(bounds.shape[0] - 1):
            start, end = bounds[sentence], bounds[sentence + 1]
            if start == end:
                continue
            now, before = &best[0, 0], &best[1, 0]
            for tag in range(n_tags):
                now[tag] = -INFINITY if depth_before[tag] else emissions[start, tag]
            for word in range(start + 1, end):
                now, before = before, now
                for tag in range(n_tags):
                    top, found = -INFINITY, 0
                    for other in range(first[tag], last[tag]):
                        if before[other] + transitions[tag, other] > top:
                            top, found = before[other] + transitions[tag, other], other
                    now[tag], back[word - start, tag] = top + emissions[word, tag], found
            found = 0
            for tag in range(n_tags):
                if depth_after[tag] == 0 and now[tag] > now[found]:
                    found = tag
            for word in range(end - 1, start - 1, -1):
                path[word] = found
                found = back[word - start, found]
    return result
