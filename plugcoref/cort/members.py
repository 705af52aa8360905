"""The members that cort's mentions and documents have, and ours do not."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from ..formats.conll_writer import header
from ..graph import GraphMention, MentionGraph
from ..graph.access import table_of
from .spans import Span
from .values import name_tags


def _span(node: GraphMention) -> Span | None:
    return node.mention and Span(node.mention.first, node.mention.last)


def _context(node: GraphMention, window: int) -> list[str] | None:
    """So many words after the mention, or before it if negative. None if there are fewer."""
    if not (span := _span(node)):
        return None
    start = span.begin + window if window < 0 else span.end + 1
    words = node.graph.document.words[start : start + abs(window)] if start >= 0 else ()
    return list(words) if words and len(words) == abs(window) else None


def _speakers(graph: MentionGraph) -> Sequence[str]:
    return [name or "-" for name in graph.document.speakers or [""] * len(graph.document)]


_OF_MENTIONS: dict[str, Callable[[GraphMention], Any]] = {
    "span": _span,
    "get_context": lambda node: partial(_context, node),
}
_OF_GRAPHS: dict[str, Callable[[MentionGraph], Any]] = {
    "identifier": lambda graph: header(graph.document),
    "tokens": lambda graph: list(graph.document.words),
    "pos": lambda graph: list(table_of(graph).syntax.tags),
    "ner": lambda graph: name_tags(graph.document, range(len(graph.document))),
    "speakers": _speakers,
    "sentence_spans": lambda graph: [Span(s[0], s[-1]) for s in graph.document.sentences],
}


def member(owner: GraphMention | MentionGraph, name: str) -> Any:
    members: Any = _OF_MENTIONS if isinstance(owner, GraphMention) else _OF_GRAPHS
    if name not in members:
        owners = "mentions" if members is _OF_MENTIONS else "graphs"
        raise AttributeError(f"{owners} have no attribute {name!r}")
    return members[name](owner)
