"""Reads CoNLL-2011/2012, and its relatives with fewer columns."""

from __future__ import annotations

import re
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import accumulate, groupby, pairwise, zip_longest
from string import ascii_lowercase
from sys import intern
from typing import NamedTuple, cast

from .._ext.columns import where
from ..corpus import Annotated, Annotation, Document, Entity, Mention, Source
from ..corpus.annotation import Verbatim, text_order, verbatim_of, with_verbatim
from ..corpus.document import with_source
from ..corpus.spans import MAX_DEPTH
from ..util.errors import PlugcorefError, quote
from .brackets import MAX_ROW_CHARACTERS, Fail, Matcher, check_row_length
from .naming import INPUTS_NOTE, default_id, noted_inputs
from .sentence_marks import COMMENT, if_any, mark_in

BEGIN = re.compile(r"#\s*begin\s+document\b\s*(.*)", re.IGNORECASE)
_END = re.compile(r"#\s*end\s+document\b", re.IGNORECASE)
_NAME_AND_PART = re.compile(r"(.*?)[\s;]*(?:(?<![^\s;)])part\s+(\d{1,9}))?[\s;]*", re.IGNORECASE)
_GUM_LABEL = re.compile(r"([a-z]+-\d+)-[^()|]+")  # which goes on with the title of a Wikipedia page
_LABEL = r"[a-z]+-\d+-[^()|]+|[\w.:-]+"
_BRACKET = re.compile(rf"\(({_LABEL})\)|\(({_LABEL})|_*({_LABEL})\)|\||(.)")
_CRAFT_LABEL = re.compile(r"(\d+)([a-z]{0,2})")  # the letters name one mention that has gaps
_DOUBLE_ANTECEDENT = re.compile(r"\(\d+\+\d+\)")
_NUMBERED_CELL = re.compile(r"(?=.*(\(\d|\d\)))[\d()|_+-]+")
_PARSE_BIT = re.compile(r"((?:\([^()*]*)*)\*(\)*)")
_BLANK_CELLS = frozenset(("-", "_", ""))
_BLANK_VALUES = _BLANK_CELLS | {"*"}
_FULL_WIDTH = 11  # columns up to the names; predicate arguments and coreference follow
_LAYER_COLUMNS = {"xpos": 4, "parse": 5, "lemmas": 6, "speakers": 9, "names": 10}
_ECB_WIDTH, _FILE_COLUMN, _SENTENCE_COLUMN, _ECB_WORD_COLUMN = 8, 2, 3, 5  # as in Cattan et al.
_SAMPLED_ROWS = 50


class ConllRemainder(NamedTuple):
    """The document's text with a NUL in place of each coreference cell."""

    template: str
    blank_cell: str
    width: int  # the number of columns before the coreference
    unmodelled: Mapping[str, int]
    shared_header: str | None = None  # where several documents lie between one begin and end

    def contents(self) -> Mapping[str, int]:
        return self.unmodelled


@dataclass
class _Block:
    """The lines from `#begin document` to `#end document`."""

    line: int
    header: str
    rows: list[str] = field(default_factory=list)
    row_lines: array[int] = field(default_factory=lambda: array("i"))
    before_row: dict[int, str] = field(default_factory=dict)  # blank lines and comments
    inputs_notes: list[str] = field(default_factory=list)
    passed_over: list[tuple[str, int]] = field(default_factory=list)
    marks: dict[int, bool | None] = field(default_factory=dict)  # of sentences, by a row of each
    comments: int = 0

    def note(self, text: str) -> None:
        self.comments += bool(text) and not (BEGIN.match(text) or _END.match(text))
        at = len(self.rows)
        earlier = self.before_row.get(at, "")
        if text or not (earlier == "\n" or earlier.endswith("\n\n")):
            self.before_row[at] = f"{earlier}{text}\n"


class _Table(NamedTuple):
    """A block's rows, as columns."""

    columns: Sequence[Sequence[str]]
    cells: Sequence[str]  # of coreference
    index_column: int | None
    sentence_starts: list[int]
    cell_column: int | None = None  # unless it is the last


def read(lines: Iterable[str], path: str) -> Iterator[Annotated]:
    for count, block in enumerate(_blocks(lines, path), 1):
        if table := _regular_table(block):
            yield _parse(block, table, path, count)
            continue
        rows = [_split(r) if " " in r or r[-1] == "\t" else r.split("\t") for r in block.rows]
        if rows and all(len(row) == _ECB_WIDTH and row[6] in ("True", "False") for row in rows):
            yield from list(_ecb_documents(block, rows, path, count))
        else:
            yield _parse(block, _table(block, rows, path), path, count)


