"""Partial entities, the features of a mention against one, and beam search over them.

An arc's score is the backend's, plus the weights of the entity features. The backend's comes from
a kernel, which then learns in step, or from an array, and then `gradient` says how it should move.
A network may add a score from learned vectors of the entity's members, as `EntityVectors` describes.
`features/entity_program.py` builds the tables that are read here, and `search/entity_arcs.py` the
arrays that have a row for each arc.
"""

import numpy as np

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from .kernel cimport Kernel, Weights
from .mixing cimport mix

cdef enum:
    ANAPHOR, ANTECEDENT, FIRST, LAST, SIZE, OWN_SIZE, AGREE, SEQUENCE, GAP, IS_LAST, SUPPORT, OF_ARC, OF_PLUGIN  # atoms

cdef enum:
    MEMBERS = 16  # of the antecedent's entity that are compared
    OWN_MEMBERS = 4  # and of the anaphor's
    FAVOURITES = 4  # best arcs that `support` looks at
    SEGMENT = 24  # decisions that a beam keeps open
    MAX_WIDTH = 64

MET_MEMBERS = MEMBERS

cdef enum:
    EARLY, MAX_VIOLATION, LASO, DELAYED_LASO  # updates

cdef enum:
    ROOT, COUNT, EARLIER, LATER, LATEST, TAKEN, ORDER, START, END, ROWS  # of a hypothesis's table

cdef enum:
    SEED, NEEDS_MEMBERS, FIRST_ATOM  # a row of templates; its atoms end at -1

cdef struct Path:  # a hypothesis in a beam, as its arcs since the last that is settled
    double score
    bint correct
    int32_t arcs[SEGMENT]


cdef inline uint32_t magnitude(int64_t value) noexcept nogil:
    """0 to 4 as they are, and then one step for each doubling, up to 32."""
    if value <= 4:
        return value if value > 0 else 0
    return 5 + (value > 7) + (value > 15) + (value > 31)


cdef inline uint64_t spread(uint64_t value) noexcept nogil:
    """SplitMix64, so that a sum of these stands for a set."""
    value = (value + 1) * 0x9E3779B97F4A7C15ULL
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9ULL
    value = (value ^ value >> 27) * 0x94D049BB133111EBULL
    return value ^ value >> 31


@cython.final
cdef class Hypothesis:
    """Links and the entities that they make. Mention m has the arcs from `starts[m]` to `ends[m]`."""

    cdef object table, signatures
    cdef readonly double score
    cdef readonly int length  # the number of links
    cdef readonly bint correct

    def __init__(self, starts, ends):
        self.table = np.zeros((ROWS, len(starts)), dtype=np.int32)
        self.table[ROOT] = self.table[LATEST] = np.arange(len(starts))
        self.table[COUNT], self.table[TAKEN], self.table[START], self.table[END] = 1, -1, starts, ends
        self.signatures, self.correct = np.empty(len(starts), dtype=np.uint64), True
        cdef uint64_t[::1] signatures = self.signatures
        cdef Py_ssize_t at
        for at in range(signatures.shape[0]):
            signatures[at] = spread(at)

    def copy(self):
        cdef Hypothesis other = Hypothesis.__new__(Hypothesis)
        other.table, other.signatures = self.table.copy(), self.signatures.copy()
        other.score, other.length, other.correct = self.score, self.length, self.correct
        return other

    @property
    def starts(self):
        return self.table[START]

    @property
    def ends(self):
        return self.table[END]

    @property
    def choices(self):
        """Each mention's arc, or -1."""
        return self.table[TAKEN]

    @property
    def path(self):
        """The arcs in the order in which they were taken."""
        return self.table[ORDER, :self.length]


