"""Mentions with what an analysis asks about them."""

from __future__ import annotations

import re
from collections import ChainMap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any, NamedTuple

from plugcoref import Document, GraphMention, Mention, MentionGraph

_GENRE = re.compile(r"([a-z]+)/|[A-Z]+_([a-z]+)_")  # as OntoNotes and GUM name their documents


@dataclass(frozen=True, slots=True, eq=False)
class Node:
    """A mention of the key or of a response, with each attribute of docs/features.md."""

    document: Document = field(repr=False)
    mention: Mention
    entity: str
    type: str
    sentence: int
    _in_graph: GraphMention | None = field(default=None, repr=False)
    # The analysis's, for all its nodes: a chain of antecedents would be too deep to pickle.
    _standings: dict[Node, dict[str, Any]] = field(default_factory=dict, repr=False)

    @property
    def text(self) -> str:
        return self.document.text_of(self.mention.nodes)

    @property
    def is_gold(self) -> bool:
        """Whether the key has the mention, if only as a singleton."""
        return bool(self._standings.get(self, {}).get("is_gold"))

    @property
    def attributes(self) -> Mapping[str, Any]:
        """Under cort's names and with its values."""
        in_graph = self.__getattr__("attributes")
        return MappingProxyType(ChainMap(self._standings.get(self, {}), in_graph))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or self._in_graph is None:
            raise AttributeError(name)
        return getattr(self._in_graph, name)


class Decision(NamedTuple):
    """What a system did with one of its mentions. With no antecedent, it started an entity."""

    anaphor: Node
    antecedent: Node | None
    score: float | None


def nodes_of(document: Document, mentions: Sequence[tuple[Mention, str]]) -> list[Node]:
    graph = MentionGraph.of(document, (mention for mention, _ in mentions))
    standings: dict[Node, dict[str, Any]] = {}
    rows = zip(mentions, graph.system_mentions[1:], strict=True)
    return [Node(document, *placed, own.type, own.sentence, own, standings) for placed, own in rows]


def slots_of(document: Document) -> list[tuple[int, int]]:
    """For each node: the words up to it, and for an empty node its place after the last of them.

    A word has the same slot in two versions of a document that differ in their empty nodes.
    """
    slots, words, empties = [], 0, 0
    for node in range(len(document)):
        words, empties = (words, empties + 1) if node in document.empty_nodes else (words + 1, 0)
        slots.append((words, empties))
    return slots


def genre_of(document: Document) -> str:
    found = _GENRE.match(document.id)
    return document.metadata.get("genre") or (found[1] or found[2] if found else "unknown")
