"""Attribute values as 32-bit integers, the same on every platform and in every process."""

import numpy as np

from cpython.long cimport PyLong_AsLongAndOverflow
from libc.stdint cimport int32_t, uint32_t, uint64_t

from .mixing cimport mix


cdef uint32_t START = 2166136261U, PRIME = 16777619U  # of the FNV hash


cdef uint32_t _hash(object value) except? 0:
    """That of the value's text. Zero stands for a missing value, and for nothing else."""
    cdef uint32_t h = START
    cdef Py_UCS4 character
    cdef str text
    cdef long number
    cdef int overflow  # which makes the number -1
    if type(value) is str:
        text = <str>value
    elif value is None:
        return 0
    elif type(value) is bool:
        text = "True" if value is True else "False"
    elif type(value) is int and 0 <= (number := PyLong_AsLongAndOverflow(value, &overflow)) < 1000000000:
        return _hash_of_digits(number)
    else:
        text = format(value)
    if not text:
        return 0
    for character in text:
        h = (h ^ <uint32_t>character) * PRIME
    return mix(h) or 1


cdef inline uint32_t _hash_of_digits(uint32_t number) noexcept:
    """Formatting it would be the slow part."""
    cdef uint32_t h = START, unit = 1
    while number // unit >= 10:
        unit *= 10
    while unit:
        h = (h ^ (48 + number // unit % 10)) * PRIME
        unit //= 10
    return mix(h) or 1


def hash_value(value):
    return _hash(value)


def hash_column(values):
    """The hash of each value, after a 0 for the dummy mention."""
    result = np.zeros(len(values) + 1, dtype=np.uint32)
    cdef uint32_t[::1] out = result
    cdef Py_ssize_t at = 0
    cdef uint32_t h = 0
    previous = None
    for value in values:
        at += 1
        if value is not previous:
            h, previous = _hash(value), value
        out[at] = h
    return result


def hash_sets(sets):
    """Offsets, sorted distinct hashes and a 64-bit signature for the dummy and each set.

    A value that is no collection is a set of one.
    """
    cdef list groups = [v if isinstance(v, (tuple, list, set, frozenset)) else (v,) for v in sets]
    offsets_array = np.zeros(len(groups) + 2, dtype=np.int32)
    members_array = np.zeros(sum(map(len, groups)) + 1, dtype=np.uint32)
    signatures_array = np.zeros(len(groups) + 1, dtype=np.uint64)
    cdef int32_t[::1] offsets = offsets_array
    cdef uint32_t[::1] members = members_array
    cdef uint64_t[::1] signatures = signatures_array
    cdef Py_ssize_t row = 0, start, end = 0, at, moved
    cdef uint32_t h
    for group in groups:
        row += 1
        start = end
        for value in group:
            h = _hash(value)
            at = end
            while at > start and members[at - 1] > h:
                at -= 1
            if h == 0 or (at > start and members[at - 1] == h):
                continue
            for moved in range(end, at, -1):
                members[moved] = members[moved - 1]
            members[at] = h
            end += 1
            signatures[row] |= <uint64_t>1 << (h & 63)
        offsets[row + 1] = end
    return offsets_array, members_array[:end], signatures_array
