"""Mentions as plain spans: how deeply they nest, and what is left without gaps and crossings."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from .annotation import Annotated, Mention, is_well_formed
from .document import Document, document_error

Span = tuple[int, int]

MAX_DEPTH = 500


def check_nesting(document: Document, spans: Sequence[Span]) -> None:
    """Time and memory grow with the square of the number of mentions that lie over one node."""
    if len(spans) <= MAX_DEPTH:
        return
    firsts, lasts = (sorted(ends) for ends in zip(*spans, strict=True))
    for first, last in zip(firsts[MAX_DEPTH:], lasts, strict=False):
        if first <= last:
            cause = f"more mentions hold one word than the nesting limit of {MAX_DEPTH}"
            raise document_error(document, cause, max(first, 0))


def check_mentions(annotated: Annotated) -> None:
    document, annotation = annotated
    mentions = [mention for entity in annotation.entities for mention in entity.mentions]
    check_nesting(document, [(m.first, m.last) for m in mentions if m.nodes])
    for mention in mentions:
        if not is_well_formed(mention, len(document)):
            cause = f"{mention} is not ascending nodes of it, with their head"
            raise document_error(document, cause)


def nested(spans: Iterable[Span]) -> list[Span]:
    """The distinct spans in text order, without those that cross an earlier one."""
    kept, ends = [], list[int]()
    for first, last in sorted(set(spans), key=lambda span: (span[0], -span[1])):
        while ends and ends[-1] < first:
            ends.pop()
        if not ends or last <= ends[-1]:
            kept.append((first, last))
            ends.append(last)
    return kept


class Nesting:
    """Some spans, to which others are added only if they cross none."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self._furthest_last: dict[int, int] = {}  # by first word
        self._furthest_first: dict[int, int] = {}  # by last word
        for span in spans:
            self._add(*span)

    def _add(self, first: int, last: int) -> None:
        self._furthest_last[first] = max(self._furthest_last.get(first, last), last)
        self._furthest_first[last] = min(self._furthest_first.get(last, first), first)

    def take(self, span: Span) -> bool:
        """Whether it was added."""
        (first, last), lasts, firsts = span, self._furthest_last, self._furthest_first
        for word in range(first, last):
            if lasts.get(word + 1, last) > last or firsts.get(word, first) < first:
                return False
        self._add(first, last)
        return True


def core_words(
    document: Document, positions: Sequence[int], mention: Mention, head: int
) -> tuple[int, int, bool]:
    """The run of a mention's words around its head, in one sentence; and if it has others."""
    words = [node for node in mention.nodes if node not in document.empty_nodes]
    sentence = document.sentence_of(head)
    inside = {positions[node] for node in words if document.sentence_of(node) == sentence}
    first = last = positions[head]
    while first - 1 in inside:
        first -= 1
    while last + 1 in inside:
        last += 1
    return first, last, last - first + 1 < len(words)
