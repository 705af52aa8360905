"""What the annotation tools' formats share: marked spans, and relations that join them."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..corpus import Annotation, Document, Entity, Mention
from ..corpus.annotation import text_order
from ..corpus.spans import Span, check_nesting

_IDENTITY = re.compile(r"co.?ref|ident|anaph|cata|appos|alias|same|equiv|anteced|^ana$", re.I)
_ASSOCIATION = re.compile(r"bridg|split|part|subset|member|assoc|near|quasi|^non|^not", re.I)


class Marked(NamedTuple):
    """A mention as an annotation tool marks it, before relations join it to others."""

    parts: Sequence[Span]  # of words
    type: str | None


def is_identity(label: str, layer: str = "") -> bool:
    """Whether a relation of this name, in a layer of that name, makes its ends one entity."""
    named = _IDENTITY.search(label) or _IDENTITY.search(layer)
    return bool(named) and not _ASSOCIATION.search(label)


def joined(
    document: Document, spans: Mapping[Hashable, Marked], links: Iterable[Sequence[Hashable]]
) -> Annotation:
    """A span that no link holds is a singleton."""
    from scipy.cluster.hierarchy import DisjointSet

    extents = [(min(span.parts)[0], max(last for _, last in span.parts)) for span in spans.values()]
    check_nesting(document, extents)
    keys, groups = list(spans), DisjointSet(range(len(spans)))
    places = {key: at for at, key in enumerate(keys)}
    for first, *others in links:
        for other in others:
            groups.merge(places[first], places[other])
    entities = []
    for group in groups.subsets():
        members = [spans[keys[at]] for at in sorted(group)]
        nodes = ({n for first, last in m.parts for n in range(first, last + 1)} for m in members)
        mentions = sorted({Mention(tuple(sorted(own))) for own in nodes}, key=text_order)
        entities.append(
            Entity("", tuple(mentions), next((m.type for m in members if m.type), None))
        )
    entities.sort(key=lambda entity: text_order(entity.mentions[0]))
    return Annotation(tuple(replace(entity, id=f"e{n}") for n, entity in enumerate(entities, 1)))
