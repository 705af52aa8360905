"""The forward and backward algorithms over bracket tags, and the probability of each span."""

import numpy as np

from libc.stdint cimport int32_t
from libc.string cimport memcpy, memset


cdef class Lattice:
    """All well-nested taggings of each sentence. The arguments are as those of `best_tags`.

    `forward` and `backward` are rescaled at each word, so that their product is a probability.
    """

    cdef const int32_t[::1] before, opened, after, bounds
    cdef int32_t[::1] first, last, order, first_next, last_next
    cdef double[:, ::1] factors, steps, steps_ahead, forward, backward
    cdef double[::1] norms, buffer
    cdef Py_ssize_t n_tags
    cdef readonly double log_partition

    def __init__(self, emissions, transitions, depth_before, opens, depth_after, bounds):
        self.before, self.opened, self.after, self.bounds = depth_before, opens, depth_after, bounds
        self.n_tags = len(depth_before)
        scores = emissions.astype(np.float64)
        starts, ends = bounds[:len(bounds) - 1], bounds[1:]
        scores[np.ix_(starts[starts < ends], depth_before > 0)] = -np.inf
        scores[np.ix_(ends[starts < ends] - 1, depth_after > 0)] = -np.inf
        top = scores.max(axis=1, keepdims=True)
        # No word's best tag may rule out the rest, or a sentence could be left with no tagging.
        self.factors = np.where(np.isinf(scores), 0, np.exp(np.maximum(scores - top, -200)))
        self.steps = steps = np.exp(transitions.astype(np.float64))
        # A tag's predecessors are together, and so are its successors once they are in `order`.
        self.order = order = np.argsort(depth_before, kind="stable").astype(np.int32)
        self.steps_ahead = np.ascontiguousarray(steps[order].T)
        self.first = np.searchsorted(depth_after, depth_before, "left").astype(np.int32)
        self.last = np.searchsorted(depth_after, depth_before, "right").astype(np.int32)
        self.first_next = np.searchsorted(depth_before[order], depth_after, "left").astype(np.int32)
        self.last_next = np.searchsorted(depth_before[order], depth_after, "right").astype(np.int32)
        self.forward, self.backward = np.zeros(scores.shape), np.zeros(scores.shape)
        self.norms, self.buffer = np.ones(len(scores)), np.zeros(self.n_tags)
        cdef Py_ssize_t sentence
        with nogil:
            for sentence in range(self.bounds.shape[0] - 1):
                if self.bounds[sentence] < self.bounds[sentence + 1]:
                    self.sweep(self.bounds[sentence], self.bounds[sentence + 1])
        self.log_partition = np.log(self.norms).sum() + top.sum()

    cdef void advance(self, const double* mass, Py_ssize_t word, double* out) noexcept nogil:
        """From the mass on the tags of the word before, to that on the tags of `word`."""
        cdef double* sums = &self.buffer[0]
        cdef const double* row
        cdef double share
        cdef Py_ssize_t tag, at
        memset(sums, 0, self.n_tags * sizeof(double))
        for tag in range(self.n_tags):
            share, row = mass[tag], &self.steps_ahead[tag, 0]
            for at in range(self.first_next[tag], self.last_next[tag] if share else 0):
                sums[at] += share * row[at]
        for at in range(self.n_tags):
            out[self.order[at]] = sums[at] * self.factors[word, self.order[at]]

    cdef void sweep(self, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
        cdef Py_ssize_t word, tag, other
        cdef double total, share
        cdef double* mass
        cdef const double* row
        for word in range(start, end):
            mass, total = &self.forward[word, 0], 0
            if word == start:
                memcpy(mass, &self.factors[word, 0], self.n_tags * sizeof(double))
            else:
                self.advance(&self.forward[word - 1, 0], word, mass)
            for tag in range(self.n_tags):
                total += mass[tag]
            self.norms[word], share = total, 1 / total
            for tag in range(self.n_tags):
                mass[tag] *= share
                self.factors[word, tag] *= share
        self.backward[end - 1, :] = 1
        for word in range(end - 1, start, -1):
            mass = &self.backward[word - 1, 0]
            for tag in range(self.n_tags):
                share, row = self.factors[word, tag] * self.backward[word, tag], &self.steps[tag, 0]
                for other in range(self.first[tag], self.last[tag]):
                    mass[other] += share * row[other]

    def tag_probabilities(self):
        """(words, tags): the gradient of `log_partition` by the emissions."""
        return np.multiply(self.forward, self.backward)

    def transition_counts(self):
        """(tags, previous tags): the gradient of `log_partition` by the transitions."""
        arriving = np.multiply(self.factors, self.backward)
        arriving[np.intersect1d(self.bounds, np.arange(len(arriving)))] = 0
        follows = np.equal.outer(self.before, self.after)
        return arriving[1:].T @ np.asarray(self.forward)[:len(arriving) - 1] * self.steps * follows

    def span_probabilities(self, double least):
        """By first and last word. A part of a span's probability under `least` is left out."""
        cdef double[:, ::1] masses = np.zeros((2, self.n_tags))
        cdef double* mass = &masses[0, 0]
        cdef double* spare = &masses[1, 0]
        cdef Py_ssize_t first, word, tag
        cdef int level, deepest = np.add(self.before, self.opened).max()
        cdef double closed, still_open
        cdef double[::1] opening = np.zeros(deepest + 1)
        cdef dict found = {}
        for first in range(self.forward.shape[0]):
            opening[:] = 0
            for tag in range(self.n_tags):
                for level in range(self.before[tag] + 1, self.before[tag] + self.opened[tag] + 1):
                    opening[level] += self.forward[first, tag] * self.backward[first, tag]
            # The span that opens at a level ends with the first word that leaves fewer open.
            for level in range(1, deepest + 1):
                if opening[level] <= least:
                    continue
                for tag in range(self.n_tags):
                    mass[tag] = self.forward[first, tag] * (self.before[tag] < level <= self.before[tag] + self.opened[tag])
                word = first
                while True:
                    closed = still_open = 0
                    for tag in range(self.n_tags):
                        if self.after[tag] < level:
                            closed += mass[tag] * self.backward[word, tag]
                            mass[tag] = 0
                        else:
                            still_open += mass[tag] * self.backward[word, tag]
                    if closed > least:
                        found[first, word] = found.get((first, word), 0) + closed
                    if not still_open > least:
                        break
                    word += 1
                    self.advance(mass, word, spare)
                    mass, spare = spare, mass
        return found