def _blocks(lines: Iterable[str], path: str) -> Iterator[_Block]:
    """What lies between two goes with the second, and what follows the last goes with that."""
    block: _Block | None = None
    ended: _Block | None = None
    comments, strays = list[str](), list[tuple[str, int]]()
    number = 0
    for number, line in enumerate(lines, 1):
        if block and line[:1].isalnum() and len(line) < MAX_ROW_CHARACTERS:  # nearly every line
            block.rows.append(line)
            block.row_lines.append(number)
            continue
        text = line.strip(" \t\ufeff")
        if len(text) > MAX_ROW_CHARACTERS:
            check_row_length(text, path, number)
        if not text:
            if block:
                block.note("")
        elif begin := BEGIN.match(text):
            if block:
                cause = f"the document begun on line {block.line} has no '#end document'"
                raise PlugcorefError(cause, path, number)
            if ended:
                yield ended
            block = _Block(number, begin[1], passed_over=strays)
            for kept in (*comments, line.lstrip("\ufeff \t")):
                if INPUTS_NOTE.fullmatch(kept):
                    block.inputs_notes.append(kept)
                else:
                    block.note(kept)
            comments, strays = [], []
        elif block and (text[0] != "#" or _is_row(text)):
            block.rows.append(line if line[0] == text[0] else text)
            block.row_lines.append(number)
        elif block and COMMENT.fullmatch(text):
            block.marks[len(block.rows)] = mark_in([text])
        elif block:
            block.note(text)
            if _END.match(text):
                block, ended = None, block
        elif _END.match(text) and len(strays) > 1:  # no litter, but a document without its start
            cause = f"the document that ends on line {number} has no '#begin document'"
            raise PlugcorefError(cause, path, strays[0][1])
        elif text[0] != "#" or _END.match(text):
            strays.append(("lines outside any document", number))
        else:
            comments.append(text)
    if block:
        cause = f"the file ends inside the document begun on line {block.line}: it is truncated"
        raise PlugcorefError(f"{cause}, or '#end document' is missing", path, number)
    if ended:
        ended.passed_over += strays
        for comment in comments:
            ended.note(comment)
        yield ended


def _is_row(text: str) -> bool:
    """Whether a line that starts with # is a word, such as a hashtag in the first column."""
    fields = text.split()
    if len(fields) < 2 or (text.startswith("# ") and len(fields) > 2) or BEGIN.match(text):
        return False
    return fields[-1] in _BLANK_CELLS or bool(_NUMBERED_CELL.fullmatch(fields[-1]))


def _split(row: str) -> list[str]:
    row = row.rstrip(" \t")
    if " " not in row:
        return row.split("\t")
    fields = [value.strip(" ") for value in row.split("\t")]
    if len(fields) > 1 and " " not in fields[0]:
        return fields
    return [value for value in row.replace("\t", " ").split(" ") if value]


def _failing(block: _Block, path: str) -> Fail:
    return lambda cause, node: PlugcorefError(cause, path, block.row_lines[node])


def _regular_table(block: _Block) -> _Table | None:
    """Most files have tabs, one width and numbered entities, and need no look at each row."""
    widths, text = {row.count("\t") + 1 for row in block.rows}, "\t".join(block.rows)
    if len(widths) != 1 or widths & {1, _ECB_WIDTH} or " " in text or "\t\t" in f"{text}\t":
        return None
    width, values = widths.pop(), text.split("\t")
    columns = [values[at::width] for at in range(width)]
    if not all(map(_NUMBERED_CELL.fullmatch, set(columns[-1]) - _BLANK_CELLS)):
        return None
    column = _index_column([row.split("\t") for row in block.rows[:_SAMPLED_ROWS]])
    starts = _sentence_starts(block, None if column is None else columns[column])
    return _Table(columns[:-1], columns[-1], column, starts)


def _table(block: _Block, rows: list[list[str]], path: str) -> _Table:
    column = _index_column(rows)
    indices = None if column is None else [row[column] if row[column:] else "" for row in rows]
    starts = _sentence_starts(block, indices)
    if (inner := _inner_column(rows, 0 if column is None else column + 1)) is not None:
        cells = [row[inner] for row in rows]
        columns = [
            ["-"] * len(rows) if at == inner else own
            for at, own in enumerate(zip_longest(*rows, fillvalue="-"))
        ]
        return _Table(columns, cells, column, starts, inner)
    cells = _take_cells(rows, starts, _failing(block, path))
    return _Table(list(zip_longest(*rows, fillvalue="-")), cells, column, starts)


