# cython: boundscheck=True, wraparound=True
"""Walks over a document's trees. What a phrase's head is, `syntax/constituency.py` decides."""


def read_phrases(list bits, tags, production, list heads, list deprels, root):
    """Fills in `heads` and `deprels`, and returns the nominal phrases, inner before outer.

    `bits` are the labels that open at each node, and how many phrases close there. `production`
    maps a label and its children's labels to a `Production`.
    """
    cdef list phrases = [], stack = [], labels = [], child_heads = []
    cdef Py_ssize_t node, closed, start, at
    cdef tuple bit, rule, relations
    for node in range(len(bits)):
        bit = bits[node]
        for label in <tuple?>bit[0]:
            stack.append((label, node, len(labels)))
        labels.append(tags[node])
        child_heads.append(node)
        closed = bit[1]
        while closed and stack:
            closed -= 1
            label, first, start = <tuple>stack.pop()
            rule = <tuple>production(label, *labels[start:])
            at, relations = rule[0], rule[1]
            head = child_heads[start + at]
            for at in range(len(relations)):
                child = child_heads[start + at]
                heads[child], deprels[child] = head, relations[at]
            if rule[2]:
                phrases.append((label, first, node, head, rule[3]))
            del labels[start + 1:], child_heads[start + 1:]
            labels[start], child_heads[start] = rule[4], head
            if not stack:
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
