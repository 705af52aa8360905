"""The built-in clusterers.

Each takes the links that the decoder chose, with their scores, and returns groups of coreferent
mentions. Groups that share a mention become one entity, so a list of arcs is a valid result.
"""

from __future__ import annotations

import numpy as np
import numpy.typing as npt

from .structures.arcs import Arcs

__all__ = ["best_first", "closest_first", "transitive_closure"]


def transitive_closure(arcs: Arcs, scores: npt.NDArray[np.float64]) -> Arcs:
    """Every link counts."""
    return arcs


def best_first(arcs: Arcs, scores: npt.NDArray[np.float64]) -> Arcs:
    """Each anaphor keeps its best link, and of equals the closest."""
    return _first_of_each(arcs, np.lexsort((_distances(arcs), -scores, arcs.anaphors)))


def closest_first(arcs: Arcs, scores: npt.NDArray[np.float64]) -> Arcs:
    """Each anaphor keeps its closest link."""
    return _first_of_each(arcs, np.lexsort((_distances(arcs), arcs.anaphors)))


def _distances(arcs: Arcs) -> npt.NDArray[np.int32]:
    return np.abs(arcs.anaphors - arcs.antecedents)


def _first_of_each(arcs: Arcs, order: npt.NDArray[np.intp]) -> Arcs:
    return arcs[order[np.flatnonzero(np.diff(arcs.anaphors[order], prepend=-1))]]
