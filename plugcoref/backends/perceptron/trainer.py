"""The training loop around the kernel."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

import numpy as np
import numpy.typing as npt

from ..._ext.kernel import Kernel, Weights
from ..._ext.learning import KernelTrainer
from ...features import GraphFeatures
from ...graph import Arcs
from ...graph.access import forget_attributes
from ...graph.arrays import Flags, Ints
from ...search.approach import Approach, linking_labels
from ...search.decoding import native_choices
from ...search.entities import EntityScorer
from ...search.entity_arcs import EntityArcs
from ...search.examples import Example, cost_augmented_update, reads_scores, with_costs_for
from ...util.plugin_errors import plugin_errors
from .scorer import HASH_BITS, PerceptronConfig, PerceptronScorer
from .settings import PerceptronSettings

Order = npt.NDArray[np.int64]
_InKernel = TypeVar("_InKernel", bound=KernelTrainer)

ARCS_A_RUN = 512  # of one graph in a row: enough to keep its tables in the cache
_EPOCHS_A_TURN = 3  # for a substructure that has never been wrong, as most are


class Trainer:
    """Keeps the examples of a linear model, and makes the perceptron's updates."""

    searches_entities = True  # or their weights are learnt afterwards, on top of the scores

    def __init__(self, approach: Approach, settings: PerceptronSettings) -> None:
        self.approach = approach
        self.entities: EntityScorer | None = None  # to be set before the first example is added
        self.cost_scaling = settings.cost_scaling
        self.weights = Weights(np.zeros(1 << HASH_BITS, dtype=np.float32), training=True)
        self.weights.dropout = int(settings.dropout * 2**32)
        self.examples: list[Example] = []
        self._updated: list[tuple[GraphFeatures, npt.NDArray[np.uint8]]] = []
        self._teachers: list[Callable[[Order], Flags]] = []
        self._was_wrong: list[Flags] = []  # for each substructure
        self._epoch = 0
        self._searches: list[Callable[[], EntityArcs]] = []
        # NumPy promises never to change this one's stream.
        self._random = np.random.RandomState(settings.random_seed)

    def add(self, features: GraphFeatures, example: Example) -> None:
        self.examples.append(example)
        kernel = features.kernel(example.arcs, self.weights, linking_labels(self.approach))
        kernel.updated = updated = np.zeros(len(example.arcs), np.uint8)
        self._updated.append((features, updated))
        self._was_wrong.append(np.zeros(len(example.arcs.offsets), bool))
        self._teachers.append(self._teacher(example, kernel))
        if self.entities:
            search = example, self.entities.encode(features), kernel, self.cost_scaling, 1
            self._searches.append(partial(self.entities.learn, *search))
        forget_attributes(features.graph)

    def _teacher(self, example: Example, kernel: Kernel) -> Callable[[Order], Flags]:
        choices = native_choices(self.approach, example.arcs)
        if choices is None:
            return partial(self._learn_through_decoder, example, kernel)
        return self._kernel_trainer(KernelTrainer, example, kernel, choices).learn

    def _kernel_trainer(
        self, kind: type[_InKernel], example: Example, kernel: Kernel, choices: Ints
    ) -> _InKernel:
        arcs = example.arcs
        return kind(
            kernel,
            arcs.anaphors,
            arcs.antecedents,
            arcs.offsets,
            choices,
            example.costs.ravel(),
            self.cost_scaling,
            example.consistent.ravel().view(np.uint8),
            example.targets.ravel().view(np.uint8),
        )

    def _renew_costs(self) -> None:
        """For a cost that reads the scores, by the weights that the model would now have."""
        weights, labels = self.averaged(), linking_labels(self.approach)
        for (features, _), example in zip(self._updated, self.examples, strict=True):
            arcs = example.arcs
            scores = features.kernel(arcs, weights, labels).score(arcs.anaphors, arcs.antecedents)
            example.costs[:] = with_costs_for(self.approach, example, scores).costs

    def schedule(self) -> list[tuple[int, Order | None]]:
        """One epoch, as short runs of substructures from graphs in random order.

        A whole document in a row would bend the weights toward that document's own words. A search
        for entities has to take its graph whole (None), so runs of plain arcs come between those.
        """
        runs: list[tuple[int, Order | None]] = []
        self._epoch += 1
        if self._epoch > 1 and reads_scores(self.approach.cost):
            self._renew_costs()
        for at, example in enumerate(self.examples):
            learnable = example.learnable
            has_turn = (learnable + self._epoch) % _EPOCHS_A_TURN == 0
            is_due = self._was_wrong[at][learnable] | has_turn | (self._epoch == 1)
            order = self._random.permutation(learnable[is_due]).astype(np.int64)
            size = max(1, ARCS_A_RUN * len(learnable) // max(1, len(example.arcs)))
            runs += [(at, order[start : start + size]) for start in range(0, len(order), size)]
        runs += [(at, None) for at in range(len(self._searches))]
        return [runs[at] for at in self._random.permutation(len(runs)).tolist()]

    def learn(self, at: int, order: Order | None) -> int:
        """Learn from substructures of one graph. Returns the number of updates."""
        if order is None:
            return self._searches[at]().search.updates
        wrong = order[self._teachers[at](order)]
        self._was_wrong[at][wrong] = True
        return len(wrong)

    def _learn_through_decoder(self, example: Example, kernel: Kernel, order: Order) -> Flags:
        offsets, updates = example.arcs.offsets, []
        anaphors, antecedents = example.arcs.anaphors, example.arcs.antecedents
        with plugin_errors(self.approach.decode):
            for start, end in zip(
                offsets[order].tolist(), offsets[order + 1].tolist(), strict=True
            ):
                scores = kernel.score(anaphors[start:end], antecedents[start:end], start)
                gold, predicted = cost_augmented_update(
                    self.approach, example, start, end, scores, self.cost_scaling
                )
                if len(gold) != len(predicted):
                    # Such updates shift all scores at once, and by far more than they tell arcs
                    # apart. Prediction must then weigh the terms exactly as training does.
                    self.weights.discount_steady_terms()
                for positions, delta in ((gold, 1), (predicted, -1)):
                    for position in positions:
                        row, label = divmod(position, kernel.n_labels)
                        row += start
                        kernel.update(anaphors[row], antecedents[row], row, label, delta)
                updates.append(bool(gold or predicted))
                kernel.weights.step += 1
        return np.array(updates, bool)

    def updated_arcs(self) -> Iterator[tuple[GraphFeatures, Arcs]]:
        """Those that have changed a weight. The graphs with the most come first."""
        graphs = zip(self._updated, self.examples, strict=True)
        for (features, flags), example in sorted(graphs, key=lambda g: -int(g[0][1].sum())):
            yield features, example.arcs[np.flatnonzero(flags)]

    def epoch_loss(self) -> float | None:
        return None

    def scorer(self, weights: Weights, names: dict[int, str] | None = None) -> PerceptronScorer:
        config = PerceptronConfig(HASH_BITS, max(self.cost_scaling, 10) / 2, names)
        return PerceptronScorer(config, weights, self.approach)

    def averaged(self) -> Weights:
        return Weights(self.weights.averaged())
