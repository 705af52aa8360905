"""Graph nodes that sort at C speed, and the step from lists of pairs to arrays."""

import numpy as np

cimport cython
from libc.stdint cimport int32_t


@cython.auto_pickle(True)  # for the errors of an analysis, which hold nodes
cdef class GraphNode:
    cdef readonly object graph
    cdef readonly int index

    def __init__(self, graph, int index):
        self.graph = graph
        self.index = index

    def __hash__(self):
        return self.index

    def __eq__(self, other):
        return self is other

    def __lt__(self, GraphNode other not None):
        return self.index < other.index

    def __le__(self, GraphNode other not None):
        return self.index <= other.index

    def __gt__(self, GraphNode other not None):
        return self.index > other.index

    def __ge__(self, GraphNode other not None):
        return self.index >= other.index


def compile_pairs(graph, list substructures):
    """Anaphors, antecedents and offsets. A ValueError holds the first item that is no arc."""
    cdef Py_ssize_t size = sum(map(len, substructures)), at = 0, row = 0
    arrays = (
        np.empty(size, dtype=np.int32),
        np.empty(size, dtype=np.int32),
        np.zeros(len(substructures) + 1, dtype=np.int32),
    )
    cdef int32_t[::1] anaphors = arrays[0], antecedents = arrays[1], offsets = arrays[2]
    for substructure in substructures:
        for arc in <list?>substructure:
            if not (isinstance(arc, (tuple, list)) and len(arc) == 2):
                raise ValueError(arc)
            anaphor, antecedent = arc
            if not (isinstance(anaphor, GraphNode) and isinstance(antecedent, GraphNode)):
                raise ValueError(arc)
            if (<GraphNode>anaphor).graph is not graph or (<GraphNode>antecedent).graph is not graph:
                raise ValueError(arc)
            anaphors[at] = (<GraphNode>anaphor).index
            antecedents[at] = (<GraphNode>antecedent).index
            at += 1
        row += 1
        offsets[row] = at
    return arrays
