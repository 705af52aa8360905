"""Arcs' scores as probabilities of entities, and the links that risk the least by those."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

import numpy as np
import numpy.typing as npt

from ..graph import Arcs, ScoredArcs
from ..graph.arrays import Floats
from ..graph.clustering import Clustering, ProbableLink
from ..graph.marginals import arc_marginals

_NEGLIGIBLE = 0.005
_LEAST = 1e-6  # for a link that no scored arc supports


def arc_probabilities(scored: ScoredArcs) -> ScoredArcs:
    """By anaphor. One that has no arc to the dummy gets one, with the score 0 of not linking."""
    arcs, scores = scored
    lacking = np.setdiff1d(arcs.anaphors, arcs.anaphors[arcs.antecedents == 0])
    anaphors = np.concatenate([arcs.anaphors, lacking])
    order, added = np.argsort(anaphors, kind="stable"), (0, len(lacking))
    arcs = Arcs(arcs.graph, anaphors[order], np.pad(arcs.antecedents, added)[order])
    log_odds = np.pad(scores, added)[order, None] / arcs.graph.score_scale
    return ScoredArcs(arcs, arc_marginals(arcs, log_odds)[0][:, 0])


def probabilities_of_own(probable: ScoredArcs, entities: npt.NDArray[np.integer[Any]]) -> Floats:
    """Of each node's arcs into its own entity. That and `entities` have the shape (nodes,)."""
    arcs, probabilities = probable
    is_inside = entities[arcs.anaphors] == entities[arcs.antecedents]
    sums = np.bincount(arcs.anaphors, probabilities * is_inside, len(entities))
    return np.asarray(sums.clip(_LEAST, 1), np.float64)


def with_probabilities(links: Arcs, probable: ScoredArcs) -> Clustering:
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components

    size = len(links.graph)
    edges = coo_matrix((np.ones(len(links)), (links.anaphors, links.antecedents)), (size, size))
    sums = probabilities_of_own(probable, connected_components(edges, directed=False)[1])
    columns = links.anaphors, links.antecedents, sums[links.anaphors]
    return Clustering(list(map(ProbableLink, *(column.tolist() for column in columns))))


def likeliest_entities(probable: ScoredArcs, threshold: float) -> Arcs:
    """From left to right, each mention joins the entity that most of its probability leads to.

    The link is its best arc into that entity. It needs a share of `threshold`, of what goes to
    that entity and to the dummy.
    """
    arcs, probabilities = probable
    kept = np.flatnonzero(probabilities > _NEGLIGIBLE)
    kept = kept[np.lexsort((-probabilities[kept], arcs.anaphors[kept]))]
    arcs, entities, links = arcs[kept].by_anaphor(), list(range(len(arcs.graph))), []
    antecedents, shares = arcs.antecedents.tolist(), probabilities[kept].tolist()
    for start, end in zip(arcs.offsets[:-1].tolist(), arcs.offsets[1:].tolist(), strict=True):
        masses, best_arcs = defaultdict[int, float](float), dict[int, int]()
        for at in range(start, end):
            masses[entities[antecedents[at]]] += shares[at]
            best_arcs.setdefault(entities[antecedents[at]], at)
        alone = masses.pop(0, 0)
        best = max(masses, key=masses.__getitem__, default=0)
        if best and masses[best] > threshold * (masses[best] + alone):
            entities[arcs.anaphors[start]] = best
            links.append(best_arcs[best])
    return arcs[np.array(links, int)]