@cython.final
cdef class Search:
    """One pass over one graph. Only the links of its `main` hypothesis are learnt from."""

    cdef const uint32_t[:, ::1] columns, arc_values
    cdef const int32_t[:, ::1] atoms, templates
    cdef const int32_t[::1] anaphors, antecedents
    cdef const float[::1] costs
    cdef const uint8_t[::1] targets
    cdef Weights weights
    cdef Kernel kernel
    cdef bint training, learns, holds_steps, has_vectors, has_plugins, is_busy
    cdef float rate
    cdef int n_nodes
    cdef double[::1] arc_scores, totals, last_scores
    cdef int64_t[:, ::1] scored  # for each mention, the version of the weights and its first arc
    cdef int32_t* root
    cdef int32_t* size
    cdef int32_t* earlier
    cdef int32_t* later
    cdef int32_t* latest
    cdef int32_t* taken
    cdef int32_t* order
    cdef int32_t* start
    cdef int32_t* end
    cdef uint64_t* signature
    cdef int32_t[:, ::1] favourites, met
    cdef uint32_t[::1] values, answers
    cdef float[::1] gradient, pooled
    cdef const float[:, ::1] queries, keys
    cdef const float[::1] shares, output
    cdef object describe, error
    cdef dict described
    cdef Hypothesis current  # which the pointers above are into
    cdef readonly Hypothesis main
    cdef readonly int updates

    def __init__(self, inputs, Weights weights not None, Hypothesis main not None, Kernel kernel, vectors, bint training, float rate):
        program = inputs.program
        self.atoms, self.templates, self.columns = program.atom_table, program.template_table, inputs.columns
        self.describe, self.described = inputs.describe, inputs.described
        self.has_plugins = bool(program.plugin_features)
        self.answers = np.zeros(len(program.plugin_features), dtype=np.uint32)
        self.weights, self.main, self.kernel = weights, main, kernel
        self.rate, self.training = rate, training
        n = self.n_nodes = len(main.starts)
        self.scored = np.full((n, 2), -1, dtype=np.int64)
        self.favourites = np.zeros((n, FAVOURITES), dtype=np.int32)
        self.values = np.zeros(len(program.atom_table) + 1, dtype=np.uint32)
        if vectors is not None:
            self.queries, self.keys, self.shares, self.output = vectors
            width = 2 * len(self.output)
            if not (vectors[0].shape == vectors[1].shape == (n, width) and len(self.shares) == n):
                raise ValueError("the vectors are not of this graph")
            self.has_vectors, self.pooled = True, np.zeros(width, dtype=np.float32)

    def read_arcs(self, rows):
        """Takes the arrays that have a row for each arc, at first and whenever they have moved."""
        self.anaphors, self.antecedents, self.arc_values = rows["anaphors"], rows["antecedents"], rows["values"]
        self.arc_scores, self.last_scores = rows["scores"], rows["last_scores"]
        self.totals = np.empty(len(self.anaphors))
        if self.training:
            self.costs, self.targets, self.gradient = rows["costs"], rows["targets"], rows["gradient"]
            if self.has_vectors:
                self.met = rows["met"]

    cdef int use(self, Hypothesis hypothesis) except -1:
        cdef int32_t[:, ::1] table = hypothesis.table
        cdef uint64_t[::1] signatures = hypothesis.signatures
        self.root, self.size, self.latest = &table[ROOT, 0], &table[COUNT, 0], &table[LATEST, 0]
        self.earlier, self.later = &table[EARLIER, 0], &table[LATER, 0]
        self.taken, self.order = &table[TAKEN, 0], &table[ORDER, 0]
        self.start, self.end, self.signature = &table[START, 0], &table[END, 0], &signatures[0]
        self.current, self.learns = hypothesis, self.training and hypothesis is self.main
        return 0

    cdef int begin(self, Hypothesis hypothesis) except -1:
        self.check_idle()
        if hypothesis is not self.current:
            self.use(hypothesis)
        self.is_busy = True
        return 0

    cdef int finish(self) except -1:
        error, self.error, self.is_busy = self.error, None, False
        if error is not None:
            raise error
        return 0

    cpdef check_idle(self):
        if self.is_busy:
            raise RuntimeError("an entity feature or another thread cannot use the entities")

    # An entity is a list linked in text order. Its root is its first member, and 0 ends the list.

    cdef void join(self, int anaphor, int antecedent) noexcept nogil:
        cdef int a = self.root[anaphor], b = self.root[antecedent], first = min(a, b), end = 0
        if antecedent == 0 or a == b:
            return
        self.size[first] = self.size[a] + self.size[b]
        self.signature[first] = self.signature[a] + self.signature[b]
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
                self.signature[root] -= self.signature[mention]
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

    cdef list entity_of(self, int mention):
        found, mention = [], self.root[mention]
        while mention:
            found.append(mention)
            mention = self.later[mention]
        return found

    cdef void ask_plugins(self, int anaphor, int root) noexcept with gil:
        """Fill `answers`. A plugin's error is raised once the work in hand is done."""
        cdef Py_ssize_t at
        if self.error is not None:
            return
        try:
            key = self.signature[root] + spread(self.n_nodes + anaphor)
            found = self.described.get(key)
            if found is None:
                found = self.described[key] = self.describe(anaphor, self.entity_of(root))
            for at in range(self.answers.shape[0]):
                self.answers[at] = found[at]
        except BaseException as error:
            self.error = error

    cdef double features(self, int arc, float delta) noexcept nogil:
        """The weight of the arc's entity features, after adding `delta` to each."""
        cdef int anaphor = self.anaphors[arc], antecedent = self.antecedents[arc]
        cdef int root = self.root[antecedent], own = self.root[anaphor]
        # Between two lone mentions, the arc's own features say all that the built-in atoms can.
        cdef bint are_lone = self.size[root] + self.size[own] == 2
        if antecedent == 0 or (are_lone and not self.has_plugins):
            return 0
        if self.has_plugins:
            self.ask_plugins(anaphor, root)
        cdef int32_t[MEMBERS] members
        cdef int n = self.nearest_members(arc, members), last = members[0], at, member, kind, slot
        cdef const uint32_t* column
        cdef uint32_t value
        for at in range(self.atoms.shape[0]):
            kind, slot = self.atoms[at, 0], self.atoms[at, 1]
            if kind >= OF_ARC:
                self.values[at] = self.arc_values[arc, slot] if kind == OF_ARC else self.answers[slot]
                continue
            column = &self.columns[slot, 0]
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
            if are_lone and self.templates[at, NEEDS_MEMBERS]:
                continue
            value = <uint32_t>self.templates[at, SEED]
            for slot in range(FIRST_ATOM, self.templates.shape[1]):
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

    cdef void score_arcs(self, int mention) noexcept nogil:
        cdef int start = self.start[mention], end = self.end[mention]
        cdef int64_t version = 0 if self.kernel is None else self.kernel.weights.version
        if start < end and (self.scored[mention, 0] != version or self.scored[mention, 1] != start):
            if self.kernel is not None:
                self.kernel.score_arcs(&self.anaphors[start], &self.antecedents[start], end - start, start, &self.arc_scores[start])
            self.scored[mention, 0], self.scored[mention, 1] = version, start
            self.rank(mention, start, end)

    cdef inline double total(self, int arc) noexcept nogil:
        """In training it includes the cost."""
        return self.arc_scores[arc] + self.features(arc, 0) + self.learned(arc) + (self.costs[arc] if self.training else 0)

    cdef void evaluate(self, int mention) noexcept nogil:
        """Fill `totals` for the mention's arcs."""
        cdef int arc
        self.score_arcs(mention)
        for arc in range(self.start[mention], self.end[mention]):
            self.totals[arc] = self.total(arc)

    cdef int best_target(self, int mention) noexcept nogil:
        cdef int arc, found = -1
        for arc in range(self.start[mention], self.end[mention]):
            if self.targets[arc] and (found < 0 or self.totals[arc] > self.totals[found]):
                found = arc
        return found

    cdef int best_without_cost(self, int mention) noexcept nogil:
        cdef int arc, found = self.start[mention]
        for arc in range(found + 1, self.end[mention]):
            if self.totals[arc] - self.costs[arc] > self.totals[found] - self.costs[found]:
                found = arc
        return found

    cdef void move_arc(self, int arc, bint is_shared, float delta) noexcept nogil:
        """An arc that both sides of an update have may still meet other entities in each."""
        self.features(arc, delta * self.rate)
        if not is_shared:
            self.gradient[arc] -= delta
            if self.kernel is not None:
                self.kernel.update_arc(self.anaphors[arc], self.antecedents[arc], arc, 0, delta)

    cdef void move(self, const int32_t* arcs, const int32_t* others, int n, float delta) noexcept nogil:
        """Move the weights toward or away from a run of decisions, and leave it undone."""
        cdef int at
        for at in range(n):
            self.move_arc(arcs[at], arcs[at] == others[at], delta)
            if at < n - 1:
                self.play(arcs + at, 1)
        self.rewind(arcs, n - 1)

    cdef void update_run(self, const int32_t* gold, const int32_t* predicted, int n) noexcept nogil:
        self.move(gold, predicted, n, 1)
        self.move(predicted, gold, n, -1)
        self.updates += 1

    cdef void advance(self, int steps) noexcept nogil:
        self.weights.step += steps
        if self.kernel is not None:
            self.kernel.weights.step += steps

    cdef void take(self, int arc) noexcept nogil:
        """The mention's arcs must have been scored, if perhaps by weights that have since moved."""
        cdef int mention = self.anaphors[arc], other
        if not self.training and self.current is self.main:
            self.evaluate(mention)
            for other in range(self.start[mention], self.end[mention]):
                self.last_scores[other] = self.totals[other]  # what the decision was made on
        elif self.learns and self.has_vectors:  # the entities, for the network to learn from
            for other in range(self.start[mention], self.end[mention]):
                self.nearest_members(other, &self.met[other, 0])
        self.current.score += self.total(arc)
        self.current.correct = self.current.correct and (not self.training or self.targets[arc])
        self.taken[mention] = self.order[self.current.length] = arc
        self.current.length += 1
        self.join(mention, self.antecedents[arc])
        if self.learns and not self.holds_steps:
            self.advance(1)

    def scores(self, Hypothesis hypothesis not None, int mention):
        self.begin(hypothesis)
        self.evaluate(mention)
        self.finish()
        return np.array(self.totals[self.start[mention]:self.end[mention]])

    def link(self, Hypothesis hypothesis not None, int32_t arc, bint may_learn=True):
        cdef int32_t mention = self.anaphors[arc], gold, predicted = arc
        self.begin(hypothesis)
        self.score_arcs(mention)
        if may_learn and self.learns and not self.targets[arc]:
            self.evaluate(mention)
            gold = self.best_target(mention)
            # Go on as prediction would, so that training meets the entities that it will meet.
            arc = self.best_without_cost(mention)
            if gold >= 0:
                self.update_run(&gold, &predicted, 1)
        self.take(arc)
        self.finish()

    def members(self, Hypothesis hypothesis not None, int mention):
        self.begin(hypothesis)
        self.finish()
        return self.entity_of(mention)

    def update(self, Hypothesis gold not None, Hypothesis predicted not None):
        """Move the weights toward one hypothesis and away from the other, from where they part."""
        cdef const int32_t[::1] path, others
        cdef int at, shared = min(gold.length, predicted.length)
        shared = np.append(gold.path[:shared] != predicted.path[:shared], True).argmax()
        for own, other, delta in ((gold, predicted, 1), (predicted, gold, -1)):
            path, others = own.path, other.choices
            self.begin(Hypothesis(own.starts, own.ends))
            for at in range(path.shape[0]):
                if at >= shared:
                    self.move_arc(path[at], others[self.anaphors[path[at]]] == path[at], delta)
                self.play(&path[at], 1)
            self.finish()
        self.updates += 1

    cdef int extend(self, const Path* beam, int n, int depth, int mention, Path* out, int width) noexcept nogil:
        """The best ways to add the mention, with one arc into each entity. Returns their number."""
        cdef int32_t[MAX_WIDTH] parents, arcs, roots
        cdef double[MAX_WIDTH] scores
        cdef int count = 0, parent, arc, at, root
        cdef double score
        for parent in range(n):
            self.play(beam[parent].arcs, depth)
            self.evaluate(mention)
            for arc in range(self.start[mention], self.end[mention]):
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

    cdef void settle(self, const Path* best, int depth) noexcept nogil:
        cdef int at, arc
        for at in range(depth):
            arc = best.arcs[at]
            if self.learns and not self.targets[arc]:  # as in `link`
                self.evaluate(self.anaphors[arc])
                arc = self.best_without_cost(self.anaphors[arc])
            self.take(arc)

    def beam(self, Hypothesis hypothesis not None, int width, int kind):
        """Left to right. After an update, or SEGMENT decisions, one hypothesis is settled."""
        if not 1 <= width <= MAX_WIDTH:
            raise ValueError(f"the width of the beam must be from 1 to {MAX_WIDTH}")
        cdef Path[MAX_WIDTH] beam, extended
        cdef Path gold, worst, worst_gold
        cdef int mention, n = 1, depth = 0, worst_depth = 0, at, arc, played = 0
        cdef int final = np.flatnonzero(hypothesis.ends > hypothesis.starts).max(initial=0)
        cdef double violation = 0
        cdef bint lost
        delayed = []
        self.begin(hypothesis)
        # Dropout goes by the step, so a delayed update needs the step that its scores had.
        self.holds_steps = self.learns and kind == DELAYED_LASO
        with nogil:
            for mention in range(1, final + 1):
                if self.start[mention] == self.end[mention]:
                    continue
                if depth == 0:
                    n, beam[0].score, beam[0].correct, gold.score, worst_depth = 1, 0, True, 0, 0
                n = self.extend(beam, n, depth, mention, extended, width)
                memcpy(beam, extended, n * sizeof(Path))
                lost = False
                if self.learns:
                    self.play(gold.arcs, depth)
                    self.evaluate(mention)
                    self.rewind(gold.arcs, depth)
                    arc = self.best_target(mention)
                    gold.arcs[depth] = arc = arc if arc >= 0 else beam[0].arcs[depth]
                    gold.score += self.totals[arc]
                    lost = kind != MAX_VIOLATION
                    for at in range(n):
                        lost = lost and not beam[at].correct
                    if kind != MAX_VIOLATION:
                        worst_depth = 0
                    if not beam[0].correct and (worst_depth == 0 or beam[0].score - gold.score > violation):
                        worst, worst_gold, worst_depth, violation = beam[0], gold, depth + 1, beam[0].score - gold.score
                depth += 1
                if lost or depth == SEGMENT or mention == final:
                    if worst_depth and self.holds_steps:
                        with gil:
                            delayed.append((hypothesis.length, worst_depth, worst_gold, worst))
                    elif worst_depth:
                        self.update_run(worst_gold.arcs, worst.arcs, worst_depth)
                    self.settle(&gold if worst_depth and kind >= LASO else &beam[0], depth)
                    depth = 0
        cdef const int32_t* path = self.order
        if delayed:
            self.use(Hypothesis(hypothesis.starts, hypothesis.ends))
        for at, depth, gold, worst in delayed:
            self.play(path + played, at - played)
            self.update_run(gold.arcs, worst.arcs, depth)
            played = at
        if self.holds_steps:
            self.advance(hypothesis.length)
        self.holds_steps = False
        self.finish()
