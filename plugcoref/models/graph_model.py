"""A model that detects mentions, scores arcs between them, and lets its approach decode."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Protocol

from ..corpus import Annotation, Document, Mention
from ..errors import warn
from ..mentions import detect_mentions
from ..structures.approach import Approach
from ..structures.arcs import Arcs
from ..structures.graph import MentionGraph
from ..structures.inference import Floats, extract, resolve
from ..syntax import Syntax
from .archive import Arrays
from .base import Model

_LAYERS = {
    "parse": "constituency trees",
    "deprels": "dependency trees",
    "names": "name tags",
    "feats": "morphological features",
}


class Scorer(Protocol):
    """What a backend gives an approach."""

    def score(self, arcs: Arcs) -> Floats:
        """A row of labels for each arc."""

    def arrays(self) -> Arrays: ...


def layers_of(document: Document) -> list[str]:
    return [layer for layer in _LAYERS if getattr(document, layer) is not None]


def syntactic_mentions(syntax: Syntax) -> list[Mention]:
    if not syntax.has_tree and len(syntax.document) > 1:
        raise syntax.document._error(
            "it has no dependency or constituency trees to find mentions in; parse it first, "
            "or use the file's own mentions with -mentions gold"
        )
    return detect_mentions(syntax)


class GraphModel(Model):
    def __init__(self, config: Mapping[str, Any], approach: Approach, scorer: Scorer) -> None:
        super().__init__(config)
        self._approach = approach
        self._scorer = scorer
        self._missed_layers: set[str] = set()

    def _graph(self, document: Document, mentions: list[Mention] | None) -> MentionGraph:
        syntax = Syntax(document)
        if mentions is None:
            mentions = syntactic_mentions(syntax)
        self._check_layers(document)
        return MentionGraph(syntax, mentions, self._approach.mention_features)

    def _check_layers(self, document: Document) -> None:
        missing = set(self._config["layers"]) - set(layers_of(document)) - self._missed_layers
        if missing and len(document) > 1:
            self._missed_layers |= missing
            names = " and ".join(_LAYERS[layer] for layer in sorted(missing))
            warn(
                f"the model was trained with {names}, which {document.id!r} lacks; expect worse results"
            )

    def _resolve(
        self, document: Document, mentions: list[Mention] | None, singletons: bool
    ) -> tuple[Document, Annotation]:
        graph = self._graph(document, mentions)
        return graph.document, self._resolve_graph(graph, singletons)

    def _resolve_graph(self, graph: MentionGraph, singletons: bool) -> Annotation:
        arcs = extract(self._approach.extract_substructures, graph)
        return resolve(self._approach, arcs, self._scorer.score(arcs), singletons=singletons)

    def _arrays(self) -> Arrays:
        return self._scorer.arrays()
