"""The built-in decoders. The perceptron runs them without leaving its kernel.

Each takes a substructure's arcs and their scores, of the shape (arcs,) or (arcs, labels), and
returns positions in the flattened scores.
"""

from __future__ import annotations

import numpy as np
import numpy.typing as npt

from .graph import Arcs

__all__ = ["best_arc", "best_label", "best_tree"]


def best_arc(arcs: Arcs, scores: npt.NDArray[np.float64]) -> list[int]:
    """The one arc with the highest score. The first wins a tie."""
    return [int(scores.argmax())] if len(arcs) else []


def best_label(arcs: Arcs, scores: npt.NDArray[np.float64]) -> list[int]:
    """Every arc, each with its best label."""
    rows = scores.reshape(len(arcs), -1)
    return [at * rows.shape[1] + int(label) for at, label in enumerate(rows.argmax(axis=1))]


def best_tree(arcs: Arcs, scores: npt.NDArray[np.float64]) -> list[int]:
    """Each anaphor's best arc: the best tree, where antecedents come before their anaphors."""
    labels = scores.size // max(len(arcs), 1)
    anaphors = np.repeat(arcs.anaphors, labels)
    order = np.lexsort((-scores.ravel(), anaphors))
    return sorted(order[np.flatnonzero(np.diff(anaphors[order], prepend=-1))].tolist())
