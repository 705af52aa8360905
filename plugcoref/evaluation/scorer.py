"""From a key and a response to scores."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..corpus import Annotated
from ..corpus.annotation import shares_ids
from ..corpus.document import source_of
from ..formats import Documents, read_documents
from ..util.errors import warn
from . import metrics
from .alignment import Aligned, Item, align, items_of
from .pairing import check_topics, pair_documents
from .protocol import Protocol, official_protocol
from .relations import relation_counts
from .scores import Scores

Pairs = Sequence[tuple[Annotated, Annotated]]


@dataclass(frozen=True)
class Unit:
    """The documents that entities may span: one, a topic's, or all."""

    name: str
    pairs: Pairs
    linking: list[Aligned]
    detection: list[Aligned]  # with singletons, whatever the protocol


def score(
    key: Documents,
    response: Documents,
    *,
    match: str | None = None,
    singletons: str | None = None,
    zeros: str | None = None,
    scope: str | None = None,
) -> Scores:
    """Score a response against a key. Each is paths, or the `Annotated` values that `read` yields.

    Options that are left out take the defaults of the official scorer of the key's format.
    """
    pairs = pair_documents(
        list(read_documents(key)), list(read_documents(response, predicted=True))
    )
    protocol = choose_protocol(pairs, match=match, singletons=singletons, zeros=zeros, scope=scope)
    return score_units(units_of(pairs, protocol), protocol)


def choose_protocol(pairs: Pairs, **chosen: Any) -> Protocol:
    protocol = official_protocol(pairs[0][0].document) if pairs else Protocol()
    if any(key.annotation.cross_document for key, _ in pairs):
        protocol = replace(protocol, scope="corpus")
        # Cattan et al.'s columns are made for the reference scorer, which takes them as they are.
        if getattr(source_of(pairs[0][0].document), "format", None) != "conll":
            protocol = replace(protocol, singletons="drop")
    responses = [response.annotation for _, response in pairs]
    is_across = (chosen.get("scope") or protocol.scope) != "document" and len(pairs) > 1
    if is_across and not any(map(shares_ids, responses)):
        warn("entities are scored across documents, and the response's stay within one; see -scope")
    return replace(
        protocol,
        gold_inputs=tuple(
            sorted({name for response in responses for name in response.gold_inputs})
        ),
        supplied_inputs=tuple(
            sorted({name for response in responses for name in response.supplied_inputs})
        ),
        **{name: value for name, value in chosen.items() if value is not None},
    )


def units_of(pairs: Pairs, protocol: Protocol) -> Iterator[Unit]:
    repeats = Counter[str]()
    for name, members in _grouped(pairs, protocol.scope):
        items = [items_of(key, response, protocol, repeats) for key, response in members]
        if protocol.scope != "document":
            items = [
                (_scoped(key_items, key, at), _scoped(response_items, response, at))
                for at, ((key_items, response_items), (key, response)) in enumerate(
                    zip(items, members, strict=True)
                )
            ]
        linking = detection = [align(key, response, protocol) for key, response in items]
        if protocol.singletons == "drop":
            sides = (_without_singletons([pair[side] for pair in items]) for side in (0, 1))
            linking = [align(key, response, protocol) for key, response in zip(*sides, strict=True)]
        yield Unit(name, members, linking, detection)
    for side, count in repeats.items():
        warn(f"the {side} repeats {count} mentions; the first of each counts")


def _grouped(pairs: Pairs, scope: str) -> Iterable[tuple[str, Pairs]]:
    if scope == "document":
        return [(pair[0].document.id, [pair]) for pair in pairs]
    if scope == "corpus":
        return [("corpus", pairs)]
    check_topics([key.document for key, _ in pairs])
    topics: dict[str, list[tuple[Annotated, Annotated]]] = {}
    for pair in pairs:
        topics.setdefault(pair[0].document.metadata["topic"], []).append(pair)
    return topics.items()


def _scoped(items: list[Item], annotated: Annotated, at: int) -> list[Item]:
    if shares_ids(annotated.annotation):
        return items
    return [item._replace(entity=f"{at}\t{item.entity}") for item in items]


def _without_singletons(documents: Sequence[list[Item]]) -> list[list[Item]]:
    sizes = Counter(item.entity for items in documents for item in items)
    return [[item for item in items if sizes[item.entity] > 1] for items in documents]


def table_of(documents: Sequence[Aligned]) -> metrics.Contingency:
    return metrics.Contingency.of(
        (item.entity for aligned in documents for item in aligned.key),
        (item.entity for aligned in documents for item in aligned.response),
        (
            (aligned.key[at].entity, aligned.response[other].entity)
            for aligned in documents
            for at, other in aligned.matches.items()
        ),
    )


def score_units(units: Iterable[Unit], protocol: Protocol) -> Scores:
    names, rows = [], []
    for unit in units:
        table = table_of(unit.linking)
        detected = [
            (len(a.matches), len(a.key), len(a.matches), len(a.response)) for a in unit.detection
        ]
        by_document = (
            [metrics.mention_overlap(aligned) for aligned in unit.linking],
            [metrics.zero_anaphors(aligned) for aligned in unit.linking],
            detected,
        )
        related = [
            relation_counts(*pair, aligned)
            for pair, aligned in zip(unit.pairs, unit.detection, strict=True)
        ]
        names.append(unit.name)
        rows.append(
            [metric(table) for metric in metrics.ENTITY_METRICS]
            + [np.reshape(counts, (-1, 4)).sum(axis=0) for counts in by_document]
            + list(np.sum(related, axis=0))
        )
    return Scores(protocol, names, np.array(rows, float).reshape(-1, len(metrics.COUNTED), 4))
