"""The scorer's pairing of mentions, for analyses that have to agree with its figures."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..corpus import Annotated, Mention
from ..formats import Documents, read_documents
from . import metrics
from .pairing import pair_documents
from .scorer import choose_protocol, score_units, units_of
from .scores import Scores, conll_of


@dataclass(frozen=True)
class MatchedDocument:
    """A document's key and response mentions, matched with each other.

    Those that count under the protocol are listed in text order, each with its entity's id.
    `matches` maps a position in `key_mentions` to one in `response_mentions`. Documents with the
    same `group` share their entity ids. `detected` holds the key's and the response's mentions
    that the other side has too, if only as a singleton.
    """

    key: Annotated
    response: Annotated
    key_mentions: Sequence[tuple[Mention, str]]
    response_mentions: Sequence[tuple[Mention, str]]
    matches: Mapping[int, int]
    group: int
    detected: tuple[frozenset[Mention], frozenset[Mention]]


def match_mentions(
    key: Documents,
    response: Documents,
    *,
    match: str | None = None,
    singletons: str | None = None,
    zeros: str | None = None,
    scope: str | None = None,
) -> tuple[Scores, list[MatchedDocument]]:
    """As `score`, and also which response mention stands for which key mention."""
    pairs = pair_documents(
        list(read_documents(key)), list(read_documents(response, predicted=True))
    )
    protocol = choose_protocol(pairs, match=match, singletons=singletons, zeros=zeros, scope=scope)
    units = list(units_of(pairs, protocol))
    documents = [
        MatchedDocument(
            *pair,
            [(item.mention, item.entity) for item in aligned.key],
            [(item.mention, item.entity) for item in aligned.response],
            aligned.matches,
            group,
            (
                frozenset(every.key[at].mention for at in every.matches),
                frozenset(every.response[at].mention for at in every.matches.values()),
            ),
        )
        for group, unit in enumerate(units)
        for pair, aligned, every in zip(unit.pairs, unit.linking, unit.detection, strict=True)
    ]
    return score_units(units, protocol), documents


def conll_f1(key: Mapping[Hashable, Hashable], response: Mapping[Hashable, Hashable]) -> float:
    """The CoNLL F1 in percent of two clusterings, each a map from any mention to its entity."""
    shared = ((entity, response[m]) for m, entity in key.items() if m in response)
    table = metrics.Contingency.of(key.values(), response.values(), shared)
    return conll_of(np.array([metric(table) for metric in metrics.ENTITY_METRICS[:3]], float))