def _inner_column(rows: Sequence[list[str]], word_column: int) -> int | None:
    """The one column of numbered brackets, where the last holds something else, as in TwiConv."""
    last = {row[-1] for row in rows}
    if last & _BLANK_CELLS or any("(" in value or ")" in value for value in last):
        return None
    found = [
        at
        for at in range(word_column + 1, min(map(len, rows), default=0))
        if (values := {row[at] for row in rows} - _BLANK_CELLS)
        and all(map(_NUMBERED_CELL.fullmatch, values))
    ]
    return found[0] if len(found) == 1 else None


def _parse(block: _Block, table: _Table, path: str, count: int) -> Annotated:
    (columns, cells, index_column, starts, inner), fail = table, _failing(block, path)
    word_column = 0 if index_column is None else index_column + 1
    if cells and len(columns) <= word_column:
        columns = [("_",) * len(cells)] * (word_column + 1)

    def layer(name: str) -> tuple[str, ...] | None:
        column = _LAYER_COLUMNS[name]
        if index_column != 2 or column >= len(columns) or _BLANK_VALUES.issuperset(columns[column]):
            return None
        return tuple(map(intern, columns[column]))

    parse, speakers, lemmas = layer("parse"), layer("speakers"), layer("lemmas")
    if parse and not any("*" in bit for bit in parse):
        parse = None
    if parse:
        _check_trees(parse, starts, fail)
    document_id, metadata = identity(block.header) or (default_id(path, count), {"unnamed": "yes"})
    document = Document(
        id=document_id,
        words=tuple(map(intern, columns[word_column])) if cells else (),
        sentence_starts=tuple(starts),
        xpos=layer("xpos"),
        parse=parse,
        lemmas=lemmas and tuple("_" if lemma == "-" else lemma for lemma in lemmas),
        speakers=speakers and tuple("" if s in _BLANK_CELLS else s for s in speakers),
        names=_names(layer("names")),
        metadata=metadata,
    )
    known = {*range(word_column + 1)}
    known.update(at for name, at in _LAYER_COLUMNS.items() if getattr(document, name))
    unknown = (at for at in range(len(columns)) if at not in known)
    others = [at for at in unknown if not _BLANK_VALUES.issuperset(columns[at])]
    unmodelled = {
        "documents' predicate-argument columns": any(at >= _FULL_WIDTH for at in others),
        "documents' other columns": any(at < _FULL_WIDTH for at in others),
        "comment lines": block.comments,
    }
    remainder = ConllRemainder(
        _template(block, cells, inner), _blank_cell(cells), len(columns), unmodelled
    )
    return _annotated(block, document, cells, path, remainder, [f"column {n + 1}" for n in others])


def _ecb_documents(
    block: _Block, rows: list[list[str]], path: str, count: int
) -> Iterator[Annotated]:
    """Cattan et al. put all of ECB+ in one block, with each word's topic, file and sentence."""
    for name, group in groupby(range(len(rows)), key=lambda node: rows[node][_FILE_COLUMN]):
        nodes = list(group)
        span = slice(nodes[0], nodes[-1] + 1)
        part = _Block(block.row_lines[nodes[0]], "", block.rows[span], block.row_lines[span])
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
            _template(part, cells), _blank_cell(cells), 7, lost, block.header
        )
        document, annotation = _annotated(part, document, cells, path, remainder, ())
        prefix = f"{count}:" * (count > 1)  # since an id holds within its block
        entities = tuple(replace(entity, id=prefix + entity.id) for entity in annotation.entities)
        shared = replace(annotation, entities=entities, cross_document=True)
        yield Annotated(document, with_verbatim(shared, verbatim_of(annotation)))


def _blank_cell(cells: Sequence[str]) -> str:
    return next((cell for cell in cells if cell in _BLANK_CELLS), "-")


def _annotated(
    block: _Block,
    document: Document,
    cells: Sequence[str],
    path: str,
    remainder: ConllRemainder,
    unread: Sequence[str],
) -> Annotated:
    marked = {node: cells[node] for node in where(cells, set(cells) - _BLANK_CELLS)}
    litter = [
        ("coreference cells' text that is no bracket", block.row_lines[node])
        for node, cell in marked.items()
        if _brackets(cell)[-1]
    ]
    passed_over = [*block.passed_over, *litter]
    source = Source("conll", path, block.line, block.row_lines, remainder, passed_over, unread)
    entities = parse_entities(marked, _failing(block, path))
    marks = {document.sentence_of(row): mark for row, mark in block.marks.items()}
    annotation = Annotation(
        entities,
        annotated_sentences=if_any(list(map(marks.get, range(len(document.sentence_starts))))),
        **noted_inputs(block.inputs_notes),
    )
    verbatim = Verbatim("conll", marked, shares_ids=True)
    return Annotated(with_source(document, source), with_verbatim(annotation, verbatim))


