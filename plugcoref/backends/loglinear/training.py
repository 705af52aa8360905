"""Trains and loads the log-linear model: averaged steps of AdaGrad on the targets' likelihood."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ..._ext.kernel import Kernel, Weights
from ..._ext.learning import SoftmaxTrainer
from ...features.weights import unpack
from ...graph.arrays import Flags
from ...graph.marginals import arc_marginals
from ...protocols import Trained, TrainingData
from ...search.approach import Approach
from ...search.decoding import softmax_choices
from ...search.examples import Example
from ...state import State
from ...util.settings import setting
from ..perceptron.scorer import HASH_BITS, PerceptronConfig, PerceptronScorer
from ..perceptron.settings import PerceptronSettings
from ..perceptron.trainer import Order, Trainer
from ..perceptron.training import fit_linear

_GRAIN = 0.1  # to which slopes are rounded
_FIRST_SQUARE = 3  # AdaGrad's, or a feature that is met once would take a whole step
_CALIBRATION = (0.6, -0.45)  # as on OntoGUM dev; a margin and a close fit both make it too sure
_WRONG = -1e4  # a log-odds of nothing, beside which scores still keep their precision


@dataclass(frozen=True, kw_only=True)
class LogLinearSettings(PerceptronSettings):
    """An approach's `perceptron_defaults` do not apply to these."""

    n_iter: int = setting(12, "epochs", least=1)
    cost_scaling: float = setting(1.0, "the factor on costs in training")
    dropout: float = setting(0.3, "the share of templates that sit out each step", most=0.999)
    step_size: float = setting(0.1, "AdaGrad's learning rate")


class LogLinearScorer(PerceptronScorer):
    """Its scores are log-odds."""

    def usual_calibration(self) -> tuple[float, float]:
        return _CALIBRATION


class LogLinearTrainer(Trainer):
    """Steps that drop templates have smaller scores, so they are divided by the share kept."""

    searches_entities = False

    def __init__(self, approach: Approach, settings: LogLinearSettings) -> None:
        super().__init__(approach, settings)
        self._kept = 1 - settings.dropout
        self._in_kernel: list[SoftmaxTrainer] = []
        self._loss = 0.0
        self.weights.use_adagrad(settings.step_size, _FIRST_SQUARE)

    def _teacher(self, example: Example, kernel: Kernel) -> Callable[[Order], Flags]:
        if (choices := softmax_choices(self.approach, example.arcs)) is None:
            return partial(self._learn_trees, example, kernel)
        trainer = self._kernel_trainer(SoftmaxTrainer, example, kernel, choices)
        trainer.scale, trainer.grain = self._kept, _GRAIN
        self._in_kernel.append(trainer)
        return trainer.learn

    def _learn_trees(self, example: Example, kernel: Kernel, order: Order) -> Flags:
        offsets, moved = example.arcs.offsets, []
        for start, end in zip(offsets[order].tolist(), offsets[order + 1].tolist(), strict=True):
            arcs, targets = example.arcs[start:end], example.targets[start:end]
            scores = kernel.score(arcs.anaphors, arcs.antecedents, start) / self._kept
            scores += self.cost_scaling * example.costs[start:end]
            hopeless = ~np.isin(arcs.anaphors, arcs.anaphors[targets.any(axis=1)])
            gold = np.where(targets | hopeless[:, None], scores, scores + _WRONG)
            (right, of_right), (every, of_all) = (arc_marginals(arcs, s) for s in (gold, scores))
            self._loss += of_all - of_right
            running = (right - every).cumsum() / _GRAIN + self._random.uniform(0.01, 0.99)
            grains = np.diff(np.floor(running), prepend=0).reshape(scores.shape)
            rows, labels = grains.nonzero()
            for row, label in zip(rows.tolist(), labels.tolist(), strict=True):
                ends = arcs.anaphors[row], arcs.antecedents[row]
                kernel.update(*ends, start + row, label, _GRAIN * grains[row, label])
            moved.append(bool(len(rows)))
            kernel.weights.step += 1
        return np.array(moved, bool)

    def epoch_loss(self) -> float:
        """A graph's mean, in the steps since it was last asked for."""
        total, self._loss = self._loss, 0
        for trainer in self._in_kernel:
            total, trainer.loss = total + trainer.loss, 0
        return total / len(self.examples)

    def scorer(self, weights: Weights, names: dict[int, str] | None = None) -> LogLinearScorer:
        return LogLinearScorer(PerceptronConfig(HASH_BITS, 1, names), weights, self.approach)


def fit(data: TrainingData, settings: LogLinearSettings) -> Trained:
    return fit_linear(data, settings, LogLinearTrainer(data.approach, settings))


def inherited_settings(recorded: Mapping[str, Any]) -> Mapping[str, Any]:
    return {}


def load(state: State[PerceptronConfig], approach: Approach, settings: object) -> Trained:
    weights = unpack(state.config.hash_bits, state.arrays)
    return Trained(LogLinearScorer(state.config, weights, approach))
