"""Several models of one approach as one, which scores each arc by the mean of their scores."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..errors import PlugcorefError
from ..features import GraphFeatures
from ..graph.arcs import Arcs, Floats
from ..graph.candidates import Pairs, united
from .archive import Arrays, prefixed, section
from .resolver import GraphResolver
from .stages import Found, GraphScorer, Request, Resolver, Scorer
from .stored import Stored

# The first model's graph, attributes and decoder serve them all.
_SHARED = (
    *("backend", "plugins", "hooks", "labels", "templates", "knots", "features_as_text"),
    *("mentions", "scope", "schemes", "attribute_version", "languages", "anaphoricity_detector"),
)


def joined(models: Sequence[Stored]) -> Stored:
    """The first model's file, with the others inside it."""
    first, *others = (member for model in models for member in members_of(model))
    if not others:
        return first
    arrays = dict(first.arrays)
    for number, other in enumerate(others, 2):
        arrays |= prefixed(f"member {number}", other.arrays)
    return Stored({**first.config, "members": [other.config for other in others]}, arrays)


def members_of(stored: Stored) -> list[Stored]:
    """Undo `joined`."""
    others = enumerate(stored.value("members", list[dict], []), 2)  # type: ignore[type-arg]
    first = Stored(
        {name: value for name, value in stored.config.items() if name != "members"},
        {name: array for name, array in stored.arrays.items() if not name.startswith("member ")},
    )
    return [first, *(Stored(own, section(f"member {n}", stored.arrays)) for n, own in others)]


def check_alike(first: Stored, other: Stored) -> None:
    for name in _SHARED:
        if first.config.get(name) != other.config.get(name):
            raise PlugcorefError(f"models that predict together must not differ in their {name}")


def ensemble_of(resolvers: Sequence[Resolver]) -> Resolver:
    """The first one's thresholds and calibration hold for the whole."""
    members = [resolver for resolver in resolvers if isinstance(resolver, GraphResolver)]
    if len(members) < len(resolvers) or members[0].entities:
        raise PlugcorefError("only models that score arcs, and no entities, can predict together")
    first = members[0]
    finder = first.finder.joined([member.finder for member in members[1:]])
    return replace(first, finder=finder, scorer=_Mean(members))


class _Mean(Scorer):
    def __init__(self, members: Sequence[GraphResolver]) -> None:
        self._members, self.scale = members, members[0].scorer.scale
        self._scorers = [member.scorer for member in members]
        self._shares = [self.scale / scorer.scale / len(members) for scorer in self._scorers]

    def encode(self, found: Found, request: Request) -> Found:
        own = found.encoding or [None] * len(self._scorers)
        parts = [
            scorer.encode(found._replace(encoding=encoding), request)
            for scorer, encoding in zip(self._scorers, own, strict=True)
        ]
        return parts[0]._replace(encoding=[part.encoding for part in parts])

    def bind(self, features: GraphFeatures, found: Sequence[Found]) -> GraphScorer:
        bound = [
            scorer.bind(features, [part._replace(encoding=part.encoding[at]) for part in found])
            for at, scorer in enumerate(self._scorers)
        ]
        return _BoundMean(bound, self._shares)

    def explain(self, features: GraphFeatures, arcs: Arcs) -> list[dict[str, float]]:
        totals: list[dict[str, float]] = [{} for _ in range(len(arcs))]
        for scorer, share in zip(self._scorers, self._shares, strict=True):
            for total, parts in zip(totals, scorer.explain(features, arcs), strict=True):
                total |= {name: total.get(name, 0) + share * part for name, part in parts.items()}
        return totals

    def arrays(self) -> Arrays:
        empty: dict[str, Any] = {}
        return joined([Stored(empty, member.arrays()) for member in self._members]).arrays


@dataclass(frozen=True)
class _BoundMean(GraphScorer):
    members: Sequence[GraphScorer]
    shares: Sequence[float]

    def candidates(self) -> Pairs | None:
        chosen = [pairs for member in self.members if (pairs := member.candidates()) is not None]
        return united(*chosen) if chosen else None

    def score(self, arcs: Arcs) -> Floats:
        scores = [member.score(arcs) for member in self.members]
        return np.tensordot(self.shares, scores, axes=1)
