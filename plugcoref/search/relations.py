"""Deciding on arcs that stand for another relation than identity."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..corpus import Annotation, Entity, Relation
from ..graph import Arcs
from ..graph.arrays import Floats
from .approach import Approach, linking_labels
from .clustering import link_scores


def favouring_links(approach: Approach, arcs: Arcs, scores: Floats, share: float) -> Floats:
    """The scores, (arcs, labels), with enough added to each link's for `share` of mentions to link.

    The relation is rare and hard to tell, so a model that was left alone would link nothing.
    """
    size, is_link, leads = len(arcs.graph), arcs.antecedents > 0, link_scores(approach, scores)
    margins = np.full(size, -np.inf)
    np.maximum.at(margins, arcs.anaphors[is_link], leads[is_link])
    margins[arcs.anaphors[~is_link]] -= leads[~is_link]
    count, ranked = round(share * (size - 1)), np.sort(margins[np.isfinite(margins)])[::-1]
    if not 0 < count < len(ranked):
        return scores
    bonus = max(0, -ranked[count - 1 : count + 1].mean())
    return scores + bonus * np.outer(is_link, linking_labels(approach))


def as_relations(annotation: Annotation, kind: str) -> Annotation:
    """Its links as relations of this kind, between mentions that are each an entity."""
    mentions = enumerate(annotation.mentions, 1)
    return replace(
        annotation,
        entities=tuple(Entity(f"e{at}", (mention,)) for at, mention in mentions),
        links=(),
        quotations=(),
        relations=tuple(Relation(kind, a, (b,)) for a, b, *_ in annotation.links if b),
    )
