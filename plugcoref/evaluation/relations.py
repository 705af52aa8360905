"""The counts of bridging and of split antecedents. Any mention of the right entity will do."""

from __future__ import annotations

from collections.abc import Mapping

from ..corpus import Annotated, Annotation
from .alignment import Aligned
from .metrics import Counts

_Nodes = tuple[int, ...]
_Link = tuple[str, object, object]  # a kind, an anaphor and an entity


def relation_counts(key: Annotated, response: Annotated, aligned: Aligned) -> list[Counts]:
    """In the order of `metrics.RELATIONS`. `aligned` has all mentions, singletons too."""
    if not (key.annotation.relations or response.annotation.relations):
        return [(0, 0, 0, 0)] * 3
    own = {item.mention.nodes: (item.nodes, item.entity) for item in aligned.key}
    matched = {
        aligned.response[other].mention.nodes: own[aligned.key[at].mention.nodes]
        for at, other in aligned.matches.items()
    }
    sides = _links(key.annotation, own), _links(response.annotation, matched)
    bridging, split = (
        [{link for link in side if link[0] == kind} for side in sides]
        for kind in ("bridging", "split")
    )
    anaphors = [{link[:2] for link in side} for side in bridging]
    return [(len(a & b), len(a), len(a & b), len(b)) for a, b in (bridging, anaphors, split)]


def _links(annotation: Annotation, in_key: Mapping[_Nodes, tuple[_Nodes, str]]) -> set[_Link]:
    """A mention that the key lacks stands for itself, and so equals nothing there."""
    return {
        (
            kind,
            in_key[anaphor.nodes][0] if anaphor.nodes in in_key else anaphor,
            in_key[other.nodes][1] if other.nodes in in_key else other,
        )
        for kind, anaphor, antecedents in annotation.relations
        for other in antecedents
    }
