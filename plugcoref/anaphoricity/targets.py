"""The detected mentions of a document, and what gold says of each."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from ..corpus import Annotated, Annotation, Entity, Mention
from ..corpus.annotation import distinct_mentions
from ..evaluation.alignment import align, items_of
from ..evaluation.protocol import official_protocol
from ..graph import MentionGraph
from ..graph.access import table_of
from ..mentions import MentionTable, syntactic_mentions
from ..syntax import Conventions, Syntax

TARGETS = ("discourse-old", "coreferent")


class Labelled(NamedTuple):
    """A document's detected mentions, with gold's answer for each."""

    gold: Annotated
    graph: MentionGraph
    labels: npt.NDArray[np.bool_]


def graph_of(syntax: Syntax, mentions: Iterable[Mention] | None) -> MentionGraph:
    """Of the given mentions, or else of those in the syntax."""
    if mentions is None:
        return MentionGraph(MentionTable(syntax, syntactic_mentions(syntax)))
    return MentionGraph(MentionTable(syntax, distinct_mentions(syntax.document, mentions)))


def labelled(gold: Annotated, target: str, mentions: str, conventions: Conventions) -> Labelled:
    """An earlier gold mention makes a mention discourse-old even if it was not detected."""
    document, annotation = gold
    given = annotation.mentions if mentions == "gold" else None
    graph = graph_of(Syntax(document, conventions), given)
    protocol = official_protocol(document)
    found = Annotation(
        tuple(Entity(str(at), (m,)) for at, m in enumerate(table_of(graph).mentions))
    )
    aligned = align(*items_of(gold, Annotated(document, found), protocol, Counter()), protocol)
    sizes = Counter(item.entity for item in aligned.key)
    firsts = {item.entity: at for at, item in reversed(list(enumerate(aligned.key)))}
    labels = np.zeros(len(graph) - 1, dtype=bool)
    for at, other in aligned.matches.items():
        entity = aligned.key[at].entity
        positive = sizes[entity] > 1 if target == "coreferent" else firsts[entity] != at
        labels[int(aligned.response[other].entity)] = positive
    return Labelled(gold, graph, labels)
