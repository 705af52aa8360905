"""From documents to a mention graph, the same way in training and in prediction."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple, Protocol

from ..corpus import Document, Mention
from ..corpus.joining import join_documents, shifted
from ..mentions import syntactic_mentions
from ..structures.approach import Approach
from ..structures.graph import MentionGraph
from ..syntax import Syntax
from .archive import Arrays
from .base import Task

LAYERS = {
    "parse": "constituency trees",
    "deprels": "dependency trees",
    "names": "name tags",
    "feats": "morphological features",
}


class Found(NamedTuple):
    """Mentions in text order, in a document that may have gained empty nodes for its zeros."""

    syntax: Syntax
    mentions: Sequence[Mention]
    vectors: Any = None
    whole: Document | None = None  # where `syntax` is of a copy with fewer layers
    columns: dict[str, Sequence[Any]] | None = None  # attributes, kept for the next graph

    @property
    def document(self) -> Document:
        return self.syntax.document if self.whole is None else self.whole


class Finder(Protocol):
    def find(self, task: Task, scheme: str | None) -> Found: ...

    def arrays(self) -> Arrays: ...


class SyntaxFinder:
    def find(self, task: Task, scheme: str | None = None) -> Found:
        syntax = Syntax(task.document)
        return Found(syntax, syntactic_mentions(syntax) if task.mentions is None else task.mentions)

    def arrays(self) -> Arrays:
        return {}


class RememberingFinder(SyntaxFinder):
    """For trainings on the same documents, which then share their mentions and attributes."""

    def __init__(self) -> None:
        self._found: dict[int, Found] = {}

    def find(self, task: Task, scheme: str | None = None) -> Found:
        if id(task.document) not in self._found:
            self._found[id(task.document)] = super().find(task)._replace(columns={})
        return self._found[id(task.document)]


def layers_of(document: Document) -> list[str]:
    return [layer for layer in LAYERS if getattr(document, layer) is not None]


def graph_of(
    found: Sequence[Found], approach: Approach, mark: Callable[[MentionGraph], None] | None = None
) -> MentionGraph:
    """`mark` is an anaphoricity detector's."""
    syntax, mentions = found[0][:2]
    if len(found) > 1:
        documents = [own.syntax.document for own in found]
        starts = accumulate(map(len, documents), initial=0)
        mentions = [shifted(m, at) for own, at in zip(found, starts, strict=False) for m in own[1]]
        syntax = Syntax(join_documents(documents))
    graph = MentionGraph(syntax, mentions, approach.mention_features)
    if len(found) == 1 and found[0].columns is not None:
        graph._table._columns = found[0].columns
    if mark:
        mark(graph)
    return graph
