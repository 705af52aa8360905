"""Partial entities, the features of a mention against one, and beam search over them.

An arc's score is the backend's, plus the weights of the entity features. The backend's comes from
a kernel, which then learns in step, or from an array, and then `gradient` says how it should move.
A network may add a score from learned vectors of the entity's members, as `EntityVectors` describes.
`features/entity_program.py` builds the tables that are read here.
"""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libc.string cimport memcpy, memset

from .kernel cimport Kernel, Weights
from .mixing cimport mix

cdef enum:
    ANAPHOR, ANTECEDENT, FIRST, LAST, SIZE, OWN_SIZE, AGREE, SEQUENCE, GAP, IS_LAST, SUPPORT  # atoms

cdef enum:
    MEMBERS = 16  # of the antecedent's entity that are compared
    OWN_MEMBERS = 4  # and of the anaphor's
    FAVOURITES = 4  # best arcs that `support` looks at
    SEGMENT = 24  # decisions that a beam keeps open
    MAX_WIDTH = 64

cdef struct Hypothesis:
    double score
    bint correct
    int32_t arcs[SEGMENT]


cdef inline uint32_t magnitude(int64_t value) noexcept nogil:
    """0 to 4 as they are, and then one step for each doubling, up to 32."""
    if value <= 4:
        return value if value > 0 else 0
    return 5 + (value > 7) + (value > 15) + (value > 31)


