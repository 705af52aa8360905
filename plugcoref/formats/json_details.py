"""What plugcoref adds to the clusters of JSON Lines: decisions, names, relations and more.

Other tools use the same field names for other things, so a field of another shape is not read.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from ..corpus import Annotated, Annotation, Document, Entity, Link, Quotation, Relation
from ..corpus.annotation import count_links, map_relations
from ..corpus.editing import word_positions
from .conllu_relations import LINKS
from .flat import word_span
from .json_dialects import is_list_of, is_words

_PARTIES = ("speaker", "addressee")


def link_objects(document: Document, given: Iterable[Link]) -> list[dict[str, Any]]:
    positions = word_positions(document)
    links: list[dict[str, Any]] = []
    for link in given:
        anaphor = word_span(document, positions, link.anaphor)
        antecedent = link.antecedent and word_span(document, positions, link.antecedent)
        if anaphor and (antecedent or not link.antecedent):
            links.append(
                {
                    "anaphor": [anaphor.first, anaphor.last],
                    "antecedent": antecedent and [antecedent.first, antecedent.last],
                    "score": None if link.score is None else round(link.score, 4),
                }
            )
            if link.probability is not None:
                links[-1]["probability"] = round(link.probability, 4)
    return links


def read_links(value: object, entities: Sequence[Entity]) -> tuple[Link, ...]:
    if not (isinstance(value, list) and value):
        return ()
    mentions = {(m.first, m.last): m for entity in entities for m in entity.mentions}
    try:
        return tuple(
            Link(
                mentions[*link["anaphor"]],
                mentions[*link["antecedent"]],
                link["score"],
                link.get("probability"),
            )
            for link in value
        )
    except (KeyError, TypeError):
        return ()


def relation_objects(annotated: Annotated, losses: Counter[str]) -> list[dict[str, Any]]:
    document, annotation = annotated
    placed = partial(word_span, document, word_positions(document))
    kept = map_relations(annotation.relations, placed)
    losses[LINKS] += count_links(annotation.relations) - count_links(kept)
    return [
        {
            "kind": kind,
            "anaphor": [anaphor.first, anaphor.last],
            "antecedents": [[mention.first, mention.last] for mention in antecedents],
        }
        for kind, anaphor, antecedents in kept
    ]


def read_relations(value: object, entities: Sequence[Entity]) -> tuple[Relation, ...]:
    if not (isinstance(value, list) and value):
        return ()
    mentions = {(m.first, m.last): m for entity in entities for m in entity.mentions}
    try:
        return tuple(
            Relation(
                str(own["kind"]),
                mentions[*own["anaphor"]],
                tuple(mentions[*span] for span in own["antecedents"]),
            )
            for own in value
        )
    except (KeyError, TypeError):
        return ()


def read_names(value: object, entities: list[Entity]) -> list[Entity]:
    if not (isinstance(value, list) and len(value) == len(entities)):
        return entities
    names = (name if isinstance(name, str) else None for name in value)
    return [replace(entity, name=name) for entity, name in zip(entities, names, strict=True)]


def read_types(value: object, entities: list[Entity]) -> list[Entity]:
    if not (isinstance(value, list) and len(value) == len(entities)):
        return entities
    if not all(kind is None or (kind and isinstance(kind, str)) for kind in value):
        return entities
    return [replace(entity, type=kind) for entity, kind in zip(entities, value, strict=True)]


def read_aliases(value: object, entities: list[Entity]) -> list[Entity]:
    if not (
        isinstance(value, list) and len(value) == len(entities) and is_list_of(value, is_words)
    ):
        return entities
    return [
        replace(entity, aliases=tuple(own)) for entity, own in zip(entities, value, strict=True)
    ]


def quotation_objects(
    document: Document, annotation: Annotation, written: Sequence[Entity]
) -> list[dict[str, Any]]:
    """A party is a position among the clusters, and has none if it is a singleton left out."""
    positions, places = word_positions(document), {e.id: at for at, e in enumerate(written)}
    objects = []
    for first, last, *parties in annotation.quotations:
        fields: dict[str, Any] = {"span": [positions[first], positions[last + 1] - 1]}
        if document.offsets is not None:
            fields["char_span"] = [document.offsets[first][0], document.offsets[last][1]]
        for role, party in zip(_PARTIES, parties, strict=True):
            fields[role] = party and places.get(party.id)
            fields[f"{role}_name"] = party and party.name
        objects.append(fields)
    return objects


def read_quotations(value: object, entities: Sequence[Entity], size: int) -> tuple[Quotation, ...]:
    places = dict(enumerate(entities))

    def party(fields: Any, role: str) -> Entity | None:
        if fields[role] is not None:
            return places[fields[role]]
        name = fields[f"{role}_name"]
        return Entity("", (), name=name) if name else None

    try:
        quotations = [
            Quotation(fields["span"][0], fields["span"][1], *(party(fields, r) for r in _PARTIES))
            for fields in (value if isinstance(value, list) else ())
        ]
        fits = all(type(a) is type(b) is int and 0 <= a <= b < size for a, b, *_ in quotations)
    except (LookupError, TypeError):
        return ()
    return tuple(quotations) if fits else ()