def identity(header: str) -> tuple[str, dict[str, str]] | None:
    """A document's id and metadata, if the header names it."""
    name, part = split_header(header)
    if name and part:
        return f"{name}_{part}", {"name": name, "part": str(part)}
    return (name, {}) if name else None


def split_header(header: str) -> tuple[str, int]:
    """The name and part number in `(name); part 000`, where all but the name may be missing."""
    match = _NAME_AND_PART.fullmatch(" ".join(header.split()))
    assert match
    name = match[1]
    if name.startswith("(") and name.endswith(")"):
        name = name[1:-1].strip()
    return name, int(match[2] or 0)


def _index_column(rows: Sequence[list[str]]) -> int | None:
    """The column that numbers the words, which the word follows."""
    sample = rows[:_SAMPLED_ROWS]
    for column in (2, 0, 1):
        numbered = sum(len(row) > column + 1 and row[column].isdecimal() for row in sample)
        if 2 * numbered > len(sample):
            return column
    return None


def _sentence_starts(block: _Block, indices: Sequence[str] | None) -> list[int]:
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
        distinct = {row[-1] for row in rows} - _BLANK_CELLS
        if all(map(_NUMBERED_CELL.fullmatch, distinct)):
            return list(map(list.pop, rows))
    # Only the full layout varies in width, by the number of predicates in the sentence.
    bounds = [*starts, len(rows)] if widest > _FULL_WIDTH else [0, len(rows)]
    marked = (len(row) for row in rows if _NUMBERED_CELL.fullmatch(row[-1]))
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
    return len(short_row) > 4 and bool(_NUMBERED_CELL.fullmatch(short_row[-1]))


def _are_cells(values: Sequence[str]) -> bool:
    distinct = set(values)
    if any(_NUMBERED_CELL.fullmatch(value) for value in distinct):
        return True
    plausible = sum(v in _BLANK_CELLS or (v[0] == "(" and "*" not in v) for v in values)
    return "*" not in distinct and 2 * plausible >= len(values)


def _template(block: _Block, cells: Sequence[str], column: int | None = None) -> str:
    if column is None:
        pieces = [
            row.rstrip(" \t")[: -len(cell)]
            if cell
            else row.rstrip(" \t") + " \t"["\t" in row.rstrip()]
            for row, cell in zip(block.rows, cells, strict=True)
        ]
        ending = "\0\n"
    else:
        rows = map(_split, block.rows)
        pieces = ["\t".join([*row[:column], "\0", *row[column + 1 :]]) for row in rows]
        ending = "\n"
    for node, text in block.before_row.items():
        if node < len(pieces):
            pieces[node] = text + pieces[node]
    return ending.join([*pieces, block.before_row[len(pieces)]])


@lru_cache(maxsize=1 << 14)
def _brackets(cell: str) -> tuple[tuple[str, ...], ...]:
    """The labels of single words, openings and closings, and what the reference scorer ignores."""
    found = _BRACKET.findall(_DOUBLE_ANTECEDENT.sub("?", cell.replace(" ", "")))
    return tuple(tuple(bracket[kind] for bracket in found if bracket[kind]) for kind in range(4))


def parse_entities(cells: Mapping[int, str], fail: Fail) -> tuple[Entity, ...]:
    matcher = Matcher(fail)
    for node, cell in cells.items():
        singles, openings, closings, _ = _brackets(cell)
        # In the reference scorer's order.
        for label in singles:
            matcher.single(label, node, label)
        for label in openings:
            matcher.open(label, node, label)
        for label in closings:
            matcher.close(label, node)
    stretches, entities = matcher.finish(), dict[str, list[Mention]]()
    labels = {stretch.closing for stretch in stretches}
    is_craft, parts = all(map(_CRAFT_LABEL.fullmatch, labels)), dict[str, set[int]]()
    ids = {label: found[1] if (found := _GUM_LABEL.fullmatch(label)) else label for label in labels}
    for first, last, _, label in stretches:
        if is_craft and label[-1].isalpha():
            parts.setdefault(label, set()).update(range(first, last + 1))
        else:
            entities.setdefault(ids[label], []).append(Mention(tuple(range(first, last + 1))))
    for label, nodes in parts.items():
        entities.setdefault(label.rstrip(ascii_lowercase), []).append(Mention(tuple(sorted(nodes))))
    return tuple(Entity(id, tuple(sorted(ms, key=text_order))) for id, ms in entities.items())


@lru_cache(maxsize=1 << 14)
def _depth_change(bit: str) -> int | None:
    if bit in _BLANK_CELLS:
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
