"""A backend with its own training loop: a softmax over each substructure, trained by AdaGrad.

plugcoref-train -backend softmax_backend.py -n_iter 5 -in train.conllu -dev dev.conllu
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from plugcoref import Arcs, ArcScorer, State, Trained, TrainingData


@dataclass(frozen=True)
class Settings:
    n_iter: int = field(default=5, metadata={"help": "epochs", "least": 1})
    rate: float = field(default=0.1, metadata={"help": "AdaGrad's learning rate"})


class LinearScorer(ArcScorer):
    def __init__(self, weights: Any) -> None:
        self.weights = weights

    def bind(self, features: Any, mentions: Any) -> "LinearScorer":
        return self  # it keeps nothing of a graph

    def score(self, arcs: Arcs) -> Any:
        return arcs.matrix() @ self.weights

    def state(self) -> State[None]:
        return State(None, {"weights": self.weights})


def fit(data: TrainingData, settings: Any) -> Trained:
    examples = [(example, example.arcs.matrix()) for example in data.examples()]
    weights, squares = np.zeros((2, examples[0][1].shape[1]), np.float32)
    random, trained = np.random.RandomState(settings.random_seed), Trained(LinearScorer(weights))
    for _ in data.epochs(settings.n_iter):
        loss = 0.0
        for at in random.permutation(len(examples)):
            example, matrix = examples[at]
            sizes = np.diff(example.arcs.offsets)
            choice = np.repeat(np.arange(len(sizes)), sizes)  # each arc's substructure
            odds = np.exp(matrix @ weights + example.costs, dtype=float)
            total, right = (np.bincount(choice, odds * kept) for kept in (1, example.targets))
            learnable = right > 0
            loss -= np.log(right[learnable] / total[learnable]).sum()
            slopes = odds / total[choice] - odds * example.targets / right.clip(1e-300)[choice]
            gradient = matrix.T @ (slopes * learnable[choice])
            squares += gradient**2
            weights -= settings.rate * gradient / np.sqrt(squares + 1e-8)
        data.end_epoch(trained, loss=loss / len(examples))  # which scores it on -dev
    return trained


def load(state: State[None], approach: Any, settings: Any) -> Trained:
    return Trained(LinearScorer(state.arrays["weights"]))
