"""A CoNLL document's rows as columns, whatever its separators and wherever its coreference is."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise, zip_longest
from typing import NamedTuple

from .._ext.columns import where
from .._ext.rows import before_cells, tabbed_columns
from .brackets import Fail
from .conll_blocks import BLANK_CELLS, NUMBERED_CELL, ConllBlock, failing

FULL_WIDTH = 11  # columns up to the names; predicate arguments and coreference follow
ECB_WIDTH = 8  # as in Cattan et al.
_SAMPLED_ROWS = 50


class ConllTable(NamedTuple):
    """A block's rows, as columns."""

    columns: Sequence[Sequence[str]]
    cells: Sequence[str]  # of coreference
    index_column: int | None
    sentence_starts: list[int]
    cell_column: int | None = None  # unless it is the last


def split_row(row: str) -> list[str]:
    row = row.rstrip(" \t")
    if " " not in row:
        return row.split("\t")
    fields = [value.strip(" ") for value in row.split("\t")]
    if len(fields) > 1 and " " not in fields[0]:
        return fields
    return [value for value in row.replace("\t", " ").split(" ") if value]


def regular_table(block: ConllBlock) -> ConllTable | None:
    """Most files have tabs, one width and numbered entities, and need no look at each row."""
    columns = tabbed_columns(block.rows)
    if columns is None or len(columns) in (1, ECB_WIDTH):
        return None
    if not all(map(NUMBERED_CELL.fullmatch, set(columns[-1]) - BLANK_CELLS)):
        return None
    column = _index_column([row.split("\t") for row in block.rows[:_SAMPLED_ROWS]])
    starts = _sentence_starts(block, None if column is None else columns[column])
    return ConllTable(columns[:-1], columns[-1], column, starts)


def table_of(block: ConllBlock, rows: list[list[str]], path: str) -> ConllTable:
    column = _index_column(rows)
    indices = None if column is None else [row[column] if row[column:] else "" for row in rows]
    starts = _sentence_starts(block, indices)
    if (inner := _inner_column(rows, 0 if column is None else column + 1)) is not None:
        cells = [row[inner] for row in rows]
        columns = [
            ["-"] * len(rows) if at == inner else own
            for at, own in enumerate(zip_longest(*rows, fillvalue="-"))
        ]
        return ConllTable(columns, cells, column, starts, inner)
    cells = _take_cells(rows, starts, failing(block, path))
    return ConllTable(list(zip_longest(*rows, fillvalue="-")), cells, column, starts)


def _inner_column(rows: Sequence[list[str]], word_column: int) -> int | None:
    """The one column of numbered brackets, where the last holds something else, as in TwiConv."""
    last = {row[-1] for row in rows}
    if last & BLANK_CELLS or any("(" in value or ")" in value for value in last):
        return None
    found = [
        at
        for at in range(word_column + 1, min(map(len, rows), default=0))
        if (values := {row[at] for row in rows} - BLANK_CELLS)
        and all(map(NUMBERED_CELL.fullmatch, values))
    ]
    return found[0] if len(found) == 1 else None


def blank_cell_of(cells: Sequence[str]) -> str:
    return next((cell for cell in cells if cell in BLANK_CELLS), "-")


def _index_column(rows: Sequence[list[str]]) -> int | None:
    """The column that numbers the words, which the word follows."""
    sample = rows[:_SAMPLED_ROWS]
    for column in (2, 0, 1):
        numbered = sum(len(row) > column + 1 and row[column].isdecimal() for row in sample)
        if 2 * numbered > len(sample):
            return column
    return None


def _sentence_starts(block: ConllBlock, indices: Sequence[str] | None) -> list[int]:
    if not (rows := block.rows):
        return []
    after_blank = {
        row
        for row, text in block.before_row.items()
        if row < len(rows) and (text.startswith("\n") or "\n\n" in text)
    }
    if indices is not None:
        restarts = where(indices, indices[:1])
        # Where numbering restarts it is the surer guide: blank lines get lost and added.
        numbered_per_sentence = len(restarts) > 1 or len(after_blank) > 0.9 * len(rows)
        if numbered_per_sentence and len(restarts) < len(rows):
            return restarts
    return sorted({0, *after_blank})


def _take_cells(rows: list[list[str]], starts: Sequence[int], fail: Fail) -> list[str]:
    """Remove each row's coreference cell, which is "" where the row stops short of it."""
    if not rows:
        return []
    widths = list(map(len, rows))
    widest = max(widths)
    if widest == min(widths):  # the usual case, which needs no look at each sentence
        distinct = {row[-1] for row in rows} - BLANK_CELLS
        if all(map(NUMBERED_CELL.fullmatch, distinct)):
            return list(map(list.pop, rows))
    # Only the full layout varies in width, by the number of predicates in the sentence.
    bounds = [*starts, len(rows)] if widest > FULL_WIDTH else [0, len(rows)]
    marked = (len(row) for row in rows if NUMBERED_CELL.fullmatch(row[-1]))
    narrowest_marked = min(marked, default=0) if len(set(widths)) > 1 else 0
    cells: list[str] = []
    for start, end in pairwise(bounds):
        width = max(widths[start:end])
        last = [row[-1] for row in rows[start:end] if len(row) == width]
        if width < narrowest_marked or (len(last) == end - start and not _are_cells(last)):
            width += 1
        for node in range(start, end):
            if widths[node] == width:
                cells.append(rows[node].pop())
            elif widths[node] == width - 1 and not _lacks_a_column(rows[node]):
                cells.append("")
            else:
                cause = f"the line has {widths[node]} columns where its neighbours have {width}"
                raise fail(cause, node)
    return cells


def _lacks_a_column(short_row: list[str]) -> bool:
    """Whether the column that a short row lacks is another than the coreference column."""
    return len(short_row) > 4 and bool(NUMBERED_CELL.fullmatch(short_row[-1]))


def _are_cells(values: Sequence[str]) -> bool:
    distinct = set(values)
    if any(NUMBERED_CELL.fullmatch(value) for value in distinct):
        return True
    plausible = sum(v in BLANK_CELLS or (v[0] == "(" and "*" not in v) for v in values)
    return "*" not in distinct and 2 * plausible >= len(values)


def template_of(block: ConllBlock, cells: Sequence[str], column: int | None = None) -> str:
    if column is None:
        pieces, ending = before_cells(block.rows, cells), "\0\n"
    else:
        rows = map(split_row, block.rows)
        pieces = ["\t".join([*row[:column], "\0", *row[column + 1 :]]) for row in rows]
        ending = "\n"
    for node, text in block.before_row.items():
        if node < len(pieces):
            pieces[node] = text + pieces[node]
    return ending.join([*pieces, block.before_row[len(pieces)]])
