"""Reads CoNLL-2011/2012, and its relatives with fewer columns."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate, groupby, pairwise
from sys import intern
from typing import NamedTuple, cast

from .._ext.columns import where
from .._ext.rows import interned
from ..corpus import Annotated, Annotation, Document, Source
from ..corpus.annotation import Verbatim, verbatim_of, with_verbatim
from ..corpus.document import with_source
from ..corpus.spans import MAX_DEPTH
from ..util.errors import quote
from .brackets import Fail
from .conll_blocks import BLANK_CELLS, ConllBlock, blocks_in, failing, identity
from .conll_cells import brackets_in, parse_entities
from .conll_table import (
    ECB_WIDTH,
    FULL_WIDTH,
    ConllTable,
    blank_cell_of,
    regular_table,
    split_row,
    table_of,
    template_of,
)
from .naming import default_id, noted_inputs
from .sentence_marks import if_any

_PARSE_BIT = re.compile(r"((?:\([^()*]*)*)\*(\)*)")
_BLANK_VALUES = BLANK_CELLS | {"*"}
_LAYER_COLUMNS = {"xpos": 4, "parse": 5, "lemmas": 6, "speakers": 9, "names": 10}
_FILE_COLUMN, _SENTENCE_COLUMN, _ECB_WORD_COLUMN = 2, 3, 5  # in ECB+


class ConllRemainder(NamedTuple):
    """The document's text with a NUL in place of each coreference cell."""

    template: str
    blank_cell: str
    width: int  # the number of columns before the coreference
    unmodelled: Mapping[str, int]
    shared_header: str | None = None  # where several documents lie between one begin and end

    def contents(self) -> Mapping[str, int]:
        return self.unmodelled


def read(lines: Iterable[str], path: str) -> Iterator[Annotated]:
    for count, block in enumerate(blocks_in(lines, path), 1):
        if table := regular_table(block):
            yield _parse(block, table, path, count)
            continue
        rows = [split_row(r) if " " in r or r[-1] == "\t" else r.split("\t") for r in block.rows]
        if rows and all(len(row) == ECB_WIDTH and row[6] in ("True", "False") for row in rows):
            yield from list(_ecb_documents(block, rows, path, count))
        else:
            yield _parse(block, table_of(block, rows, path), path, count)


def _parse(block: ConllBlock, table: ConllTable, path: str, count: int) -> Annotated:
    (columns, cells, index_column, starts, inner), fail = table, failing(block, path)
    word_column = 0 if index_column is None else index_column + 1
    if cells and len(columns) <= word_column:
        columns = [("_",) * len(cells)] * (word_column + 1)

    filled = [at for at, column in enumerate(columns) if not _is_blank(column)]

    def layer(name: str, respelt: dict[str, str] | None = None) -> tuple[str, ...] | None:
        if index_column != 2 or (column := _LAYER_COLUMNS[name]) not in filled:
            return None
        return interned(columns[column], respelt)

    parse = layer("parse")
    if parse and not any("*" in bit for bit in parse):
        parse = None
    if parse:
        _check_trees(parse, starts, fail)
    document_id, metadata = identity(block.header) or (default_id(path, count), {"unnamed": "yes"})
    document = Document(
        id=document_id,
        words=interned(columns[word_column]) if cells else (),
        sentence_starts=tuple(starts),
        xpos=layer("xpos"),
        parse=parse,
        lemmas=layer("lemmas", {"-": "_"}),
        speakers=layer("speakers", dict.fromkeys(BLANK_CELLS, "")),
        names=_names(layer("names")),
        metadata=metadata,
    )
    known = {*range(word_column + 1)}
    known.update(at for name, at in _LAYER_COLUMNS.items() if getattr(document, name))
    others = [at for at in filled if at not in known]
    unmodelled = {
        "documents' predicate-argument columns": any(at >= FULL_WIDTH for at in others),
        "documents' other columns": any(at < FULL_WIDTH for at in others),
        "comment lines": block.comments,
    }
    remainder = ConllRemainder(
        template_of(block, cells, inner), blank_cell_of(cells), len(columns), unmodelled
    )
    return _annotated(block, document, cells, path, remainder, [f"column {n + 1}" for n in others])


def _is_blank(column: Sequence[str]) -> bool:
    """Most are one value all the way down, which is quick to count."""
    is_one_value = column and column[0] in _BLANK_VALUES and column.count(column[0]) == len(column)
    return bool(is_one_value) or _BLANK_VALUES.issuperset(column)


