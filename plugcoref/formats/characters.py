"""Words as ranges of characters, for the formats that mark spans in a text."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from ..corpus import Document
from ..syntax.guessing import guess_sentences
from ..syntax.written import as_written

Range = tuple[int, int]  # half-open

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # scripts in which each character is a word
_WORD = (  # not compiled until it is needed, since that is slow
    rf"[{_UNSPACED}]|(?:Mrs?|Ms|Dr|St|Prof|[A-Z](?:\.[A-Z])+)\.|\d+(?:[.,:]\d+)+"
    rf"|\w{{1,9}}(?=n['’]t\b)|n['’]t\b|(?<=\w)['’](?:s|re|ve|ll|d|m)\b|[^\W{_UNSPACED}]+|\.{{3}}|\S"
)
_UNSAFE = r"[\0-\t\v-\x1f\x85\u2028\u2029\ufeff]"  # which tools drop, or take for a line's end
_LONGEST_GAP = 1000  # spaces that stand for the text between two words, which a file lacks


class PlacedText(NamedTuple):
    """`ranges` are by node. The words of a multiword token share its range, or part it."""

    text: str
    ranges: list[Range | None]  # None for an empty node

    def of(self, nodes: Iterable[int]) -> Range | None:
        own = [found for node in nodes if (found := self.ranges[node])]
        return (own[0][0], own[-1][1]) if own else None


def placed_text(document: Document) -> PlacedText:
    """Its own text, or else its words as they were written, with a line for each sentence."""
    if document.text is not None:
        text, ranges = document.text, list(document.offsets or ())
    else:
        starts, paragraphs = set(document.sentence_starts), set(document.paragraph_starts)
        pieces, ranges, length, gap = [], [], 0, ""
        for node, (word, after) in enumerate(as_written(document)):
            if node in starts and length:
                gap = "\n\n" if node in paragraphs else "\n"
            if word:
                pieces += [gap, word]
                length, gap = length + len(gap) + len(word), ""
            gap = gap or after
            ranges.append((length - len(word), length) if word or not ranges else ranges[-1])
        text = "".join([*pieces, "\n"])
    kept = [None if node in document.empty_nodes else own for node, own in enumerate(ranges)]
    return PlacedText(re.sub(_UNSAFE, " ", text), kept)


def split_text(text: str, id: str) -> Document:
    """The words depend on the text alone, so that no annotation of it shows in them."""
    marks = {ord(c): "a" for c in set(text) if unicodedata.category(c).startswith("M")}
    sentences, offsets, word = list[list[str]](), list[Range](), re.compile(_WORD)
    for line in re.finditer(r"[^\r\n]+", spelt := text.translate(marks)):
        own = [found.span() for found in word.finditer(spelt, *line.span())]
        sentences += guess_sentences([text[start:end] for start, end in own])
        offsets += own
    return Document.from_sentences(sentences, id, text=text, offsets=offsets)


def spaced_text(sentences: Iterable[Sequence[str]], gaps: Iterable[int], id: str) -> Document:
    """For a file that has words, and how many characters come before each, but not the text."""
    sentences, pieces, offsets, length = list(sentences), [], [], 0
    for word, gap in zip((word for own in sentences for word in own), gaps, strict=True):
        pieces.append(" " * min(max(gap, 0), _LONGEST_GAP) + word)
        length += len(pieces[-1])
        offsets.append((length - len(word), length))
    return Document.from_sentences(sentences, id, text="".join(pieces), offsets=offsets)


def word_finder(document: Document) -> Callable[[Range], range]:
    """From characters of its text to the words that they touch."""
    starts, ends = zip(*document.offsets or [(0, 0)], strict=True)
    return lambda own: range(bisect_right(ends, own[0]), bisect_left(starts, own[1]))


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def ways_of_counting(text: str) -> Iterator[Callable[[int], int]]:
    """From a tool's offset to ours. Java and JavaScript count UTF-16 units, and brat a BOM."""
    yield lambda offset: offset
    yield lambda offset: offset - 1
    if utf16_length(text) > len(text):
        units = list(accumulate(map(utf16_length, text), initial=0))
        yield lambda offset: bisect_left(units, offset)
        yield lambda offset: bisect_left(units, offset - 1)


def holds(text: str, ranges: Sequence[Range], quoted: str) -> bool:
    """Whether the ranges have what a file quotes of them, if anything, white space apart."""
    found = "".join("".join(text[start:end] for start, end in ranges).split())
    inside = all(0 <= start < end <= len(text) for start, end in ranges)
    return inside and bool(found) and "".join(quoted.split()) in ("", found)
