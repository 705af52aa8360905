"""Loops over a document's layers and its mentions' columns, which the attributes are made of."""

cimport cython
from cpython.dict cimport PyDict_GetItemWithError
from cpython.object cimport PyObject

cdef enum:
    REMEMBERED = 1 << 16


cdef inline list listed(values):
    return values if type(values) is list else list(values)


@cython.boundscheck(True)
@cython.wraparound(True)
def take(layer, nodes):
    """`layer[node]` for each node."""
    cdef Py_ssize_t node
    return [layer[node] for node in listed(nodes)]


@cython.boundscheck(True)
def capped(tuple steps, counts):
    """`steps[count]` for each count, and the last step for any that is larger."""
    cdef Py_ssize_t count, last = len(steps) - 1
    return [steps[min(count, last)] for count in listed(counts)]


def where(layer, wanted):
    """The positions of the values that are among the `wanted`."""
    cdef set among = set(wanted)
    cdef Py_ssize_t at
    return [at for at, value in enumerate(listed(layer)) if value in among]


def ranks(values):
    """For each value, how many times it has come before."""
    cdef dict seen = {}
    cdef list counts = []
    cdef Py_ssize_t count
    for value in listed(values):
        count = seen.get(value, 0)
        counts.append(count)
        seen[value] = count + 1
    return counts


@cython.boundscheck(True)
def words_in(layer, tags, wanted, groups, Py_ssize_t most):
    """For each group of nodes, the layer's values at the first `most` whose tags are `wanted`."""
    cdef list values = listed(layer), result = [], words
    cdef set among = set(wanted)
    cdef bytearray flags = bytearray([tag in among for tag in listed(tags)])
    cdef Py_ssize_t at, node
    for nodes in groups:
        words = []
        for at in range(min(len(nodes), most)):
            node = nodes[at]
            if flags[node]:
                words.append(values[node])
        result.append(words)
    return result


@cython.boundscheck(True)
def beside(layer, nodes, Py_ssize_t step, set edges, at_edge):
    """The value a `step` from each node, unless an edge, which is before a node, lies between."""
    cdef Py_ssize_t node
    return [at_edge if node + (step > 0) in edges else layer[node + step] for node in listed(nodes)]


cdef class Remembered:
    """Maps a pure function over one column or several, and calls it once for each distinct row."""

    cdef object function
    cdef dict known

    def __init__(self, function):
        self.function, self.known = function, {}

    def __call__(self, column, *others):
        cdef list result = []
        cdef PyObject* found
        for row in zip(column, *others, strict=True) if others else listed(column):
            found = PyDict_GetItemWithError(self.known, row)
            if found != NULL:
                result.append(<object>found)
                continue
            value = self.function(*row) if others else self.function(row)
            if len(self.known) >= REMEMBERED:
                self.known.clear()
            self.known[row] = value
            result.append(value)
        return result
