"""The perceptron's loop for the built-in decoders, each of which takes the best of every choice."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t

from .kernel cimport Kernel


cdef inline Py_ssize_t best(const double* scores, const uint8_t* allowed, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    """The first position of the highest allowed score, or -1."""
    cdef Py_ssize_t at, found = -1
    for at in range(start, end):
        if (allowed == NULL or allowed[at]) and (found < 0 or scores[at] > scores[found]):
            found = at
    return found


def best_of_each(const double[::1] scores, const int32_t[::1] bounds):
    """The position of the best score between each two bounds that differ."""
    result = np.empty(bounds.shape[0], dtype=np.int64)
    cdef int64_t[::1] out = result
    cdef Py_ssize_t at, count = 0
    for at in range(bounds.shape[0] - 1):
        if 0 <= bounds[at] < bounds[at + 1] <= scores.shape[0]:
            out[count] = best(&scores[0], NULL, bounds[at], bounds[at + 1])
            count += 1
    return result[:count]


def train(
    Kernel kernel not None,
    const int32_t[::1] anaphors,
    const int32_t[::1] antecedents,
    const int32_t[::1] offsets,
    const int32_t[::1] choices,
    const int32_t[::1] first_choice,
    const float[::1] costs,
    const uint8_t[::1] consistent,
    const uint8_t[::1] targets,
    const int64_t[::1] order,
):
    """One step for each substructure in `order`. Returns the number that updated the weights.

    `offsets` bound the substructures among the arcs, `choices` bound the runs of arcs from which
    one is taken, and `first_choice` gives each substructure's first run. `costs`, `consistent` and
    `targets` have an entry for each label of each arc.
    """
    kernel.check(anaphors, antecedents)
    cdef int labels = kernel.n_labels
    cdef double[::1] scores = np.empty(anaphors.shape[0] * labels + 1, dtype=np.float64)
    cdef int64_t[:, ::1] wrong = np.empty((choices.shape[0], 2), dtype=np.int64)
    cdef Py_ssize_t step, substructure, start, end, choice, at, predicted, gold, mistakes, updates = 0
    cdef bint inconsistent
    with nogil:
        for step in range(order.shape[0]):
            substructure = order[step]
            start, end = offsets[substructure], offsets[substructure + 1]
            kernel.score_arcs(&anaphors[start], &antecedents[start], end - start, &scores[start * labels])
            for at in range(start * labels, end * labels):
                scores[at] += costs[at]
            mistakes, inconsistent = 0, False
            for choice in range(first_choice[substructure], first_choice[substructure + 1]):
                start, end = choices[choice] * labels, choices[choice + 1] * labels
                predicted = best(&scores[0], NULL, start, end)
                gold = best(&scores[0], &targets[0], start, end)
                if gold >= 0 and gold != predicted:
                    inconsistent |= not consistent[predicted]
                    wrong[mistakes, 0], wrong[mistakes, 1] = gold, predicted
                    mistakes += 1
            if inconsistent:
                updates += 1
                for at in range(mistakes):
                    gold, predicted = wrong[at, 0], wrong[at, 1]
                    kernel.update_arc(anaphors[gold // labels], antecedents[gold // labels], gold % labels, 1)
                    kernel.update_arc(anaphors[predicted // labels], antecedents[predicted // labels], predicted % labels, -1)
            kernel.weights.step += 1
    return updates
