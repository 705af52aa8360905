"""Mentions with what an analysis asks about them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from plugcoref import Document, Mention, MentionGraph

_GENRE = re.compile(r"([a-z]+)/|[A-Z]+_([a-z]+)_")  # as OntoNotes and GUM name their documents


@dataclass(frozen=True, slots=True, eq=False)
class Node:
    """A mention of the key or of a response. `type` is as in docs/features.md."""

    document: Document = field(repr=False)
    mention: Mention
    entity: str
    type: str
    sentence: int

    @property
    def text(self) -> str:
        return self.document.text_of(self.mention.nodes)


def nodes_of(document: Document, mentions: Sequence[tuple[Mention, str]]) -> list[Node]:
    graph = MentionGraph.of(document, (mention for mention, _ in mentions))
    rows = zip(mentions, graph.column("type"), graph.column("sentence"), strict=True)
    return [Node(document, *placed, kind, sentence) for placed, kind, sentence in rows]


def genre_of(document: Document) -> str:
    found = _GENRE.match(document.id)
    return document.metadata.get("genre") or (found[1] or found[2] if found else "unknown")
