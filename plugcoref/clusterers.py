"""The built-in clusterers.

Each takes the links that the decoder chose, with their scores, and returns groups of coreferent
mentions. Groups that share a mention become one entity, so a list of arcs is a valid result.
"""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
import numpy.typing as npt

from .structures.agglomeration import average_link
from .structures.arcs import Arcs

__all__ = ["AverageLink", "agglomerative", "best_first", "closest_first", "transitive_closure"]


def transitive_closure(arcs: Arcs, scores: npt.NDArray[np.float64]) -> Arcs:
    """Every link counts."""
    return arcs


def best_first(arcs: Arcs, scores: npt.NDArray[np.float64]) -> Arcs:
    """Each anaphor keeps its best link, and of equals the closest."""
    return _first_of_each(arcs, np.lexsort((_distances(arcs), -scores, arcs.anaphors)))


def closest_first(arcs: Arcs, scores: npt.NDArray[np.float64]) -> Arcs:
    """Each anaphor keeps its closest link."""
    return _first_of_each(arcs, np.lexsort((_distances(arcs), arcs.anaphors)))


@dataclass(frozen=True)
class AverageLink:
    """Merges the two closest entities for as long as they are closer than `threshold`.

    Closeness is the mean, over every scored arc between them, of its score squashed into 0 to 1.
    With no threshold, training picks one on the dev data, or else it is 0.5.
    """

    threshold: float | None = None
    _scale: float = field(default=1, repr=False, kw_only=True)  # of the backend's scores

    def __call__(self, arcs: Arcs, scores: npt.NDArray[np.float64]) -> Arcs:
        arcs, scores = arcs.graph._scored or (arcs, scores)
        closeness = (1 + np.tanh(scores / (2 * self._scale))) / 2
        threshold = 0.5 if self.threshold is None else self.threshold
        return average_link(arcs, closeness, threshold)


agglomerative = AverageLink()


def _distances(arcs: Arcs) -> npt.NDArray[np.int32]:
    return abs(arcs.anaphors - arcs.antecedents)


def _first_of_each(arcs: Arcs, order: npt.NDArray[np.intp]) -> Arcs:
    return arcs[order[np.flatnonzero(np.diff(arcs.anaphors[order], prepend=-1))]]
