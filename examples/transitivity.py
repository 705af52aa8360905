"""Transitivity as an integer linear program (Finkel and Manning, 2008).

A classifier learns from all pairs. The clusterer takes the pairs of the highest total score such
that, wherever two sides of a triangle are taken, the third is too.
"""

from itertools import combinations
from typing import Any

import networkx
import numpy as np
from scipy.optimize import milp
from scipy.sparse import coo_array

from plugcoref import Arcs, MentionGraph, decoders

labels = ("+", "-")
decode = decoders.best_label


def extract_substructures(doc: MentionGraph) -> Arcs:
    return doc.candidate_arcs(dummy=False).by_arc()


def cluster(links: Arcs, scores: Any) -> Any:
    arcs, scores = links.graph.scored_arcs()
    parts = networkx.Graph([(a.index, b.index) for a, b in links])
    part = {node: min(own) for own in networkx.connected_components(parts) for node in own}
    inside = np.array([part.get(a.index, -1) == part.get(b.index, -2) for a, b in arcs], bool)
    arcs, gains = arcs[inside], (scores[inside] / links.graph.score_scale).clip(-2, 2)
    pairs: Any = networkx.Graph([(a.index, b.index, {"at": at}) for at, (a, b) in enumerate(arcs)])
    taken, rows = gains > 0, list[list[int]]()
    while True:  # only the constraints that a solution breaks are added
        broken = [
            [pairs[middle][a]["at"], pairs[middle][b]["at"], pairs[a][b]["at"]]
            for middle, sides in pairs.adjacency()
            for a, b in combinations([end for end in sides if taken[sides[end]["at"]]], 2)
            if pairs.has_edge(a, b) and not taken[pairs[a][b]["at"]]
        ]
        if not broken:
            return arcs[taken]
        rows += broken
        places = np.repeat(np.arange(len(rows)), 3), np.ravel(rows)
        matrix: Any = coo_array((np.tile([1, 1, -1], len(rows)), places), (len(rows), len(arcs)))
        limits: Any = {"bounds": (0, 1), "integrality": 1}
        taken = np.asarray(milp(-gains, constraints=(matrix, -np.inf, 1), **limits).x) > 0.5
