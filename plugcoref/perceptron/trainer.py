"""The training loop around the kernel."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from copy import copy
from functools import partial

import numpy as np
import numpy.typing as npt

from .._ext.entities import Search
from .._ext.kernel import Kernel, Weights
from .._ext.learning import Lesson
from ..blame import blame
from ..structures.approach import Approach
from ..structures.entities import EntityScorer
from ..structures.examples import Example, violation
from ..structures.inference import native_choices
from .scorer import HASH_BITS, PerceptronScorer

Order = npt.NDArray[np.int64]

ARCS_A_RUN = 512  # of one graph in a row: enough to keep its tables in the cache


class Trainer:
    def __init__(
        self,
        approach: Approach,
        templates: Sequence[str],
        *,
        cost_scaling: float,
        dropout: float,
        seed: int,
        entities: EntityScorer | None = None,
    ) -> None:
        self.approach = approach
        self.entities = entities
        self.cost_scaling = cost_scaling
        weights = Weights(np.zeros(1 << HASH_BITS, dtype=np.float32), training=True)
        weights.dropout = int(dropout * 2**32)
        self.scorer = PerceptronScorer(approach, templates, weights)
        self.examples: list[Example] = []
        self._teachers: list[Callable[[Order], int]] = []
        self._searches: list[Callable[[], Search]] = []
        self._random = np.random.RandomState(seed)  # NumPy promises never to change its stream

    def add(self, example: Example) -> None:
        self.examples.append(example)
        graph = example.arcs.graph
        kernel = self.scorer.kernel(self.scorer.encode(graph))
        self._teachers.append(self._teacher(example, kernel))
        if self.entities:
            search = example, self.entities.encode(graph), kernel, self.cost_scaling, 1
            self._searches.append(partial(self.entities.learn, *search))
        graph._forget_attributes()

    def _teacher(self, example: Example, kernel: Kernel) -> Callable[[Order], int]:
        arcs = example.arcs
        choices = native_choices(self.approach, arcs)
        if choices is None:
            return partial(self._learn_through_decoder, example, kernel)
        return Lesson(
            kernel,
            arcs.anaphors,
            arcs.antecedents,
            arcs.offsets,
            choices,
            example.costs.ravel(),
            self.cost_scaling,
            example.consistent.ravel().view(np.uint8),
            example.targets.ravel().view(np.uint8),
        ).learn

    def schedule(self) -> list[tuple[int, Order | None]]:
        """One epoch, as short runs of substructures from graphs in random order.

        A whole document in a row would bend the weights toward that document's own words. A search
        for entities has to take its graph whole (None), so runs of plain arcs come between those.
        """
        runs: list[tuple[int, Order | None]] = []
        for at, example in enumerate(self.examples):
            order = self._random.permutation(example.learnable).astype(np.int64)
            size = max(1, ARCS_A_RUN * len(order) // max(1, len(example.arcs)))
            runs += [(at, order[start : start + size]) for start in range(0, len(order), size)]
        runs += [(at, None) for at in range(len(self._searches))]
        return [runs[at] for at in self._random.permutation(len(runs)).tolist()]

    def learn(self, at: int, order: Order | None) -> int:
        """Learn from substructures of one graph. Returns the number of updates."""
        return self._searches[at]().updates if order is None else self._teachers[at](order)

    def _learn_through_decoder(self, example: Example, kernel: Kernel, order: Order) -> int:
        offsets, updates = example.arcs.offsets, 0
        anaphors, antecedents = example.arcs.anaphors, example.arcs.antecedents
        with blame(self.approach.decode):
            for start, end in zip(
                offsets[order].tolist(), offsets[order + 1].tolist(), strict=True
            ):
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
