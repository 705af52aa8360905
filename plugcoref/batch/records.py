"""A prediction as plain JSON, which workers send back and the journal keeps."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ..corpus import Annotated, Annotation, Document, Entity, Link, Mention, Quotation, Relation
from ..corpus.annotation import given_name, predicted_layers, with_layers
from ..corpus.document import contents_of, respaced, source_of, with_respaced, with_source
from ..rewriting.naming import with_names

Record = dict[str, Any]


def to_record(given: Document, result: Annotated) -> Record:
    """Of the document, only what prediction changed: words of raw text, a parse, or zeros."""
    document, annotation = result
    changed = {n: v for n, v in contents_of(document).items() if v != getattr(given, n)}
    tokens = getattr((source := source_of(document)) and source.remainder, "multiword_tokens", None)
    parties = (party for quotation in annotation.quotations for party in quotation[2:] if party)
    entities = {id(entity): entity for entity in (*annotation.entities, *parties)}
    places = {key: at for at, key in enumerate(entities)}
    return {
        "changed": changed,
        "multiword_tokens": tokens if "empty_nodes" in changed else None,
        "entities": [[e.id, e.mentions, e.type, given_name(e)] for e in entities.values()],
        "listed": len(annotation.entities),  # the others only speak, or are spoken to
        "links": annotation.links,
        "candidates": annotation.candidates,
        "unlinked": annotation.unlinked,
        "quotations": [
            [first, last, *(party and places[id(party)] for party in both)]
            for first, last, *both in annotation.quotations
        ],
        "relations": annotation.relations,
        "layers": predicted_layers(annotation),
        "respaced": sorted(respaced(document)),
        "cross_document": annotation.cross_document,
        "gold_inputs": annotation.gold_inputs,
        "supplied_inputs": annotation.supplied_inputs,
    }


def from_record(given: Document, record: Record) -> Annotated:
    changed: dict[str, Any] = {}
    for name, value in record["changed"].items():
        if name == "empty_nodes":
            changed[name] = {int(node): id for node, id in value.items()}
        elif isinstance(value, list | tuple):
            changed[name] = tuple(map(tuple, value) if name == "offsets" else value)
        else:
            changed[name] = value
    document = with_respaced(replace(given, **changed) if changed else given, record["respaced"])
    if (source := source_of(given)) and "empty_nodes" in changed:
        remainder = source.remainder
        if tokens := record["multiword_tokens"]:
            remainder = remainder._replace(multiword_tokens={int(n): t for n, t in tokens.items()})
        document = with_source(document, replace(source, node_lines=(), remainder=remainder))
    entities = [
        Entity(id, tuple(map(_mention, mentions)), kind, name)
        for id, mentions, kind, name in record["entities"]
    ]
    annotation = Annotation(
        tuple(entities[: record["listed"]]),
        links=_links(record["links"]),
        candidates=_links(record["candidates"]),
        unlinked=None if record["unlinked"] is None else tuple(map(_mention, record["unlinked"])),
        quotations=tuple(
            Quotation(first, last, *(None if at is None else entities[at] for at in both))
            for first, last, *both in record["quotations"]
        ),
        relations=tuple(
            Relation(kind, _mention(anaphor), tuple(map(_mention, antecedents)))
            for kind, anaphor, antecedents in record["relations"]
        ),
        cross_document=record["cross_document"],
        gold_inputs=tuple(record["gold_inputs"]),
        supplied_inputs=tuple(record["supplied_inputs"]),
    )
    return with_names(Annotated(document, with_layers(annotation, record["layers"])))


def _mention(value: Any) -> Mention:
    return Mention(tuple(value[0]), value[1])


def _links(values: Iterable[Any]) -> tuple[Link, ...]:
    return tuple(Link(_mention(a), b and _mention(b), *rest) for a, b, *rest in values)
