"""A prediction as plain JSON, which workers send back and the journal keeps."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable
from dataclasses import fields, replace
from typing import Any

from ..corpus import Annotated, Annotation, Document, Entity, Link, Mention
from ..corpus.document import source_of, with_source
from ..pipeline.stages import Task

Record = dict[str, Any]

_FIELDS = [field.name for field in fields(Document) if not field.name.startswith("_")]


def key_of(task: Task) -> str:
    layers = [getattr(task.document, name) for name in _FIELDS]
    return hashlib.sha256(json.dumps([layers, task.mentions]).encode()).hexdigest()


def to_record(given: Document, result: Annotated) -> Record:
    """Of the document, only what prediction changed: words of raw text, a parse, or zeros."""
    document, annotation = result
    changed = {n: v for n in _FIELDS if (v := getattr(document, n)) != getattr(given, n)}
    tokens = getattr((source := source_of(document)) and source.remainder, "multiword_tokens", None)
    return {
        "changed": changed,
        "multiword_tokens": tokens if "empty_nodes" in changed else None,
        "entities": annotation.entities,
        "links": annotation.links,
        "candidates": annotation.candidates,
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
    document = replace(given, **changed) if changed else given
    if (source := source_of(given)) and "empty_nodes" in changed:
        remainder = source.remainder
        if tokens := record["multiword_tokens"]:
            remainder = remainder._replace(multiword_tokens={int(n): t for n, t in tokens.items()})
        document = with_source(document, replace(source, node_lines=(), remainder=remainder))
    return Annotated(
        document,
        Annotation(
            tuple(
                Entity(id, tuple(map(_mention, mentions)), kind)
                for id, mentions, kind in record["entities"]
            ),
            links=_links(record["links"]),
            candidates=_links(record["candidates"]),
            gold_inputs=tuple(record["gold_inputs"]),
            supplied_inputs=tuple(record["supplied_inputs"]),
        ),
    )


def _mention(value: Any) -> Mention:
    return Mention(tuple(value[0]), value[1])


def _links(values: Iterable[Any]) -> tuple[Link, ...]:
    return tuple(Link(_mention(a), b and _mention(b), score) for a, b, score in values)