cdef class Search:
    """One pass over one graph, whose arcs from `offsets[m]` to `offsets[m + 1]` are mention m's."""

    cdef const uint32_t[:, ::1] columns
    cdef const int32_t[:, ::1] atoms, templates
    cdef const int32_t[::1] anaphors, antecedents, offsets
    cdef const float[::1] costs
    cdef const uint8_t[::1] targets
    cdef Weights weights
    cdef Kernel kernel
    cdef bint training
    cdef float rate
    cdef double[::1] arc_scores, totals
    cdef int64_t[::1] scored_at
    cdef int32_t[::1] root, size, earlier, later, latest, taken
    cdef int32_t[:, ::1] favourites
    cdef uint32_t[::1] values
    cdef float[::1] gradient_view
    cdef const float[:, ::1] queries, keys
    cdef const float[::1] shares, output
    cdef float[::1] pooled
    cdef int32_t[:, ::1] met_view
    cdef bint has_vectors
    cdef readonly object gradient, choices, last_scores, met
    cdef readonly int updates

    def __init__(self, program, columns, Weights weights not None, anaphors, antecedents, offsets, scores, vectors=None, costs=None, targets=None, float rate=1):
        self.atoms, self.templates, self.columns = program.atom_table, program.template_table, columns
        self.anaphors, self.antecedents, self.offsets = anaphors, antecedents, offsets
        self.weights, self.rate, self.training = weights, rate, costs is not None
        if self.training:
            self.costs, self.targets = costs, targets
        n = len(offsets) - 1
        if isinstance(scores, Kernel):
            self.kernel = scores
            self.kernel.check(anaphors, antecedents)
            self.arc_scores = np.zeros(len(anaphors))
        else:
            self.arc_scores = scores
        self.totals = self.last_scores = np.array(self.arc_scores)
        self.scored_at = np.full(n, -1, dtype=np.int64)
        self.root, self.latest = np.arange(n, dtype=np.int32), np.arange(n, dtype=np.int32)
        self.size = np.ones(n, dtype=np.int32)
        self.earlier, self.later = np.zeros(n, dtype=np.int32), np.zeros(n, dtype=np.int32)
        self.favourites = np.zeros((n, FAVOURITES), dtype=np.int32)
        self.values = np.zeros(len(program.atom_table) + 1, dtype=np.uint32)
        self.taken = self.choices = np.full(n, -1, dtype=np.int32)
        self.gradient_view = self.gradient = np.zeros(len(anaphors), dtype=np.float32)
        if vectors is not None:
            self.queries, self.keys, self.shares, self.output = vectors
            width = 2 * len(self.output)
            if not (vectors[0].shape == vectors[1].shape == (n, width) and len(self.shares) == n):
                raise ValueError("the vectors are not of this graph")
            self.has_vectors, self.pooled = True, np.zeros(width, dtype=np.float32)
            self.met_view = self.met = np.zeros((len(anaphors) * self.training, MEMBERS), dtype=np.int32)

    # An entity is a list linked in text order. Its root is its first member, and 0 ends the list.

    cdef void join(self, int anaphor, int antecedent) noexcept nogil:
        cdef int a = self.root[anaphor], b = self.root[antecedent], first = min(a, b), end = 0
        if antecedent == 0 or a == b:
            return
        self.size[first] = self.size[a] + self.size[b]
        if a > self.latest[b]:  # the usual case, which needs no walk over b
            end, b = self.latest[b], 0
        while a or b:
            if a == 0 or (b and b < a):
                a, b = b, a
            self.root[a], self.earlier[a] = first, end
            if end:
                self.later[end] = a
            end, a = a, self.later[a]
        self.latest[first] = end

    cdef void play(self, const int32_t* arcs, int n) noexcept nogil:
        cdef int at
        for at in range(n):
            self.join(self.anaphors[arcs[at]], self.antecedents[arcs[at]])

    cdef void rewind(self, const int32_t* arcs, int n) noexcept nogil:
        """Undo `play`, where each anaphor was alone and became its entity's last member."""
        cdef int at, mention, root
        for at in range(n - 1, -1, -1):
            mention = self.anaphors[arcs[at]]
            root = self.root[mention]
            if root != mention:
                self.size[root] -= 1
                self.latest[root] = self.earlier[mention]
                self.later[self.earlier[mention]] = 0
                self.root[mention], self.earlier[mention] = mention, 0

    cdef uint32_t agreement(self, const uint32_t* column, int own, const int32_t* members, int n) noexcept nogil:
        """Whether some two members are known to differ (1), and whether some two are alike (2)."""
        cdef uint32_t found = 0
        cdef int at, _
        for _ in range(OWN_MEMBERS):
            if column[own]:
                for at in range(n):
                    found |= (column[members[at]] != 0) << (column[members[at]] == column[own])
            own = self.later[own]
            if own == 0:
                break
        return found

    cdef int nearest_members(self, int arc, int32_t* members) noexcept nogil:
        """Of the antecedent's entity, back from the anaphor, and its first. Returns their number."""
        cdef int anaphor = self.anaphors[arc], root = self.root[self.antecedents[arc]]
        cdef int n = 0, member = self.latest[root]
        if member >= anaphor:
            member = self.antecedents[arc]
            while 0 < self.later[member] < anaphor:
                member = self.later[member]
        while member and n < MEMBERS - 1:
            members[n], member, n = member, self.earlier[member], n + 1
        if member:
            members[n], n = root, n + 1
        return n

    cdef double learned(self, int arc) noexcept nogil:
        """The score of the anaphor against the weighted mean of the entity's members."""
        if not self.has_vectors or self.antecedents[arc] == 0:
            return 0
        cdef int32_t[MEMBERS] members
        cdef int n = self.nearest_members(arc, members), width = self.output.shape[0], at, j
        cdef const float* query = &self.queries[self.anaphors[arc], 0]
        cdef const float* key
        cdef float* pooled = &self.pooled[0]
        cdef float share, total = 0, score = 0
        for at in range(n):
            total += self.shares[members[at]]
        memset(pooled, 0, 2 * width * sizeof(float))
        for at in range(n):
            share, key = self.shares[members[at]] / total, &self.keys[members[at], 0]
            for j in range(2 * width):
                pooled[j] += share * key[j]
        for j in range(width):
            pooled[j] = max(<float>0, query[j] + pooled[j] + query[width + j] * pooled[width + j])
        for j in range(width):
            score += self.output[j] * pooled[j]
        return score

    cdef double features(self, int arc, float delta) noexcept nogil:
        """The weight of the arc's entity features, after adding `delta` to each."""
        cdef int anaphor = self.anaphors[arc], antecedent = self.antecedents[arc]
        cdef int root = self.root[antecedent], own = self.root[anaphor]
        if antecedent == 0 or self.size[root] + self.size[own] == 2:
            return 0  # between two lone mentions, the arc's own features say everything
        cdef int32_t[MEMBERS] members
        cdef int n = self.nearest_members(arc, members), last = members[0], at, member, kind, slot
        cdef const uint32_t* column
        cdef uint32_t value
        for at in range(self.atoms.shape[0]):
            kind, column = self.atoms[at, 0], &self.columns[self.atoms[at, 1], 0]
            if kind <= LAST:
                value = column[anaphor if kind == ANAPHOR else antecedent if kind == ANTECEDENT else root if kind == FIRST else last]
            elif kind <= OWN_SIZE:
                value = magnitude(self.size[root if kind == SIZE else own])
            elif kind == AGREE:
                value = self.agreement(column, own, members, n)
            elif kind == SEQUENCE:
                value = 0
                for slot in range(min(n, 3)):
                    value = mix(value + column[members[slot]])
            elif kind == GAP:
                value = magnitude(<int64_t><int32_t>column[anaphor] - <int32_t>column[last])
            elif kind == IS_LAST:
                value = last == antecedent
            else:
                value = 0
                for slot in range(FAVOURITES):
                    member = self.favourites[anaphor, slot]
                    value = 3 * value + (member == 0) + 2 * (self.root[member] == root)
            self.values[at] = value
        cdef double total = 0
        for at in range(self.templates.shape[0]):
            value = <uint32_t>self.templates[at, 0]
            for slot in range(1, self.templates.shape[1]):
                if self.templates[at, slot] < 0:
                    break
                value = (value + self.values[self.templates[at, slot]]) * <uint32_t>0x9E3779B1U
            value = mix(value) & self.weights.mask
            if delta:
                self.weights.add(value, delta)
            total += self.weights.values[value]
        return total

    cdef void rank(self, int mention, int start, int end) noexcept nogil:
        """Note the antecedents of the arcs that score best on their own."""
        cdef int32_t[FAVOURITES + 1] best
        cdef int n = 0, arc, at
        for arc in range(start, end):
            at = n
            while at and self.arc_scores[best[at - 1]] < self.arc_scores[arc]:
                best[at] = best[at - 1]
                at -= 1
            best[at], n = arc, min(n + 1, FAVOURITES)
        for at in range(n):
            self.favourites[mention, at] = self.antecedents[best[at]]

    cdef void evaluate(self, int mention) noexcept nogil:
        """Fill `totals` for the mention's arcs. In training they include the costs."""
        cdef int start = self.offsets[mention], end = self.offsets[mention + 1], arc
        cdef int64_t version = 0 if self.kernel is None else self.kernel.weights.version
        if start < end and self.scored_at[mention] != version:
            if self.kernel is not None:
                self.kernel.score_arcs(&self.anaphors[start], &self.antecedents[start], end - start, start, &self.arc_scores[start])
            self.scored_at[mention] = version
            self.rank(mention, start, end)
        for arc in range(start, end):
            self.totals[arc] = self.arc_scores[arc] + self.features(arc, 0) + self.learned(arc) + (self.costs[arc] if self.training else 0)

    cdef int best_target(self, int mention) noexcept nogil:
        cdef int arc, found = -1
        for arc in range(self.offsets[mention], self.offsets[mention + 1]):
            if self.targets[arc] and (found < 0 or self.totals[arc] > self.totals[found]):
                found = arc
        return found

    cdef int best_without_cost(self, int mention) noexcept nogil:
        cdef int arc, found = self.offsets[mention]
        for arc in range(found + 1, self.offsets[mention + 1]):
            if self.totals[arc] - self.costs[arc] > self.totals[found] - self.costs[found]:
                found = arc
        return found

    cdef void move(self, const int32_t* arcs, const int32_t* others, int n, float delta) noexcept nogil:
        """Move the weights toward or away from a run of decisions, and leave it undone."""
        cdef int at, arc
        for at in range(n):
            arc = arcs[at]
            self.features(arc, delta * self.rate)
            if arc != others[at]:
                self.gradient_view[arc] -= delta
                if self.kernel is not None:
                    self.kernel.update_arc(self.anaphors[arc], self.antecedents[arc], arc, 0, delta)
            if at < n - 1:
                self.play(arcs + at, 1)
        self.rewind(arcs, n - 1)

    cdef void update(self, const int32_t* gold, const int32_t* predicted, int n) noexcept nogil:
        self.move(gold, predicted, n, 1)
        self.move(predicted, gold, n, -1)
        self.updates += 1

    cdef void take(self, int arc) noexcept nogil:
        cdef int mention = self.anaphors[arc], other
        self.taken[mention] = arc
        if not self.training:
            self.evaluate(mention)  # leaves in `last_scores` what the decision was made on
        elif self.has_vectors:  # and this the entities, for the network to learn from
            for other in range(self.offsets[mention], self.offsets[mention + 1]):
                self.nearest_members(other, &self.met_view[other, 0])
        self.join(mention, self.antecedents[arc])
        if self.training:
            self.weights.step += 1
            if self.kernel is not None:
                self.kernel.weights.step += 1

    def scores(self, int mention):
        self.evaluate(mention)
        return np.array(self.totals[self.offsets[mention]:self.offsets[mention + 1]])

    def link(self, int mention, int at):
        cdef int32_t arc = self.offsets[mention] + at, gold, predicted = arc
        if self.training and not self.targets[arc]:
            self.evaluate(mention)
            gold = self.best_target(mention)
            # Go on as prediction would, so that training meets the entities that it will meet.
            arc = self.best_without_cost(mention)
            if gold >= 0:
                self.update(&gold, &predicted, 1)
        self.take(arc)

    def members(self, int mention):
        found, mention = [], self.root[mention]
        while mention:
            found.append(mention)
            mention = self.later[mention]
        return found

    cdef int extend(self, const Hypothesis* beam, int n, int depth, int mention, Hypothesis* out, int width) noexcept nogil:
        """The best ways to add the mention, with one arc into each entity. Returns their number."""
        cdef int32_t[MAX_WIDTH] parents, arcs, roots
        cdef double[MAX_WIDTH] scores
        cdef int count = 0, parent, arc, at, root
        cdef double score
        for parent in range(n):
            self.play(beam[parent].arcs, depth)
            self.evaluate(mention)
            for arc in range(self.offsets[mention], self.offsets[mention + 1]):
                score, root = beam[parent].score + self.totals[arc], self.root[self.antecedents[arc]]
                if count == width and score <= scores[count - 1]:
                    continue
                at = 0
                while at < count and not (parents[at] == parent and roots[at] == root):
                    at += 1
                if at < count and score <= scores[at]:
                    continue
                if at == count:
                    count = min(count + 1, width)
                    at = count - 1
                while at and scores[at - 1] < score:
                    parents[at], arcs[at], roots[at], scores[at] = parents[at - 1], arcs[at - 1], roots[at - 1], scores[at - 1]
                    at -= 1
                parents[at], arcs[at], roots[at], scores[at] = parent, arc, root, score
            self.rewind(beam[parent].arcs, depth)
        for at in range(count):
            out[at] = beam[parents[at]]
            out[at].arcs[depth], out[at].score = arcs[at], scores[at]
            out[at].correct = out[at].correct and (not self.training or self.targets[arcs[at]])
        return count

    cdef void settle(self, const Hypothesis* best, int depth) noexcept nogil:
        cdef int at, arc
        for at in range(depth):
            arc = best.arcs[at]
            if self.training and not self.targets[arc]:  # as in `link`
                self.evaluate(self.anaphors[arc])
                arc = self.best_without_cost(self.anaphors[arc])
            self.take(arc)

    def beam(self, int width, bint early):
        """Left to right. After an update, or SEGMENT decisions, the best hypothesis is settled."""
        if not 1 <= width <= MAX_WIDTH:
            raise ValueError(f"the width of the beam must be from 1 to {MAX_WIDTH}")
        cdef Hypothesis[MAX_WIDTH] beam, extended
        cdef Hypothesis gold, worst, worst_gold
        cdef int mention, n = 1, depth = 0, worst_depth = 0, at, arc, final = 0
        cdef double violation = 0
        cdef bint lost
        with nogil:
            if self.anaphors.shape[0]:
                final = self.anaphors[self.anaphors.shape[0] - 1]
            for mention in range(1, final + 1):
                if self.offsets[mention] == self.offsets[mention + 1]:
                    continue
                if depth == 0:
                    n, beam[0].score, beam[0].correct, gold.score, worst_depth = 1, 0, True, 0, 0
                n = self.extend(beam, n, depth, mention, extended, width)
                memcpy(beam, extended, n * sizeof(Hypothesis))
                lost = False
                if self.training:
                    self.play(gold.arcs, depth)
                    self.evaluate(mention)
                    self.rewind(gold.arcs, depth)
                    arc = self.best_target(mention)
                    gold.arcs[depth] = arc = arc if arc >= 0 else beam[0].arcs[depth]
                    gold.score += self.totals[arc]
                    lost = early
                    for at in range(n):
                        lost = lost and not beam[at].correct
                    if early:
                        worst_depth = 0
                    if not beam[0].correct and (worst_depth == 0 or beam[0].score - gold.score > violation):
                        worst, worst_gold, worst_depth, violation = beam[0], gold, depth + 1, beam[0].score - gold.score
                depth += 1
                if lost or depth == SEGMENT or mention == final:
                    if worst_depth:
                        self.update(worst_gold.arcs, worst.arcs, worst_depth)
                    self.settle(&beam[0], depth)
                    depth = 0
