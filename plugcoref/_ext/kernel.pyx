"""Forms the features of arcs from integers, and sums or updates their weights.

A feature's place among the weights is the sum of a hash of the anaphor's values, a hash of the
antecedent's, and a small number made of pair comparisons, so the last keeps to a cache line or
two. The loops run over one anaphor's antecedents for one template at a time. `features/program.py`
builds the tables that are read here. `columns` and `antecedent_parts` have a row for each mention,
so that a far antecedent costs a few lines of cache, and not one for each template.

Features of a plugin's pair features and numbers cannot be formed that way. They are listed: a row
of places and values for each arc, which callers name by its position among the graph's arcs.
"""

import numpy as np

cimport cython
from libc.math cimport sqrt
from libc.string cimport memset

from .mixing cimport mix

cdef extern from *:
    """
    #ifdef __GNUC__
    #define prefetch __builtin_prefetch
    #else
    #define prefetch(address)
    #endif
    #define touch(address) ((void)*(const volatile char*)(address))
    """
    void prefetch(const void* address) noexcept nogil
    void touch(const void* address) noexcept nogil

cdef enum:
    SAME, OVERLAP, DISTANCE, NESTING, SIMILARITY  # comparisons

cdef enum:
    NEW = 1  # kinds of group: on the arc to the dummy,
    ANAPHOR = 2  # or on other arcs, reading one mention
    ANTECEDENT = 4
    PAIR = 8  # or both

cdef enum:
    SUM, UPDATE, RECORD  # actions

cdef enum:
    KIND, BEGIN, END, CONDITION, ALLOWED  # a row of groups

cdef enum:
    SEED = 0  # a row of templates; a list of columns ends at -1
    ANAPHOR_COLUMNS = 1
    ANTECEDENT_COLUMNS = 5
    COMPARISONS = 9
    STRIDES = 13
    PART_ROW = 17
    MAX_ATOMS = 4

cdef enum:
    UNIT = 4096
    AHEAD = 32  # templates whose weights are fetched before the first is read
    LANES = 16
    LINE = 64  # bytes of cache
    ALL = -1  # in `compared`, for outcomes that are of all the arcs, and not of one group's

VECTOR_LENGTH = UNIT

cdef uint32_t LABEL_STRIDE = 0x9E3779B1U
LABEL_OFFSET = LABEL_STRIDE
cdef uint8_t[257] BUCKETS
cdef uint8_t[BATCH] ZEROS

DISTANCE_LIMITS = (0, 1, 2, 3, 4, 6, 9, 14, 22, 35, 63, 127, 255)
for _distance in range(257):
    BUCKETS[_distance] = sum([_distance > _limit for _limit in DISTANCE_LIMITS])


@cython.final
cdef class Weights:
    """A power of two of weights. While training, also what their lazy average needs."""

    def __init__(self, array, bint training=False):
        cdef float[::1] values = array
        cdef double[::1] totals
        if len(array) < 1 or len(array) & (len(array) - 1):
            raise ValueError("the number of weights must be a power of two")
        self.array, self.values, self.mask = array, &values[0], len(array) - 1
        self.steady_share = 1
        if training:
            totals = self.totals_array = np.zeros(len(array), dtype=np.float64)
            self.totals = &totals[0]

    cdef void add(self, uint32_t index, float delta) noexcept nogil:
        if self.squares != NULL:
            self.squares[index] += delta * delta
            delta *= self.rate / sqrt(self.squares[index])
        self.values[index] += delta
        self.totals[index] += <double>delta * self.step

    def use_adagrad(self, float rate, float first_square):
        """Each weight's steps then shrink with the root of the sum of its squared steps."""
        cdef float[::1] squares = np.full(len(self.array), first_square, dtype=np.float32)
        self.squares_array, self.squares, self.rate = squares, &squares[0], rate

    def discount_steady_terms(self):
        """Scale the terms that never sit out by the share of the others that stays.

        Otherwise they count for less in prediction, where all the others are there.
        """
        self.steady_share = 1 - self.dropout / 4294967296.0
        self.version += 1

    def averaged(self):
        """The mean of the weights as they stood after each step."""
        result = np.zeros_like(self.array)
        cdef float[::1] out = result
        cdef Py_ssize_t at
        if self.totals != NULL and self.step:
            for at in range(out.shape[0]):
                out[at] = <float>(self.values[at] - self.totals[at] / self.step)
        return result


