"""Reads brat's standoff annotation: NAME.ann, over the text in NAME.txt."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..corpus import Annotated, Document, Source
from ..corpus.document import with_source
from ..syntax.guessing import guess_sentences
from ..util.errors import PlugcorefError, quote
from ..util.files import read_chunks
from .naming import default_id
from .notes import Unmodelled
from .standoff import Marked, is_identity, joined

name = "brat"
extensions = (".ann",)
may_be_blank = True  # a text in which nothing is marked

_SPAN = re.compile(r"(T\S+)\s+(\S+)\s+(\d{1,9} \d{1,9}(?:;\d{1,9} \d{1,9})*)(?:\s(.*))?")
_OTHER = re.compile(r"(\*|[REAMN#]\d\S*)\s+(\S+)(.*)")
_KINDS = {"E": "events", "A": "attributes", "M": "attributes", "N": "normalisations", "#": "notes"}
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # scripts in which each character is a word
_WORD = (  # not compiled until it is needed, since that is slow
    rf"[{_UNSPACED}]|(?:Mrs?|Ms|Dr|St|Prof|[A-Z](?:\.[A-Z])+)\.|\d+(?:[.,:]\d+)+"
    rf"|\w{{1,9}}(?=n['’]t\b)|n['’]t\b|(?<=\w)['’](?:s|re|ve|ll|d|m)\b|[^\W{_UNSPACED}]+|\.{{3}}|\S"
)


class _Span(NamedTuple):
    line: int
    type: str
    characters: list[tuple[int, int]]
    text: str

    def fits(self, text: str) -> bool:
        inside = all(start < end <= len(text) for start, end in self.characters)
        found = " ".join(text[start:end] for start, end in self.characters).split()
        return inside and bool(found) and self.text.split() in ([], found)


def sniff(lines: Sequence[str]) -> bool:
    fit = (_SPAN.fullmatch(line) or _OTHER.fullmatch(line) for line in lines[:3])
    return all(fit) and any(map(_SPAN.fullmatch, lines))


def read(lines: Iterator[str], path: str) -> Iterator[Annotated]:
    spans: dict[str, _Span] = {}
    links: list[tuple[int, list[str]]] = []
    triggers, passed_over, lost = dict[str, str](), list[tuple[str, int]](), Counter[str]()
    for number, line in enumerate(lines, 1):
        if span := _SPAN.fullmatch(line := line.strip(" \t\ufeff")):
            if span[1] in spans:
                raise PlugcorefError(f"{span[1]} is defined twice", path, number)
            parts = [(int(a), int(b)) for a, b in map(str.split, span[3].split(";"))]
            spans[span[1]] = _Span(number, span[2], parts, span[4] or "")
        elif other := _OTHER.fullmatch(line):
            id, label, rest = other.groups()
            if id[0] == "E":
                triggers[id] = label.partition(":")[2]
            if id[0] in _KINDS:
                lost[f"brat {_KINDS[id[0]]}"] += 1
            elif is_identity(label):
                links.append((number, [end.rpartition(":")[2] for end in rest.split()]))
            else:
                passed_over.append((f"{quote(label)} relations", number))
        elif line:
            raise PlugcorefError(f"{quote(line)} is no line of brat's standoff", path, number)
    joins = [[triggers.get(end, end) for end in ends] for _, ends in links]
    for (number, _), ends in zip(links, joins, strict=True):
        if len(ends) < 2 or not all(end in spans for end in ends):
            raise PlugcorefError("the relation's ends are not spans of this file", path, number)
    document = _document(_text(path, list(spans.values())), default_id(path, 1))
    starts, ends_of_words = zip(*document.offsets or [(0, 0)], strict=True)
    marked: dict[Hashable, Marked] = {}
    for id, own in spans.items():
        pairs = [
            (bisect_right(ends_of_words, a), bisect_left(starts, b) - 1) for a, b in own.characters
        ]
        marked[id] = Marked([(first, last) for first, last in pairs if first <= last], own.type)
        (start, _), (_, end), (first, _), (_, last) = (
            min(own.characters),
            max(own.characters),
            min(pairs),
            max(pairs),
        )
        if starts[first] < start or ends_of_words[last] > end:
            passed_over.append(("mention boundaries inside a word", own.line))
    source = Source(name, path, None, (), Unmodelled(lost), passed_over)
    document = with_source(document, source)
    yield Annotated(document, joined(document, marked, joins))


def _text(path: str, spans: Sequence[_Span]) -> str:
    """With the line ends that the offsets were counted on, which saving may have changed."""
    beside = Path(path.removesuffix(".gz")).with_suffix(".txt")
    if not beside.is_file():
        raise PlugcorefError(f"its text must be beside it, in {beside.name}", path)
    saved = "".join(read_chunks(beside, translate_newlines=False))
    plain = re.sub(r"\r\n?", "\n", saved)
    for text in (saved, plain, plain.replace("\n", "\r\n")):
        if all(span.fits(text) for span in spans):
            return text
    span = next(span for span in spans if not span.fits(saved))
    raise PlugcorefError(f"{beside.name} does not have {quote(span.text)} there", path, span.line)


def _document(text: str, id: str) -> Document:
    """The words depend on the text alone, so that two annotations of it can be compared."""
    marks = {ord(c): "a" for c in set(text) if unicodedata.category(c).startswith("M")}
    sentences, offsets = list[list[str]](), list[tuple[int, int]]()
    for line in re.finditer(r"[^\r\n]+", spelt := text.translate(marks)):
        own = [word.span() for word in re.compile(_WORD).finditer(spelt, *line.span())]
        sentences += guess_sentences([text[start:end] for start, end in own])
        offsets += own
    return Document.from_sentences(sentences, id, text=text, offsets=offsets)