def _ecb_documents(
    block: ConllBlock, rows: list[list[str]], path: str, count: int
) -> Iterator[Annotated]:
    """Cattan et al. put all of ECB+ in one block, with each word's topic, file and sentence."""
    for name, group in groupby(range(len(rows)), key=lambda node: rows[node][_FILE_COLUMN]):
        nodes = list(group)
        span = slice(nodes[0], nodes[-1] + 1)
        part = ConllBlock(block.row_lines[nodes[0]], "", block.rows[span], block.row_lines[span])
        part.inputs_notes, part.before_row = block.inputs_notes, {len(nodes): ""}
        part.passed_over = block.passed_over if nodes[0] == 0 else []
        sentences = groupby(rows[span], key=lambda row: row[_SENTENCE_COLUMN])
        document = Document.from_sentences(
            ([row[_ECB_WORD_COLUMN] or "_" for row in sentence] for _, sentence in sentences),
            name.removesuffix(".xml"),
            metadata=dict(zip(("topic", "subtopic"), rows[nodes[0]], strict=False)),
        )
        cells, lost = [row[-1] for row in rows[span]], {"documents' other columns": 1}
        remainder = ConllRemainder(
            template_of(part, cells), blank_cell_of(cells), 7, lost, block.header
        )
        document, annotation = _annotated(part, document, cells, path, remainder, ())
        prefix = f"{count}:" * (count > 1)  # since an id holds within its block
        entities = tuple(replace(entity, id=prefix + entity.id) for entity in annotation.entities)
        shared = replace(annotation, entities=entities, cross_document=True)
        yield Annotated(document, with_verbatim(shared, verbatim_of(annotation)))


def _annotated(
    block: ConllBlock,
    document: Document,
    cells: Sequence[str],
    path: str,
    remainder: ConllRemainder,
    unread: Sequence[str],
) -> Annotated:
    marked = {node: cells[node] for node in where(cells, set(cells) - BLANK_CELLS)}
    litter = [
        ("coreference cells' text that is no bracket", block.row_lines[node])
        for node, cell in marked.items()
        if brackets_in(cell)[-1]
    ]
    passed_over = [*block.passed_over, *litter]
    source = Source("conll", path, block.line, block.row_lines, remainder, passed_over, unread)
    entities = parse_entities(marked, failing(block, path))
    marks = {document.sentence_of(row): mark for row, mark in block.marks.items()}
    annotation = Annotation(
        entities,
        annotated_sentences=if_any(list(map(marks.get, range(len(document.sentence_starts))))),
        **noted_inputs(block.inputs_notes),
    )
    verbatim = Verbatim("conll", marked, shares_ids=True)
    return Annotated(with_source(document, source), with_verbatim(annotation, verbatim))


@lru_cache(maxsize=1 << 14)
def _depth_change(bit: str) -> int | None:
    if bit in BLANK_CELLS:
        return 0
    return bit.count("(") - bit.count(")") if _PARSE_BIT.fullmatch(bit) else None


def _check_trees(parse: Sequence[str], starts: Sequence[int], fail: Fail) -> None:
    changes = list(map(_depth_change, parse))
    if None in changes:
        node = changes.index(None)
        raise fail(f"broken parse tree: {quote(parse[node])} is not a bit such as (NP*)", node)
    depths = list(accumulate(cast("list[int]", changes)))
    for start, end in pairwise([*starts, len(parse)]):
        sentence = depths[start:end]
        if min(sentence) < 0:
            node = start + next(i for i, depth in enumerate(sentence) if depth < 0)
            raise fail("broken parse tree: it closes a bracket that was never opened", node)
        if sentence[-1]:
            raise fail("broken parse tree: the sentence ends with brackets still open", end - 1)
        if max(sentence) > MAX_DEPTH:
            raise fail(f"the parse tree is deeper than the nesting limit of {MAX_DEPTH}", start)


def _names(column: Sequence[str] | None) -> tuple[str, ...] | None:
    if column is None or not any(cell.startswith("(") for cell in column):
        return None
    tags, inside, after = list[str](), "O", 0
    for node in where(column, set(column) - {"*"}):
        tags += [inside] * (node - after)
        if (cell := column[node]).startswith("("):
            kind = cell.strip("()*")
            tags.append(intern(f"B-{kind}"))
            inside = intern(f"I-{kind}")
        else:
            tags.append(inside)
        inside, after = "O" if cell.endswith(")") else inside, node + 1
    return (*tags, *[inside] * (len(column) - after))
