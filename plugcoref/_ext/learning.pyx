"""The learning loops for the built-in decoders, each of which takes one arc of every choice."""

import numpy as np

from libc.math cimport exp, floor, log
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t

from .kernel cimport Kernel
from .mixing cimport mix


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


cdef class KernelTrainer:
    """One graph's substructures, to be learnt from a few at a time.

    `offsets` bound the substructures among the arcs, `choices` bound the runs of arcs from which
    one is taken, and `first_choice` gives each substructure's first run. `costs`, `consistent` and
    `targets` have an entry for each label of each arc.
    """

    cdef Kernel kernel
    cdef const int32_t[::1] anaphors, antecedents, offsets, choices, first_choice
    cdef const float[::1] costs
    cdef const uint8_t[::1] consistent, targets
    cdef float cost_scaling
    cdef double[::1] scores
    cdef int64_t[:, ::1] wrong

    def __init__(self, Kernel kernel not None, anaphors, antecedents, offsets, choices, costs, cost_scaling, consistent, targets):
        kernel.check(anaphors, antecedents)
        self.kernel, self.anaphors, self.antecedents = kernel, anaphors, antecedents
        self.offsets, self.choices = offsets, choices
        self.first_choice = np.searchsorted(choices, offsets).astype(np.int32)
        self.costs, self.cost_scaling = costs, cost_scaling
        self.consistent, self.targets = consistent, targets
        self.scores = np.empty(np.diff(offsets).max(initial=1) * kernel.n_labels)
        self.wrong = np.empty((np.diff(self.first_choice).max(initial=1), 2), dtype=np.int64)

    cdef bint step(self, Py_ssize_t substructure) noexcept nogil:
        """The perceptron's."""
        cdef int labels = self.kernel.n_labels
        cdef Py_ssize_t first = self.offsets[substructure], size = self.offsets[substructure + 1] - first
        cdef Py_ssize_t base = first * labels, start, end, choice, at, predicted, gold, mistakes = 0
        cdef double* scores = &self.scores[0]
        cdef bint inconsistent = False
        self.kernel.score_arcs(&self.anaphors[first], &self.antecedents[first], size, first, scores)
        for at in range(size * labels):
            scores[at] += self.costs[base + at] * self.cost_scaling
        for choice in range(self.first_choice[substructure], self.first_choice[substructure + 1]):
            start, end = self.choices[choice] * labels - base, self.choices[choice + 1] * labels - base
            predicted = best(scores, NULL, start, end)
            gold = best(scores, &self.targets[base], start, end)
            if gold >= 0 and gold != predicted:
                inconsistent |= not self.consistent[base + predicted]
                self.wrong[mistakes, 0], self.wrong[mistakes, 1] = base + gold, base + predicted
                mistakes += 1
        for at in range(mistakes if inconsistent else 0):
            gold, predicted = self.wrong[at, 0], self.wrong[at, 1]
            self.kernel.update_arc(self.anaphors[gold // labels], self.antecedents[gold // labels], gold // labels, gold % labels, 1)
            self.kernel.update_arc(self.anaphors[predicted // labels], self.antecedents[predicted // labels], predicted // labels, predicted % labels, -1)
        self.kernel.weights.step += 1
        return inconsistent

    def learn(self, const int64_t[::1] order):
        """One step for each substructure in `order`. Returns which of them updated the weights."""
        result = np.empty(order.shape[0], dtype=np.bool_)
        cdef uint8_t[::1] updated = result.view(np.uint8)
        cdef Py_ssize_t at
        with nogil:
            if self.kernel.n_mentions < 64 * order.shape[0]:  # or most of it would not be read
                self.kernel.warm()
            for at in range(order.shape[0]):
                updated[at] = self.step(order[at])
        return result


cdef class SoftmaxTrainer(KernelTrainer):
    """Follows the gradient of the targets' log-probability in each choice, with costs as margins.

    Scores over `scale` are log-odds. `loss` sums the negative log-probabilities of the steps.
    Nearly all arcs have tiny slopes, so the running sum of a choice's slopes is rounded at random
    to a multiple of `grain`. Few arcs then move, each rightly on average, and the sum stays 0.
    """

    cdef public double scale, grain, loss

    cdef bint step(self, Py_ssize_t substructure) noexcept nogil:
        cdef int labels = self.kernel.n_labels
        cdef Py_ssize_t first = self.offsets[substructure], size = self.offsets[substructure + 1] - first
        cdef Py_ssize_t base = first * labels, start, end, choice, at, arc, gold
        cdef double* scores = &self.scores[0]
        cdef double top, top_target, everything, right, running, grains
        cdef bint has_moved = False
        self.kernel.score_arcs(&self.anaphors[first], &self.antecedents[first], size, first, scores)
        for at in range(size * labels):
            scores[at] = scores[at] / self.scale + self.costs[base + at] * self.cost_scaling
        for choice in range(self.first_choice[substructure], self.first_choice[substructure + 1]):
            start, end = self.choices[choice] * labels - base, self.choices[choice + 1] * labels - base
            gold = best(scores, &self.targets[base], start, end)
            if gold < 0:
                continue
            top, top_target, everything, right = scores[best(scores, NULL, start, end)], scores[gold], 0, 0
            for at in range(start, end):
                everything += exp(scores[at] - top)
                right += exp(scores[at] - top_target) if self.targets[base + at] else 0
            self.loss += top + log(everything) - top_target - log(right)
            running = (mix(<uint32_t>(self.kernel.weights.step * 7919 + choice)) % 1024 + 0.5) / 1024
            for at in range(start, end):
                running -= exp(scores[at] - top) / everything / self.grain
                if self.targets[base + at]:
                    running += exp(scores[at] - top_target) / right / self.grain
                grains = floor(running)
                if grains:
                    arc, running, has_moved = (base + at) // labels, running - grains, True
                    self.kernel.update_arc(self.anaphors[arc], self.antecedents[arc], arc, (base + at) % labels, self.grain * grains)
        self.kernel.weights.step += 1
        return has_moved
