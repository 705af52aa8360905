"""The training loop around the kernel."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy

import numpy as np
import numpy.typing as npt

from .._ext import learning
from .._ext.kernel import Kernel, Weights
from ..features import Encoded
from ..structures.approach import Approach
from ..structures.entities import EntityScorer
from ..structures.examples import Example, violation
from ..structures.inference import native_choices
from ..structures.plugins import blame
from .scorer import HASH_BITS, PerceptronScorer


class Trainer:
    def __init__(
        self,
        approach: Approach,
        templates: Sequence[str],
        cost_scaling: float,
        seed: int,
        entities: EntityScorer | None = None,
    ) -> None:
        self.approach = approach
        self.entities = entities
        self.cost_scaling = cost_scaling
        weights = Weights(np.zeros(1 << HASH_BITS, dtype=np.float32), training=True)
        self.scorer = PerceptronScorer(approach, templates, weights)
        self.examples: list[tuple[Example, Encoded]] = []
        self._entity_columns: list[npt.NDArray[np.uint32]] = []
        self._random = np.random.RandomState(seed)  # NumPy promises never to change its stream

    def add(self, example: Example) -> None:
        self.examples.append((example, self.scorer.encode(example.arcs.graph)))
        if self.entities:
            self._entity_columns.append(self.entities.encode(example.arcs.graph))
        example.arcs.graph._forget_attributes()

    def schedule(self) -> list[tuple[int, npt.NDArray[np.int64]]]:
        """One epoch: documents in random order, and the substructures of each in random order."""
        return [
            (at, self._random.permutation(self.examples[at][0].learnable).astype(np.int64))
            for at in self._random.permutation(len(self.examples)).tolist()
        ]

    def learn(self, at: int, order: npt.NDArray[np.int64]) -> int:
        """Learn from substructures of one document. Returns the number of updates."""
        example, encoded = self.examples[at]
        arcs, kernel = example.arcs, self.scorer.kernel(encoded)
        if self.entities:
            columns = self._entity_columns[at]
            return self.entities.learn(example, columns, kernel, self.cost_scaling, 1).updates
        choices = native_choices(self.approach, arcs)
        if choices is None:
            with blame(self.approach.decode):
                return self._learn_through_decoder(example, kernel, order)
        return learning.train(
            kernel,
            arcs.anaphors,
            arcs.antecedents,
            arcs.offsets,
            choices,
            np.searchsorted(choices, arcs.offsets).astype(np.int32),
            example.costs.ravel() * np.float32(self.cost_scaling),
            example.consistent.ravel().view(np.uint8),
            example.targets.ravel().view(np.uint8),
            order,
        )

    def _learn_through_decoder(
        self, example: Example, kernel: Kernel, order: npt.NDArray[np.int64]
    ) -> int:
        offsets, updates = example.arcs.offsets.tolist(), 0
        anaphors, antecedents = example.arcs.anaphors, example.arcs.antecedents
        for substructure in order.tolist():
            start, end = offsets[substructure : substructure + 2]
            scores = kernel.score(anaphors[start:end], antecedents[start:end])
            gold, predicted = violation(
                self.approach, example, start, end, scores, self.cost_scaling
            )
            for positions, delta in ((gold, 1), (predicted, -1)):
                for position in positions:
                    row, label = divmod(position, kernel.n_labels)
                    kernel.update(anaphors[start + row], antecedents[start + row], label, delta)
            updates += bool(gold or predicted)
            kernel.weights.step += 1
        return updates

    def averaged(self) -> PerceptronScorer:
        scorer = copy(self.scorer)
        scorer.weights = Weights(self.scorer.weights.averaged())
        return scorer
