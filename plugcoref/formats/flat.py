"""Fits an annotation to the formats that know only words and continuous spans."""

from __future__ import annotations

from collections import Counter

from ..corpus import Annotated, Document, Entity, Mention
from ..corpus.annotation import edited_entity
from ..corpus.document import source_of
from ..corpus.editing import word_positions

EMPTY_NODES, ZEROS = "empty nodes", "zero mentions (left out)"


def word_span(document: Document, positions: list[int], mention: Mention) -> Mention | None:
    """The span of words that covers a mention; None if it has only empty nodes."""
    empty, nodes = document.empty_nodes, mention.nodes
    words = [node for node in nodes if node not in empty] if empty else nodes
    if not empty and nodes and len(nodes) == nodes[-1] - nodes[0] + 1:
        return Mention(nodes)
    return Mention.span(positions[words[0]], positions[words[-1]]) if words else None


def flat_entities(annotated: Annotated, losses: Counter[str]) -> list[Entity]:
    """The entities over word positions, with no heads. What does not fit is counted."""
    document, annotation = annotated
    positions, empty = word_positions(document), set(document.empty_nodes)
    losses[EMPTY_NODES] += len(document.empty_nodes)
    source = source_of(document)
    had_heads = source.format == "conllu" if source else document.text is None
    owners: dict[Mention, tuple[int, ...]] = {}
    entities, gaps, heads = [], 0, 0
    for entity in annotation.entities:
        mentions = []
        for mention in entity.mentions:
            span = word_span(document, positions, mention)
            if span is None:
                losses[ZEROS] += 1
            elif owners.setdefault(span, mention.nodes) != mention.nodes:
                losses["mentions whose words another mention already covers (left out)"] += 1
            else:
                if span.nodes is not mention.nodes:
                    gaps += len(span.nodes) > len(set(mention.nodes) - empty)
                heads += mention.head is not None
                mentions.append(span)
        if mentions:
            entities.append(edited_entity(entity, mentions=tuple(mentions)))
    losses["discontinuous mentions (written as the span that covers them)"] += gaps
    losses["mention heads"] += had_heads * heads
    return entities
