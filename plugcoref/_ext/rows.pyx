"""Loops over the rows of a file in columns."""

from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND, PyUnicode_READ


def tabbed_columns(list rows):
    """The columns, or None unless all rows have as many cells, with no space and none empty.

    A cell that repeats the one above it is the same object, as most of a corpus's are.
    """
    if not rows:
        return None
    cdef Py_ssize_t width = rows[0].count("\t") + 1, number, column, start, end, size
    cdef list columns = [[] for _ in range(width)], own
    cdef str row
    cdef Py_UCS4 character
    cdef int kind
    cdef void* data
    for number in range(len(rows)):
        row = <str?>rows[number]
        kind, data, size, column, start = PyUnicode_KIND(row), PyUnicode_DATA(row), len(row), 0, 0
        for end in range(size + 1):
            character = PyUnicode_READ(kind, data, end) if end < size else u"\t"
            if character == u" ":
                return None
            if character != u"\t":
                continue
            if end == start or column == width:
                return None
            own = <list>columns[column]
            if number and holds(kind, data, start, end, <str>own[number - 1]):
                own.append(own[number - 1])
            else:
                own.append(row[start:end])
            column, start = column + 1, end + 1
        if column < width:
            return None
    return columns


cdef inline bint holds(int kind, void* data, Py_ssize_t start, Py_ssize_t end, str cell) noexcept:
    cdef Py_ssize_t at
    if len(cell) != end - start:
        return False
    for at in range(start, end):
        if PyUnicode_READ(kind, data, at) != cell[at - start]:
            return False
    return True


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
