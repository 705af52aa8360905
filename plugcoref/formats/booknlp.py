"""Reads BookNLP's output: NAME.entities, over the words in NAME.tokens."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from pathlib import Path

from ..corpus import Annotated, Annotation, Document, Entity, Mention, Source
from ..corpus.annotation import text_order
from ..corpus.document import with_source
from ..corpus.spans import check_nesting
from ..util.errors import PlugcorefError, quote
from ..util.files import read_lines
from .characters import spaced_text
from .naming import default_id
from .notes import Unmodelled

name = "booknlp"
extensions = (".entities",)

_OF_MENTIONS = ("COREF", "start_token", "end_token")
_OF_WORDS = ("paragraph_ID", "sentence_ID", "token_ID_within_document", "byte_onset", "byte_offset")

_Row = tuple[int, list[int], str]  # its line, its numbers, and one more value


def sniff(lines: Sequence[str]) -> bool:
    return tuple(lines[0].split()[:3]) == _OF_MENTIONS


def read(lines: Iterator[str], path: str) -> Iterator[Annotated]:
    beside = Path(path.removesuffix(".gz")).with_suffix(".tokens")
    if not beside.is_file():
        raise PlugcorefError(f"BookNLP's words must be beside it, in {beside.name}", path)
    rows = _rows(lines, path, _OF_MENTIONS, "cat")
    lost = Unmodelled({"documents' other columns": 1})
    document = with_source(_document(beside, default_id(path, 1)), Source(name, path, 1, (), lost))
    for line, (_, first, last), _ in rows:
        if not 0 <= first <= last < len(document):
            cause = (
                f"the words {first} to {last} are not among the {len(document)} of {beside.name}"
            )
            raise PlugcorefError(cause, path, line)
    check_nesting(document, [(first, last) for _, (_, first, last), _ in rows])
    found: dict[tuple[int, int], tuple[list[Mention], str]] = {}
    for line, (entity, first, last), type in rows:  # one that is in no entity has -1
        mentions, _ = found.setdefault((entity, line * (entity < 0)), ([], type))
        mentions.append(Mention.span(first, last))
    entities = (
        Entity(f"e{number}", tuple(sorted(mentions, key=text_order)), type or None)
        for number, (mentions, type) in enumerate(found.values(), 1)
    )
    yield Annotated(document, Annotation(tuple(entities)))


def _document(path: Path, id: str) -> Document:
    rows = _rows(read_lines(path), str(path), _OF_WORDS, "word")
    for at, (line, numbers, _) in enumerate(rows):
        if numbers[2] != at:
            raise PlugcorefError(f"expected word {at}, found {numbers[2]}", str(path), line)
    sentences = ([row[2] or "_" for row in own] for _, own in groupby(rows, lambda row: row[1][1]))
    pairs = list(pairwise([[-1, 0, 0, 0, 0], *(numbers for _, numbers, _ in rows)]))
    document = spaced_text(sentences, [own[3] - before[4] for before, own in pairs], id)
    paragraphs = tuple(at for at, (before, own) in enumerate(pairs) if before[0] != own[0])
    return replace(document, paragraph_starts=paragraphs)


def _rows(lines: Iterable[str], path: str, numbers: Sequence[str], other: str) -> list[_Row]:
    header, rows = list[str](), []
    for line, text in enumerate(lines, 1):
        cells = [cell.strip(" \ufeff") for cell in text.split("\t" if "\t" in text else None)]
        if any(cells) and not header:
            header = cells
            for missing in (own for own in (*numbers, other) if own not in header):
                raise PlugcorefError(f"the header lacks the column {missing}", path, line)
        elif any(cells):
            row = dict(zip(header, cells, strict=False))
            try:
                rows.append((line, [int(row[own]) for own in numbers], row[other]))
            except (KeyError, ValueError):
                raise PlugcorefError(f"{quote(text)} does not fit the header", path, line) from None
    return rows
