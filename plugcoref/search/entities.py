"""The weights of entity features, and the runs of `build_entities` that use and learn them."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from .._ext.kernel import Kernel, Weights
from ..features import GraphFeatures
from ..features.entity_program import EntityInputs, EntityProgram
from ..features.templates import Names
from ..features.weights import pack
from ..graph import Arcs
from ..graph.arrays import Floats
from ..mentions import ATTRIBUTES
from ..state import State
from ..util.plugin_errors import plugin_errors
from .approach import Approach
from .entity_arcs import EntityArcs, FixedScores, Supervision
from .examples import Example
from .hypotheses import Entities, adopt

ENTITY_HASH_BITS = 18


@dataclass(frozen=True)
class EntityConfig:
    """What a model file keeps of an `EntityScorer`, beside its weights."""

    templates: list[str]
    hash_bits: int


class Decisions(NamedTuple):
    """The arcs that were chosen from, their scores then, (arcs, 1), and the chosen positions."""

    arcs: Arcs
    scores: Floats
    chosen: npt.NDArray[np.int64]


class EntityScorer:
    """The weights of the entity features, which add to the arc scores of any backend."""

    def __init__(
        self,
        approach: Approach,
        templates: Sequence[str],
        weights: Weights | None = None,
        arc_features: Sequence[str] = (),
    ) -> None:
        self._approach, self.templates = approach, list(templates)
        names = Names({*ATTRIBUTES, *approach.mention_features}, arc_features)
        self.program = EntityProgram(templates, names, approach.entity_features)
        self.weights = weights or Weights(np.zeros(1 << ENTITY_HASH_BITS, np.float32), True)

    def encode(self, features: GraphFeatures) -> EntityInputs:
        return EntityInputs(self.program, features)

    def decode(self, features: GraphFeatures, arcs: Arcs, scores: FixedScores) -> Decisions:
        space = self._run(EntityArcs(self.encode(features), self.weights, arcs, scores))
        arcs, rows = space.final()
        chosen = np.flatnonzero(space.search.main.choices[arcs.anaphors] == rows)
        return Decisions(arcs, space.rows["last_scores"][rows, None], chosen)

    def learn(
        self,
        example: Example,
        inputs: EntityInputs,
        scores: Kernel | FixedScores,
        cost_scaling: float,
        rate: float,
    ) -> EntityArcs:
        """A kernel learns in step. For fixed scores, the result has the rows of `gradient`."""
        supervision = Supervision(self._approach, example, cost_scaling, rate)
        return self._run(EntityArcs(inputs, self.weights, example.arcs, scores, supervision))

    def _run(self, space: EntityArcs) -> EntityArcs:
        build, entities = self._approach.build_entities, Entities(space, space.search.main)
        assert build
        with plugin_errors(build):
            if isinstance(result := build(entities), Entities):
                adopt(entities, result)
        return space

    def state(self) -> State[EntityConfig]:
        bits = len(self.weights.array).bit_length() - 1
        return State(EntityConfig(list(self.templates), bits), pack(self.weights))

    def averaged(self) -> EntityScorer:
        scorer = copy(self)
        scorer.weights = Weights(self.weights.averaged())
        return scorer
