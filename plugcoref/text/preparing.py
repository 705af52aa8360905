"""Whatever `predict` is given, as a document."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from operator import index
from typing import TYPE_CHECKING, Any

from ..corpus import Document, Mention
from ..corpus.document import document_error
from ..errors import PlugcorefError, quote

if TYPE_CHECKING:
    from .parsing import Parser

Text = str | Sequence[str] | Sequence[Sequence[str]]

_SENTENCE_ENDS = frozenset((".", "!", "?", "...", "…", "。"))
_CLOSERS = frozenset(("”", "’", "''", ")", "»", *_SENTENCE_ENDS))


def raw_document(text: str, id: str = "text") -> Document:
    """Text that is not split into words yet."""
    return Document(id=id, words=(), sentence_starts=(), text=text)


class TextPreparer:
    def __init__(self, parser: str | None, language: str) -> None:
        self._name, self._language = parser, language

    @cached_property
    def _parser(self) -> Parser:
        from .parsing import load_parser

        return load_parser(self._name, self._language)

    def document(self, given: Document | Text, speakers: Sequence[str] | None = None) -> Document:
        if isinstance(given, str):
            given = raw_document(given)
        document = given if isinstance(given, Document) else _from_words(given)
        if document.text is not None and document.offsets is None and not document.words:
            document = self._parser.split(document)
        elif self._name and not (document.heads or document.parse or document.empty_nodes):
            document = self._parser.parse(document)
        if speakers is None:
            return document
        return replace(document, speakers=_speakers(document, speakers))


def _from_words(given: object) -> Document:
    items: list[Any] = list(given) if isinstance(given, list | tuple) else [None]
    if all(isinstance(item, str) for item in items):
        return Document.from_sentences(_sentences(items))
    if all(isinstance(s, list | tuple) and all(isinstance(w, str) for w in s) for s in items):
        return Document.from_sentences(items)
    expected = "a Document, a string, a list of words, or a list of such lists"
    raise PlugcorefError(f"predict takes {expected}, not {quote(given)}")


def _sentences(words: list[str]) -> Iterator[list[str]]:
    start, ended = 0, False
    for at, word in enumerate(words):
        if ended and word not in _CLOSERS:
            yield words[start:at]
            start, ended = at, False
        ended |= word in _SENTENCE_ENDS
    yield words[start:]


def _speakers(document: Document, speakers: Sequence[str]) -> tuple[str, ...]:
    if document.text is not None and document.offsets:
        lines = [line for line in _line_starts(document.text) if line >= 0]
        if len(speakers) == len(lines):
            return tuple(str(speakers[bisect_right(lines, a) - 1]) for a, _ in document.offsets)
    if len(speakers) == len(document.sentence_starts):
        return tuple(
            str(s) for s, nodes in zip(speakers, document.sentences, strict=True) for _ in nodes
        )
    if len(speakers) == len(document):
        return tuple(map(str, speakers))
    sizes = f"{len(document)} words in {len(document.sentence_starts)} sentences"
    raise PlugcorefError(f"there are {len(speakers)} speakers for {sizes}")


def _line_starts(text: str) -> Iterator[int]:
    """-1 for a blank line."""
    start = 0
    for line in text.splitlines(keepends=True):
        yield start if line.strip() else -1
        start += len(line)


def preset_mentions(
    document: Document, spans: Iterable[Mention | Sequence[int]], *, characters: bool
) -> list[Mention]:
    starts, ends = zip(*(document.offsets or [(0, 0)]), strict=True)
    mentions = []
    for span in spans:
        if isinstance(span, Mention):
            mentions.append(span)
            continue
        if not (isinstance(span, Sequence) and len(span) == 2):
            raise PlugcorefError(f"a mention is a Mention or a pair of positions: {quote(span)}")
        first, last = map(index, list[Any](span))
        if characters:
            first, last = bisect_right(ends, first), bisect_left(starts, last) - 1
        if not 0 <= first <= last < len(document):
            raise document_error(document, f"the mention {tuple(span)} covers none of its words")
        mentions.append(Mention.span(first, last))
    return mentions
