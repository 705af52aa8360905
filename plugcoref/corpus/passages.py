"""A long document as shorter ones."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from .annotation import Annotated, Annotation, Mention, edited_entity, map_relations
from .document import NODE_LAYERS, Document, respaced, source_of
from .joining import shifted


def passage_ranges(document: Document, size: int) -> list[range]:
    """Of about `size` nodes each, and never half a sentence. They end with a paragraph nearby."""
    count, cuts = max(1, round(len(document) / size)), {0, len(document)}
    for aim in (len(document) * at // count for at in range(1, count)):
        cut = _nearest(document.paragraph_starts or (0,), aim)
        cuts.add(cut if abs(cut - aim) < size / 4 else _nearest(document.sentence_starts, aim))
    return [range(*ends) for ends in pairwise(sorted(cuts))]


def _nearest(starts: Sequence[int], aim: int) -> int:
    at = bisect_left(starts, aim)
    return min(starts[max(0, at - 1) : at + 1], key=lambda start: abs(start - aim))


def passage(document: Document, nodes: range) -> Document:
    """`nodes` are whole sentences."""
    start, end = nodes.start, nodes.stop
    if len(nodes) == len(document):
        return document
    changes: dict[str, Any] = {
        name: values[start:end]
        for name in ("words", *NODE_LAYERS)
        if (values := getattr(document, name))
    }
    if document.heads:
        changes["heads"] = tuple(at - start if at >= 0 else at for at in changes["heads"])
    if document.offsets and document.text is not None:
        first, last = document.offsets[start][0], document.offsets[end - 1][1]
        changes["text"] = document.text[first:last]
        changes["offsets"] = tuple((a - first, b - first) for a, b in changes["offsets"])
        changes["_respaced"] = frozenset(at - first for at in respaced(document))
    for name in ("sentence_starts", "paragraph_starts"):
        starts = getattr(document, name)
        inside = starts[bisect_left(starts, start) : bisect_left(starts, end)]
        changes[name] = tuple(at - start for at in inside)
    source = source_of(document)  # whose format says how mentions are matched
    return replace(
        document,
        id=f"{document.id} from {start}",
        empty_nodes={n - start: id for n, id in document.empty_nodes.items() if n in nodes},
        _source=source and replace(source, node_lines=source.node_lines[start:end], remainder=None),
        **changes,
    )


def annotated_passage(gold: Annotated, nodes: range) -> Annotated:
    """With the mentions that lie wholly in it."""

    def moved(mention: Mention) -> Mention | None:
        is_inside = mention.first in nodes and mention.last in nodes
        return shifted(mention, -nodes.start) if is_inside else None

    entities = (
        edited_entity(entity, mentions=mentions)
        for entity in gold.annotation.entities
        if (mentions := tuple(filter(None, map(moved, entity.mentions))))
    )
    relations = map_relations(gold.annotation.relations, moved)
    return Annotated(
        passage(gold.document, nodes), Annotation(tuple(entities), relations=relations)
    )
