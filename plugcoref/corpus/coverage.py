"""Documents of which only some sentences are annotated."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import replace
from itertools import accumulate
from typing import Any

from .annotation import (
    Annotated,
    Annotation,
    Mention,
    Verbatim,
    edited_entity,
    map_mentions,
    map_relations,
    shares_ids,
    with_verbatim,
)
from .document import NODE_LAYERS, source_of


def unannotated(annotation: Annotation) -> set[int]:
    """The sentences that are marked so."""
    return {at for at, mark in enumerate(annotation.annotated_sentences) if mark is False}


def with_mentions_where(annotation: Annotation, is_kept: Callable[[Mention], bool]) -> Annotation:
    entities = (
        edited_entity(entity, mentions=tuple(filter(is_kept, entity.mentions)))
        for entity in annotation.entities
    )
    links, candidates = (
        tuple(link for link in own if all(map(is_kept, filter(None, link[:2]))))
        for own in (annotation.links, annotation.candidates)
    )
    kept = replace(
        annotation,
        entities=tuple(entity for entity in entities if entity.mentions),
        links=links,
        candidates=candidates,
        unlinked=annotation.unlinked and tuple(filter(is_kept, annotation.unlinked)),
        relations=map_relations(annotation.relations, lambda m: m if is_kept(m) else None),
    )
    return _sharing_ids_as(kept, annotation)


def _sharing_ids_as(changed: Annotation, original: Annotation) -> Annotation:
    return with_verbatim(changed, Verbatim("part", shares_ids=shares_ids(original)))


def without_sentences(annotated: Annotated, left_out: Collection[int]) -> Annotated:
    """What follows them moves up, and stays linked to what comes before. It is not for writing."""
    document, annotation = annotated
    sentences = [nodes for at, nodes in enumerate(document.sentences) if at not in left_out]
    moved = {node: at for at, node in enumerate(node for nodes in sentences for node in nodes)}
    layers: dict[str, Any] = {
        name: tuple(values[node] for node in moved)
        for name in ("words", *NODE_LAYERS)
        if (values := getattr(document, name))
    }
    if document.heads:
        layers["heads"] = tuple(moved.get(head, head) for head in layers["heads"])
    if source := source_of(document):
        lines = [source.node_lines[node] for node in moved] if source.node_lines else ()
        source = replace(source, node_lines=lines, remainder=None)
    shorter = replace(
        document,
        sentence_starts=tuple(accumulate(map(len, sentences), initial=0))[:-1],
        paragraph_starts=tuple(moved[node] for node in document.paragraph_starts if node in moved),
        empty_nodes={moved[n]: id for n, id in document.empty_nodes.items() if n in moved},
        _source=source,
        **layers,
    )
    inside = with_mentions_where(annotation, lambda m: all(node in moved for node in m.nodes))
    inside = map_mentions(
        replace(inside, quotations=(), annotated_sentences=()),
        lambda m: Mention(tuple(moved[node] for node in m.nodes), m.head and moved[m.head]),
    )
    return Annotated(shorter, _sharing_ids_as(inside, annotation))
