"""The detected mentions of a document, and what gold says of each."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from ..corpus import Annotated, Annotation, Document, Entity
from ..corpus.annotation import distinct_mentions
from ..evaluation.alignment import align, items_of
from ..evaluation.protocol import official_protocol
from ..mentions import syntactic_mentions
from ..structures.graph import MentionGraph
from ..syntax import Syntax

TARGETS = ("discourse-old", "coreferent")


class Labelled(NamedTuple):
    gold: Annotated
    graph: MentionGraph
    labels: npt.NDArray[np.bool_]


def detected(document: Document) -> MentionGraph:
    syntax = Syntax(document)
    return MentionGraph(syntax, syntactic_mentions(syntax))


def labelled(gold: Annotated, target: str, mentions: str) -> Labelled:
    """An earlier gold mention makes a mention discourse-old even if it was not detected."""
    document, annotation = gold
    if mentions == "gold":
        graph = MentionGraph.of(document, distinct_mentions(document, annotation.mentions))
    else:
        graph = detected(document)
    protocol = official_protocol(document)
    found = Annotation(tuple(Entity(str(at), (m,)) for at, m in enumerate(graph._mentions)))
    aligned = align(*items_of(gold, Annotated(document, found), protocol, Counter()), protocol)
    sizes = Counter(item.entity for item in aligned.key)
    firsts = {item.entity: at for at, item in reversed(list(enumerate(aligned.key)))}
    labels = np.zeros(len(graph) - 1, dtype=bool)
    for at, other in aligned.matches.items():
        entity = aligned.key[at].entity
        positive = sizes[entity] > 1 if target == "coreferent" else firsts[entity] != at
        labels[int(aligned.response[other].entity)] = positive
    return Labelled(gold, graph, labels)
