"""The built-in decoders. The perceptron runs them without leaving its kernel.

Each takes a substructure's arcs and their scores, of the shape (arcs,) or (arcs, labels), and
returns positions in the flattened scores. `marginals` gives probabilities instead.
"""

from __future__ import annotations

import numpy as np
import numpy.typing as npt

from .graph import Arcs
from .graph.marginals import arc_marginals
from .util.errors import PlugcorefError

__all__ = ["best_arc", "best_label", "best_tree", "marginals"]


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


def marginals(arcs: Arcs, scores: npt.ArrayLike) -> npt.NDArray[np.float64]:
    """The probability of each arc, in the shape of `scores`, which are taken for log-odds.

    In each substructure, each anaphor takes one arc with one label, and they form no cycle. Where
    antecedents come first that is a softmax, and otherwise the matrix-tree theorem gives it.

    >>> from plugcoref import Document, Mention, MentionGraph
    >>> document = Document.from_sentences([["Ada", "fed", "her", "cat"]])
    >>> arcs = MentionGraph.of(document, [Mention((0,)), Mention((2,))]).candidate_arcs()
    >>> marginals(arcs, [0, np.log(3), 0]).round(2).tolist()
    [1.0, 0.75, 0.25]
    """
    given = np.asarray(scores, dtype=np.float64)
    if given.shape[:1] != (len(arcs),) or given.ndim > 2:
        raise PlugcorefError(f"there are {len(arcs)} arcs, and scores of the shape {given.shape}")
    return arc_marginals(arcs, given if given.ndim == 2 else given[:, None])[0].reshape(given.shape)
