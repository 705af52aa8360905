"""Average-link clustering over the arcs that were scored, so that it never visits all pairs."""

from __future__ import annotations

import heapq
from collections import defaultdict

import numpy as np
import numpy.typing as npt

from ..graph import Arcs

# A pair that blocking left out is probably not coreferent: it counts as this much of an arc of 0.
UNSCORED_WEIGHT = 0.1


def average_link(arcs: Arcs, closeness: npt.NDArray[np.float64], threshold: float) -> Arcs:
    """One arc for each merge, between a member of either side."""
    inside = _within_components(arcs, closeness > threshold)
    between = defaultdict[int, dict[int, list[float]]](dict)  # total closeness, and arcs
    ends = arcs.anaphors[inside].tolist(), arcs.antecedents[inside].tolist()
    for a, b, value in zip(*ends, closeness[inside].tolist(), strict=True):
        between[a][b] = between[b][a] = tally = between[a].get(b) or [0.0, 0]
        tally[0] += value
        tally[1] += 1
    sizes = dict.fromkeys(between, 1)

    def mean(a: int, b: int) -> float:
        total, count = between[a][b]
        return total / (count + UNSCORED_WEIGHT * max(0, sizes[a] * sizes[b] - count))

    queue = [(-mean(a, b), a, b) for a, others in between.items() for b in others if a > b]
    queue = [entry for entry in queue if -entry[0] > threshold]
    heapq.heapify(queue)
    merges = []
    while queue:
        negated, a, b = heapq.heappop(queue)
        if a not in sizes or b not in sizes:
            continue
        if (now := mean(a, b)) != -negated:  # a side has grown since, which lowers the mean
            if threshold < now < -negated:
                heapq.heappush(queue, (-now, a, b))
            continue
        merges.append((a, b))
        kept, gone = (a, b) if len(between[a]) > len(between[b]) else (b, a)
        sizes[kept] += sizes.pop(gone)
        del between[kept][gone], between[gone][kept]
        for other, (total, count) in between.pop(gone).items():
            del between[other][gone]
            tally = between[kept][other] = between[other].setdefault(kept, [0.0, 0])
            tally[0] += total
            tally[1] += count
            if (now := mean(kept, other)) > threshold:
                heapq.heappush(queue, (-now, max(kept, other), min(kept, other)))
    return Arcs(arcs.graph, *np.array(merges, dtype=np.int32).reshape(-1, 2).T)


def _within_components(arcs: Arcs, strong: npt.NDArray[np.bool_]) -> npt.NDArray[np.bool_]:
    """No merge can join mentions that no path of arcs above the threshold joins."""
    from scipy.sparse import coo_array, csgraph

    strong = strong & (arcs.antecedents > 0)
    ends = arcs.anaphors[strong], arcs.antecedents[strong]
    edges = coo_array((np.ones(len(ends[0])), ends), shape=(len(arcs.graph),) * 2)
    _, component = csgraph.connected_components(edges, directed=False)
    return component[arcs.anaphors] == component[arcs.antecedents]  # type: ignore[no-any-return]
