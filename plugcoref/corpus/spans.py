"""Mentions as plain spans of words, for the representations that know no gaps and no crossing."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from .annotation import Mention
from .document import Document

Span = tuple[int, int]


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
