# cython: boundscheck=True, wraparound=True
"""Walks over a document's trees. What a phrase's head is, `syntax/constituency.py` decides."""

import numpy as np

from libc.stdint cimport int64_t


def read_phrases(list bits, tags, production, list heads, list deprels, root):
    """Fills in `heads` and `deprels`, and returns the nominal phrases, inner before outer.

    `bits` are the labels that open at each node, and how many phrases close there. `production`
    maps a label and its children's labels to a `Production`.
    """
    cdef list phrases = [], labels = []  # of each open phrase, followed by those of its children
    cdef Py_ssize_t node, closed, start, at, head, depth = 0, size = len(bits)
    cdef tuple bit, rule, relations
    for bit in bits:
        size += len(<tuple?>bit[0])
    # For each label, the first node of an open phrase or the head of a child.
    cdef int64_t[::1] nodes = np.empty(size, np.int64), starts = np.empty(size, np.int64)
    for node in range(len(bits)):
        bit = bits[node]
        for label in <tuple>bit[0]:
            starts[depth], nodes[len(labels)] = len(labels), node
            labels.append(label)
            depth += 1
        nodes[len(labels)] = node
        labels.append(tags[node])
        closed = bit[1]
        while closed and depth:
            closed, depth = closed - 1, depth - 1
            start = starts[depth]
            rule = <tuple>production(*labels[start:])
            at, relations = rule[0], rule[1]
            head = nodes[start + 1 + at]
            governor = <object>head  # one number for all its dependents
            for at in range(len(relations)):
                heads[nodes[start + 1 + at]] = governor
                deprels[nodes[start + 1 + at]] = relations[at]
            if rule[2]:
                phrases.append((labels[start], nodes[start], node, governor, rule[3]))
            del labels[start + 1:]
            labels[start], nodes[start] = rule[4], head
            if not depth:
                heads[head], deprels[head] = root, "root"
    return phrases


def children_of(list heads):
    cdef Py_ssize_t node, head
    cdef list children = [[] for _ in heads]
    for node in range(len(heads)):
        head = heads[node]
        if head >= 0:
            (<list>children[head]).append(node)
    return children


def first_dependents(list children, list relations, list nodes):
    """For each of the nodes, its first child by each relation."""
    cdef Py_ssize_t node
    return [{relations[child]: child for child in reversed(<list?>children[node])} for node in nodes]


def extents(list heads, list children, empty):
    """The first and last word of each node's subtree. `empty` nodes are no words."""
    cdef list firsts = list(range(len(heads))), lasts = firsts[:]
    cdef Py_ssize_t node, head, at = 0
    cdef list order = [node for node in range(len(heads)) if heads[node] < 0]
    while at < len(order):
        order.extend(children[order[at]])
        at += 1
    for node in reversed(order):
        head = heads[node]
        if head >= 0 and not (empty and node in empty):
            if <Py_ssize_t>firsts[node] < <Py_ssize_t>firsts[head]:
                firsts[head] = firsts[node]
            if <Py_ssize_t>lasts[node] > <Py_ssize_t>lasts[head]:
                lasts[head] = lasts[node]
    return firsts, lasts
