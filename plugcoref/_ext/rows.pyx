"""Loops over the rows of a file in columns."""

from cpython.list cimport PyList_GET_ITEM
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND, PyUnicode_READ, PyUnicode_Substring
from libc.string cimport memcmp

cdef enum:
    TAB = 9
    SPACE = 32


def tabbed_columns(list rows):
    """The columns, or None unless all rows have as many cells, with no space and none empty.

    A cell that repeats the one above it is the same object, as most of a corpus's are.
    """
    if not rows:
        return None
    cdef Py_ssize_t width = rows[0].count("\t") + 1, number, column, start, end, size
    cdef list columns = [[""] * len(rows) for _ in range(width)], own
    cdef str row, above
    cdef int kind
    cdef char* data
    for number in range(len(rows)):
        row = <str?>rows[number]
        kind, data, size, start = PyUnicode_KIND(row), <char*>PyUnicode_DATA(row), len(row), 0
        for column in range(width):
            own = <list>PyList_GET_ITEM(columns, column)
            above = <str>PyList_GET_ITEM(own, number and number - 1)
            end = start + len(above)
            if (start < end <= size and (end == size or PyUnicode_READ(kind, data, end) == TAB)
                    and PyUnicode_KIND(above) == kind
                    and not memcmp(data + start * kind, PyUnicode_DATA(above), len(above) * kind)):
                own[number] = above
            else:
                end = start
                while end < size and PyUnicode_READ(kind, data, end) not in (TAB, SPACE):
                    end += 1
                if end == start or (end < size and PyUnicode_READ(kind, data, end) == SPACE):
                    return None
                own[number] = PyUnicode_Substring(row, start, end)
            start = end + 1
        if start != size + 1:
            return None
    return columns


def interned(column, dict respelt=None):
    """Its cells as a tuple of interned strings, with those among the keys of `respelt` replaced."""
    cdef list cells = list(column)
    cdef Py_ssize_t at
    above = value = None
    for at in range(len(cells)):
        if cells[at] is not above:
            above = cells[at]
            value = intern(respelt.get(above, above) if respelt else above)
        cells[at] = value
    return tuple(cells)


def before_cells(rows, cells):
    """Each row up to its last cell. One whose cell is "" stops short of it, and gets a separator."""
    cdef list pieces = []
    cdef str row, cell
    cdef Py_ssize_t end
    for row, cell in zip(rows, cells, strict=True):
        end = len(row)
        while end and row[end - 1] in u" \t":
            end -= 1
        if cell:
            pieces.append(row[:max(0, end - len(cell))])
        else:
            pieces.append(row[:end] + ("\t" if "\t" in row.rstrip() else " "))
    return pieces