cdef inline uint8_t overlap(const uint32_t* a, const uint32_t* a_end, const uint32_t* b, const uint32_t* b_end) noexcept nogil:
    cdef Py_ssize_t a_size = a_end - a, b_size = b_end - b, shared = 0
    while a < a_end and b < b_end:
        shared += a[0] == b[0]
        a, b = a + (a[0] <= b[0]), b + (b[0] <= a[0])
    return 3 if shared == 0 else 4 + (shared == a_size) + 2 * (shared == b_size)


cdef inline uint8_t similarity(const short* a, const short* b, Py_ssize_t size) noexcept nogil:
    """The cosine of two vectors of length UNIT, in twentieths up to a half and then in tenths."""
    cdef int32_t product = 0
    cdef Py_ssize_t at
    for at in range(size):
        product += a[at] * b[at]
    product = max(0, product) // (UNIT * UNIT // 20)
    return product if product < 10 else min(14, 5 + product // 2)


cdef inline void fetch(const void* start, Py_ssize_t size) noexcept nogil:
    """By real reads, which are quicker for a whole table than as many prefetches."""
    cdef Py_ssize_t at
    for at in range(size // LINE):
        touch(<const char*>start + at * LINE)


cdef inline Py_ssize_t batch_end(const int32_t* anaphors, Py_ssize_t start, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t end = start + 1
    while end < n and end - start < BATCH and anaphors[end] == anaphors[start]:
        end += 1
    return end


@cython.final
cdef class Kernel:
    """One program's features over one graph. Not to be shared between threads."""

    def __init__(self, program, encoded, Weights weights not None, scored_labels, listed=None):
        self.weights, self.updated = weights, None
        self.scored_labels = np.asarray(scored_labels, dtype=np.uint8)
        self.n_labels = len(scored_labels)
        self.read_listed(listed)
        self.comparisons = program.comparison_table
        self.groups = program.group_table
        self.templates = program.template_table
        self.columns = encoded.columns
        self.set_offsets = encoded.set_offsets
        self.set_members = encoded.set_members
        self.signatures = encoded.signatures
        self.vectors = encoded.vectors
        self.anaphor_gates = encoded.anaphor_gates
        self.antecedent_gates = encoded.antecedent_gates
        self.n_mentions = len(encoded.anaphor_gates)
        self.outcomes = np.zeros((len(program.comparison_table) + 1, BATCH), dtype=np.uint8)
        self.compared = np.zeros(len(program.comparison_table) + 1, dtype=np.int8)
        self.antecedent_scores = np.zeros((self.n_labels, self.n_mentions), dtype=np.float32)
        self.antecedent_versions = np.full((self.n_labels, self.n_mentions), -1, dtype=np.int64)
        rows = program.template_table[:, PART_ROW].max(initial=0) + 1
        self.antecedent_parts = np.empty((self.n_mentions, rows), dtype=np.uint32)
        cdef int template, row, mention
        with nogil:
            for mention in range(self.n_mentions):
                for template in range(self.templates.shape[0]):
                    row = self.templates[template, PART_ROW]
                    if row >= 0:
                        self.antecedent_parts[mention, row] = self.part(template, ANTECEDENT_COLUMNS, mention)

    def read_listed(self, listed):
        """Takes the listed features of other arcs, or of more."""
        self.listed = listed
        if listed is not None:
            self.listed_places, self.listed_values, self.listed_seeds = listed
            self.n_listed = len(self.listed_seeds)

    cdef inline uint32_t part(self, int template, int side, int mention) noexcept nogil:
        cdef const int32_t* row = &self.templates[template, 0]
        cdef uint32_t h = <uint32_t>row[SEED] + side
        cdef int at
        for at in range(side, side + MAX_ATOMS):
            if row[at] < 0:
                break
            h = mix(h + self.columns[mention, row[at]])
        return h

    cdef void warm(self) noexcept nogil:
        """Read the graph's tables in order, which is quicker than missing each line in turn."""
        fetch(&self.columns[0, 0], self.columns.shape[1] * self.n_mentions * sizeof(uint32_t))
        fetch(&self.antecedent_parts[0, 0], self.antecedent_parts.shape[1] * self.n_mentions * sizeof(uint32_t))

    cdef inline const uint8_t* outcome(self, int which, int selection, int anaphor, const int32_t* antecedents, int n) noexcept nogil:
        """As `compare`, unless it was last made for the same `selection` of this visit's arcs."""
        if self.compared[which] != selection:
            self.compared[which] = selection
            self.compare(which, anaphor, antecedents, n)
        return &self.outcomes[which, 0]

    cdef const uint8_t* compare(self, int which, int anaphor, const int32_t* antecedents, int n) noexcept nogil:
        """The outcome of one comparison for each antecedent."""
        cdef uint8_t* out = &self.outcomes[which, 0]
        cdef int kind = self.comparisons[which, 0], j
        cdef Py_ssize_t b, width = self.columns.shape[1]
        cdef int left = self.comparisons[which, 1], right = self.comparisons[which, 2]
        cdef const uint32_t* values
        cdef const uint32_t* ends
        cdef const uint32_t* members
        cdef const uint64_t* signatures
        cdef uint32_t own, own_end, other
        cdef uint64_t signature
        cdef int64_t gap
        if kind == SAME:
            own, values = self.columns[anaphor, left], &self.columns[0, right]
            for j in range(n):
                other = values[antecedents[j] * width]
                out[j] = ((own != 0) & (other != 0)) << (own == other)
        elif kind == DISTANCE:
            own, values = self.columns[anaphor, left], &self.columns[0, right]
            for j in range(n):
                gap = <int64_t><int32_t>own - <int32_t>values[antecedents[j] * width]
                out[j] = BUCKETS[256 if gap > 256 else gap] if gap >= 0 else 14
        elif kind == NESTING:
            values, ends = &self.columns[0, left], &self.columns[0, right]
            own, own_end = values[anaphor * width], ends[anaphor * width]
            for j in range(n):
                b = antecedents[j] * width
                out[j] = (((values[b] <= own) & (own_end <= ends[b]))
                          + 2 * ((own <= values[b]) & (ends[b] <= own_end)))
        elif kind == SIMILARITY:
            own, values = self.columns[anaphor, left], &self.columns[0, right]
            for j in range(n):
                other = values[antecedents[j] * width]
                out[j] = similarity(&self.vectors[own, 0], &self.vectors[other, 0], self.vectors.shape[1])
        else:
            signature, signatures = self.signatures[left, anaphor], &self.signatures[right, 0]
            members = &self.set_members[0]
            for j in range(n):
                b = antecedents[j]
                if signature & signatures[b]:
                    out[j] = overlap(
                        members + self.set_offsets[left, anaphor],
                        members + self.set_offsets[left, anaphor + 1],
                        members + self.set_offsets[right, b],
                        members + self.set_offsets[right, b + 1],
                    )
                else:
                    out[j] = (signatures[b] != 0) + 2 * (signature != 0)
        return out

    cdef void visit(self, int kinds, int action, int anaphor, const int32_t* antecedents, int n, int label, float* scores) noexcept nogil:
        """Act on the features of at most BATCH arcs, in the groups of the given kinds."""
        cdef int32_t[BATCH] slots, chosen
        cdef int32_t[AHEAD] active
        cdef uint32_t[AHEAD * BATCH] places
        cdef float[BATCH] sums
        cdef int group, template, end, at, j, m, count, allowed, selection
        cdef uint32_t dropout, step = <uint32_t>self.weights.step
        cdef uint32_t mask = 0x7FFFFFFF if action == RECORD else self.weights.mask
        cdef const float* weights = self.weights.values
        cdef const uint32_t* row
        cdef const uint8_t* outcome
        cdef const uint64_t* gates = &self.antecedent_gates[0]
        if kinds & (PAIR | NEW):
            memset(&self.compared[0], 0, self.compared.shape[0])
        for group in range(self.groups.shape[0]):
            if not (self.groups[group, KIND] & kinds and self.anaphor_gates[anaphor] >> group & 1):
                continue
            # Antecedents' own sums are kept from step to step, so their templates never sit out.
            dropout = 0 if self.groups[group, KIND] == ANTECEDENT else self.weights.dropout
            outcome, allowed = ZEROS, 1
            if self.groups[group, CONDITION] >= 0:
                outcome = self.outcome(self.groups[group, CONDITION], ALL, anaphor, antecedents, n)
                allowed = self.groups[group, ALLOWED]
            m = 0
            for j in range(n):
                slots[m], chosen[m], sums[j] = j, antecedents[j], 0
                m += (gates[antecedents[j]] >> group) & (allowed >> outcome[j]) & 1
            if m == 0:
                continue
            selection = ALL if slots[m - 1] == m - 1 and m >= n - 1 else group + 1
            template, end = self.groups[group, BEGIN], self.groups[group, END]
            while template < end:
                count = 0
                while template < end and count < AHEAD:
                    active[count] = template
                    count += mix(<uint32_t>self.templates[template, SEED] + step) >= dropout
                    template += 1
                for at in range(count):
                    if selection == ALL:
                        self.place(active[at], ALL, anaphor, antecedents, n, m, label, mask, places + at * m)
                    else:
                        self.place(active[at], selection, anaphor, chosen, m, m, label, mask, places + at * m)
                if action == SUM:
                    for j in range(count * m):
                        prefetch(weights + places[j])
                    for at in range(count):
                        row = places + at * m
                        for j in range(m):
                            sums[j] += weights[row[j]]
                elif action == UPDATE:
                    for at in range(count):
                        prefetch(self.weights.totals + places[at])
                    for at in range(count):
                        self.weights.add(places[at], self.delta)
                else:
                    for at in range(count):
                        for j in range(m):
                            self.record[slots[j] * self.templates.shape[0] + active[at]] = places[at * m + j]
            if action == SUM:
                for j in range(m):
                    scores[slots[j]] += sums[j]

    cdef inline void place(self, int template, int selection, int anaphor, const int32_t* antecedents, int n, int m, int label, uint32_t mask, uint32_t* places) noexcept nogil:
        """The template's place for the first `m` of the `n` antecedents of a selection."""
        cdef const int32_t* row = &self.templates[template, 0]
        cdef uint32_t base = self.part(template, ANAPHOR_COLUMNS, anaphor) + label * LABEL_STRIDE
        cdef const uint32_t* parts
        cdef const uint8_t* outcome
        cdef unsigned short[BATCH] steps
        cdef unsigned short stride
        cdef Py_ssize_t width = self.antecedent_parts.shape[1]
        cdef int atom, j, block, blocks = (m + LANES - 1) // LANES
        if row[COMPARISONS] < 0 and row[PART_ROW] >= 0:
            parts = &self.antecedent_parts[0, row[PART_ROW]]
            for j in range(m):
                places[j] = (base + parts[antecedents[j] * width]) & mask
            return
        # Whole blocks, which the compiler makes vector instructions of with no loop for the rest.
        for block in range(blocks):
            for j in range(LANES):
                steps[block * LANES + j] = 0
        for atom in range(MAX_ATOMS):
            if row[COMPARISONS + atom] < 0:
                break
            outcome = self.outcome(row[COMPARISONS + atom], selection, anaphor, antecedents, n)
            stride = row[STRIDES + atom]
            for block in range(blocks):
                for j in range(LANES):
                    steps[block * LANES + j] += stride * outcome[block * LANES + j]
        if row[PART_ROW] >= 0:
            parts = &self.antecedent_parts[0, row[PART_ROW]]
            for j in range(m):
                places[j] = (base + parts[antecedents[j] * width] + steps[j]) & mask
        else:
            for block in range(blocks):
                for j in range(LANES):
                    places[block * LANES + j] = (base + steps[block * LANES + j]) & mask

    cdef float visit_listed(self, Py_ssize_t row, int label, float delta) noexcept nogil:
        """The weight of an arc's listed features, after adding `delta` times its value to each."""
        cdef uint32_t place, dropout = self.weights.dropout
        cdef float total = 0, value
        cdef Py_ssize_t at
        for at in range(self.n_listed):
            value = self.listed_values[row, at]
            if value == 0 or (dropout and mix(self.listed_seeds[at] + <uint32_t>self.weights.step) < dropout):
                continue
            place = (self.listed_places[row, at] + label * LABEL_STRIDE) & self.weights.mask
            if delta:
                self.weights.add(place, delta * value)
            total += value * self.weights.values[place]
        return total

    cdef void score_batch(self, int anaphor, const int32_t* antecedents, int n, int label, float* scores) noexcept nogil:
        cdef int32_t[BATCH] stale
        cdef float[BATCH] fresh
        cdef float* known = &self.antecedent_scores[label, 0]
        cdef int64_t* versions = &self.antecedent_versions[label, 0]
        cdef float linked = 0
        cdef int j, m = 0
        cdef int32_t dummy = 0, itself = anaphor
        stale[0] = 0
        # A term that reads one mention is summed once, for as long as the weights stand.
        for j in range(n):
            stale[m], fresh[j] = antecedents[j], 0
            m += versions[antecedents[j]] != self.weights.version
        self.visit(ANTECEDENT, SUM, anaphor, stale, m, label, fresh)
        for j in range(m):
            known[stale[j]], versions[stale[j]] = fresh[j] * self.weights.steady_share, self.weights.version
        self.visit(ANAPHOR, SUM, anaphor, &itself, 1, label, &linked)
        for j in range(n):
            scores[j] = linked + known[antecedents[j]]
        self.visit(PAIR, SUM, anaphor, antecedents, n, label, scores)
        for j in range(n):
            if antecedents[j] == 0:
                scores[j] = 0
                self.visit(NEW, SUM, anaphor, &dummy, 1, label, scores + j)

    cdef void score_arcs(self, const int32_t* anaphors, const int32_t* antecedents, Py_ssize_t n, Py_ssize_t row, double* scores) noexcept nogil:
        """Fill `scores`, which has a row of labels for each arc. `row` is the first arc's."""
        cdef float[BATCH] batch
        cdef Py_ssize_t start = 0, end, j
        cdef int label
        while start < n:
            end = batch_end(anaphors, start, n)
            for label in range(self.n_labels):
                if self.scored_labels[label]:
                    self.score_batch(anaphors[start], antecedents + start, end - start, label, batch)
                    for j in range(start, end if self.n_listed else start):
                        batch[j - start] += self.visit_listed(row + j, label, 0)
                for j in range(start, end):
                    scores[j * self.n_labels + label] = batch[j - start] if self.scored_labels[label] else 0
            start = end

    cdef void update_arc(self, int anaphor, int antecedent, Py_ssize_t row, int label, float delta) noexcept nogil:
        cdef int32_t only = antecedent
        if self.scored_labels[label]:
            self.delta = delta
            if self.updated is not None and 0 <= row < self.updated.shape[0]:
                self.updated[row] = 1
            self.visit(ANAPHOR | ANTECEDENT | PAIR if antecedent else NEW, UPDATE, anaphor, &only, 1, label, NULL)
            self.visit_listed(row, label, delta)
            self.weights.version += 1

    cdef int check(self, const int32_t[::1] anaphors, const int32_t[::1] antecedents, Py_ssize_t row=0) except -1:
        cdef Py_ssize_t at
        if anaphors.shape[0] != antecedents.shape[0]:
            raise ValueError("anaphors and antecedents differ in number")
        if self.n_listed and not 0 <= row <= self.listed_places.shape[0] - anaphors.shape[0]:
            raise ValueError("no features are listed for these arcs")
        for at in range(anaphors.shape[0]):
            if not (0 < anaphors[at] < self.n_mentions and 0 <= antecedents[at] < self.n_mentions):
                raise ValueError("an arc is not between mentions of this graph")
        return 0

    def score(self, const int32_t[::1] anaphors, const int32_t[::1] antecedents, Py_ssize_t row=0):
        self.check(anaphors, antecedents, row)
        result = np.empty((anaphors.shape[0], self.n_labels), dtype=np.float64)
        cdef double[:, ::1] scores = result
        if anaphors.shape[0]:
            with nogil:
                self.score_arcs(&anaphors[0], &antecedents[0], anaphors.shape[0], row, &scores[0, 0])
        return result

    def update(self, int anaphor, int antecedent, Py_ssize_t row, int label, float delta):
        if self.weights.totals == NULL or not 0 <= label < self.n_labels:
            raise ValueError("these weights are not in training, or have no such label")
        if not (0 < anaphor < self.n_mentions and 0 <= antecedent < self.n_mentions):
            raise ValueError("the arc is not between mentions of this graph")
        if self.n_listed and not 0 <= row < self.listed_places.shape[0]:
            raise ValueError("no features are listed for this arc")
        self.update_arc(anaphor, antecedent, row, label, delta)

    def places_of(self, const int32_t[::1] anaphors, const int32_t[::1] antecedents):
        """Each template's place in 31 bits, one row an arc, and -1 where it does not apply."""
        self.check(anaphors, antecedents)
        result = np.full((anaphors.shape[0], self.templates.shape[0]), -1, dtype=np.int32)
        cdef int32_t[:, ::1] out = result
        cdef Py_ssize_t start = 0, end, at
        with nogil:
            while start < anaphors.shape[0] and self.templates.shape[0]:
                end = batch_end(&anaphors[0], start, anaphors.shape[0])
                self.record = &out[start, 0]
                self.visit(ANAPHOR | ANTECEDENT | PAIR, RECORD, anaphors[start], &antecedents[start], end - start, 0, NULL)
                for at in range(start, end):
                    if antecedents[at] == 0:
                        self.record = &out[at, 0]
                        self.visit(NEW, RECORD, anaphors[at], &antecedents[at], 1, 0, NULL)
                start = end
        return result

    def outcomes_of(self, const int32_t[::1] anaphors, const int32_t[::1] antecedents):
        """The outcome of every comparison, one row an arc."""
        self.check(anaphors, antecedents)
        result = np.empty((anaphors.shape[0], self.comparisons.shape[0]), dtype=np.uint8)
        cdef uint8_t[:, ::1] out = result
        cdef Py_ssize_t start = 0, end, at
        cdef const uint8_t* outcome
        cdef int which
        with nogil:
            while start < anaphors.shape[0]:
                end = batch_end(&anaphors[0], start, anaphors.shape[0])
                for which in range(self.comparisons.shape[0]):
                    outcome = self.compare(which, anaphors[start], &antecedents[start], end - start)
                    for at in range(start, end):
                        out[at, which] = outcome[at - start]
                start = end
        return result
