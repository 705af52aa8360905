"""The probability of each arc, where a structure's probability grows as exp of its total score."""

from __future__ import annotations

import numpy as np
import numpy.typing as npt

from ..util.errors import PlugcorefError
from .arrays import Floats
from .graph import Arcs

_Positions = npt.NDArray[np.int64]

_ABSENT = -1e30  # for an arc that is not there; finite, since differences are taken


def arc_marginals(arcs: Arcs, scores: Floats) -> tuple[Floats, float]:
    """Both `scores` and the result are (arcs, labels). With it comes the log partition function.

    In each substructure, each anaphor takes one arc with one label, and they form no cycle.
    """
    if not len(arcs):
        return np.zeros(scores.shape), 0
    scores, size = scores.clip(_ABSENT, -_ABSENT), len(arcs.graph)
    owners = size * np.repeat(np.arange(len(arcs.offsets) - 1), np.diff(arcs.offsets))
    keys, choices = np.unique(owners + arcs.anaphors, return_inverse=True)
    whole = np.logaddexp.reduce(scores, axis=1)
    tops = np.full(len(keys), -np.inf)
    np.maximum.at(tops, choices, whole)
    totals = tops + np.log(np.bincount(choices, np.exp(whole - tops[choices])))
    relative, log_partition = whole - totals[choices], float(totals.sum())
    probabilities = np.exp(relative)
    if (arcs.antecedents > arcs.anaphors).any():
        targets = np.searchsorted(keys, owners + arcs.antecedents).clip(max=len(keys) - 1)
        targets = np.where(keys[targets] == owners + arcs.antecedents, targets, -1)
        for rows in _cyclic_parts(choices, targets):
            probabilities[rows], own = _tree_marginals(choices[rows], targets[rows], relative[rows])
            log_partition += own
    return probabilities[:, None] * np.exp(scores - whole[:, None]), log_partition


def _cyclic_parts(choices: _Positions, targets: _Positions) -> list[_Positions]:
    """The arcs of each set of anaphors that can reach each other. The sets are independent."""
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components

    inner, count = targets >= 0, int(choices.max()) + 1
    edges = coo_matrix((np.ones(inner.sum()), (choices[inner], targets[inner])), (count, count))
    parts = connected_components(edges, connection="strong")[1]
    rows = np.flatnonzero(np.bincount(parts)[parts[choices]] > 1)
    rows = rows[np.argsort(parts[choices[rows]], kind="stable")]
    return np.split(rows, np.flatnonzero(np.diff(parts[choices[rows]])) + 1) if len(rows) else []


def _tree_marginals(
    choices: _Positions, targets: _Positions, scores: Floats
) -> tuple[Floats, float]:
    """By the matrix-tree theorem (Koo et al., 2007). Any arc out of these anaphors is to the root.

    An inverse of the Laplacian loses all precision where the root is unlikely. So its determinant
    is taken by an elimination that only adds (Grassmann et al., 1985), in logarithms, and the
    marginals are that computation's gradient.
    """
    anaphors, rows = np.unique(choices, return_inverse=True)
    size = len(anaphors)
    columns = np.where(np.isin(targets, anaphors), np.searchsorted(anaphors, targets), size)
    if (columns < size).all():
        raise PlugcorefError("the arcs allow no tree: some mentions lead only to each other")
    weights, pivots = np.full((size, size + 1), _ABSENT), np.empty(size)
    np.logaddexp.at(weights, (rows, columns), scores)

    def detours(at: int) -> Floats:
        """From each later node, by way of this one."""
        return weights[at + 1 :, at, None] + (weights[at, at + 1 :] - pivots[at])  # type: ignore[no-any-return]

    for at in range(size):
        pivots[at], rest = np.logaddexp.reduce(weights[at, at + 1 :]), weights[at + 1 :, at + 1 :]
        np.logaddexp(rest, detours(at), out=rest)
    slopes = np.zeros_like(weights)
    for at in reversed(range(size)):
        flows = slopes[at + 1 :, at + 1 :] * np.exp(detours(at) - weights[at + 1 :, at + 1 :])
        slopes[at + 1 :, at] = flows.sum(axis=1)
        shares = np.exp(weights[at, at + 1 :] - pivots[at])
        slopes[at, at + 1 :] = flows.sum(axis=0) + shares * (1 - flows.sum())
    marginals = slopes[rows, columns] * np.exp(scores - weights[rows, columns])
    return marginals.clip(0, 1), float(pivots.sum())
