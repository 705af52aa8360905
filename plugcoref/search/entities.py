"""The incremental interface: a mention is scored against the entities that are built so far."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from operator import index
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from .._ext.entities import Search
from .._ext.kernel import Kernel, Weights
from ..features import GraphFeatures
from ..features.entity_program import EntityProgram
from ..features.weights import pack
from ..graph import Arcs, GraphMention, MentionGraph
from ..graph.arrays import Floats
from ..mentions import ATTRIBUTES
from ..state import State
from ..util.errors import PlugcorefError
from ..util.plugin_errors import plugin_errors
from .approach import Approach
from .examples import Example

ENTITY_HASH_BITS = 18


class EntityVectors(NamedTuple):
    """What a network adds to an arc's score for the entity that the arc leads to.

    The entity's vector is the mean of its members' `keys`, weighted by their `shares`. With its
    halves e and f, and the halves a and b of the anaphor's query, the score is
    `output @ relu(a + e + b * f)`.
    """

    queries: npt.NDArray[np.float32]  # (nodes, 2 * width)
    keys: npt.NDArray[np.float32]  # (nodes, 2 * width)
    shares: npt.NDArray[np.float32]  # (nodes,), all positive
    output: npt.NDArray[np.float32]  # (width,)


class Entities:
    """The partial entities of a document, which `build_entities` is given and links.

    Every mention starts as an entity of its own.
    In training, scores include costs, and a wrong `link` is what the backend learns from.

    >>> def build_entities(entities):
    ...     for mention in entities.mentions:
    ...         entities.link(mention, entities.scores(mention).argmax())
    """

    def __init__(self, arcs: Arcs, offsets: Sequence[int], search: Search) -> None:
        self._arcs = arcs
        self._offsets = offsets
        self._search = search

    @property
    def graph(self) -> MentionGraph:
        return self._arcs.graph

    @property
    def mentions(self) -> list[GraphMention]:
        """The mentions that have arcs and are not linked yet, in text order."""
        waiting = (np.diff(self._offsets) > 0) & (self._search.choices < 0)
        return list(map(self.graph.system_mentions.__getitem__, np.flatnonzero(waiting).tolist()))

    def arcs(self, mention: GraphMention) -> Arcs:
        at = self._index(mention)
        return self._arcs[self._offsets[at] : self._offsets[at + 1]]

    def scores(self, mention: GraphMention) -> Floats:
        """Each of the mention's arcs' score, plus that of the entity that it leads to: (arcs,)."""
        return self._search.scores(self._index(mention))

    def members(self, mention: GraphMention) -> list[GraphMention]:
        """The mention's entity as it stands, in text order."""
        return [self.graph.system_mentions[at] for at in self._search.members(self._index(mention))]

    def link(self, mention: GraphMention, position: int | np.integer[Any]) -> None:
        """Take the mention's arc at `position`, which joins two entities or leads to the dummy."""
        at = self._index(mention)
        if self._search.choices[at] >= 0:
            raise PlugcorefError(f"{mention} is linked already; each mention takes one arc")
        position, count = index(position), self._offsets[at + 1] - self._offsets[at]
        if not 0 <= position < count:
            raise PlugcorefError(f"{mention} has {count} arcs, and none at position {position}")
        self._search.link(at, position)

    def beam_search(self, width: int = 4, update: str = "early") -> None:
        """Link all mentions from left to right. `update` is "early" or "max-violation"."""
        if update not in ("early", "max-violation"):
            raise PlugcorefError(f'update is {update!r}, and must be "early" or "max-violation"')
        arcs = self._arcs
        if (self._search.choices >= 0).any() or (arcs.antecedents > arcs.anaphors).any():
            raise PlugcorefError("beam_search needs unlinked mentions, with earlier antecedents")
        self._search.beam(width, update == "early")

    def _index(self, mention: GraphMention) -> int:
        if not isinstance(mention, GraphMention):
            raise PlugcorefError(f"{mention!r} is not one of entities.mentions")
        if mention.graph is not self._arcs.graph or not 0 <= mention.index < len(self._offsets) - 1:
            raise PlugcorefError(f"mention {mention.index} is a mention of another document")
        return mention.index


@dataclass(frozen=True)
class EntityConfig:
    """What a model file keeps of an `EntityScorer`, beside its weights."""

    templates: list[str]
    hash_bits: int


class EntityScorer:
    """The weights of the entity features, which add to the arc scores of any backend."""

    def __init__(
        self, approach: Approach, templates: Sequence[str], weights: Weights | None = None
    ) -> None:
        assert approach.build_entities
        self.build, self.templates = approach.build_entities, list(templates)
        self.program = EntityProgram(templates, {*ATTRIBUTES, *approach.mention_features})
        self.weights = weights or Weights(np.zeros(1 << ENTITY_HASH_BITS, np.float32), True)

    def encode(self, features: GraphFeatures) -> npt.NDArray[np.uint32]:
        return self.program.encode(features.categories, features.column, len(features.graph) - 1)

    def decode(
        self,
        features: GraphFeatures,
        arcs: Arcs,
        scores: Floats,
        vectors: EntityVectors | None = None,
    ) -> tuple[Floats, npt.NDArray[np.int64]]:
        """The scores on which the decisions were made, and the positions of the chosen arcs."""
        search = self._run(arcs, self.encode(features), scores[:, 0].copy(), vectors)
        return search.last_scores[:, None], search.choices[search.choices >= 0].astype(np.int64)

    def learn(
        self,
        example: Example,
        columns: npt.NDArray[np.uint32],
        scores: Kernel | Floats,
        cost_scaling: float,
        rate: float,
        vectors: EntityVectors | None = None,
    ) -> Search:
        costs = example.costs.ravel() * np.float32(cost_scaling)
        targets = example.targets.ravel().view(np.uint8)
        return self._run(example.arcs, columns, scores, vectors, costs, targets, rate)

    def _run(self, arcs: Arcs, columns: Any, scores: Kernel | Floats, *more: Any) -> Search:
        offsets = np.searchsorted(arcs.anaphors, np.arange(len(arcs.graph) + 1)).astype(np.int32)
        ends = arcs.anaphors, arcs.antecedents, offsets
        search = Search(self.program, columns, self.weights, *ends, scores, *more)
        with plugin_errors(self.build):
            self.build(Entities(arcs, offsets.tolist(), search))
        return search

    def state(self) -> State[EntityConfig]:
        bits = len(self.weights.array).bit_length() - 1
        return State(EntityConfig(list(self.templates), bits), pack(self.weights))

    def averaged(self) -> EntityScorer:
        scorer = copy(self)
        scorer.weights = Weights(self.weights.averaged())
        return scorer
