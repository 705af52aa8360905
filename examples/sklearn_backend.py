"""Logistic regression as a backend: it learns whether gold agrees with an arc.

plugcoref-train -backend sklearn_backend.py -alpha 0.00001
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import scipy.sparse
from sklearn.linear_model import SGDClassifier

from plugcoref import Arcs, TrainingExample


@dataclass(frozen=True)
class Settings:
    alpha: float = field(default=1e-5, metadata={"help": "the penalty on weights", "least": 1e-9})


def fit(examples: list[TrainingExample], settings: Any) -> dict[str, Any]:
    features = scipy.sparse.vstack([example.arcs.matrix() for example in examples])
    labels = np.concatenate([example.consistent for example in examples])
    learner = SGDClassifier("log_loss", alpha=settings.alpha, random_state=settings.random_seed)
    return {"weights": learner.fit(features, labels).coef_[0], "bias": learner.intercept_}


def score(state: dict[str, Any], arcs: Arcs) -> Any:
    return arcs.matrix() @ state["weights"] + state["bias"]
