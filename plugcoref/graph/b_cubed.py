"""How B-cubed would change if one mention took another arc, and all others kept theirs."""

from __future__ import annotations

from collections import Counter
from typing import Any

import numpy as np

from .arrays import Floats, Ints
from .graph import Arcs


def b_cubed_with_each(arcs: Arcs, parents: Ints) -> Floats:
    """F1 from 0 to 1, with no singletons: (arcs,). `parents` are earlier nodes, or 0: (nodes,).

    A mention takes along all that hangs from it. The key is the graph's gold entities.
    """
    from scipy.sparse import csr_array

    gold, size = arcs.graph.gold_entities, len(parents)
    gold_sizes = np.bincount(gold[gold >= 0], minlength=1)
    hanging = [Counter([own] if own >= 0 and gold_sizes[own] > 1 else []) for own in gold.tolist()]
    sizes, roots = np.ones(size), np.arange(size)
    for node in np.flatnonzero(parents)[::-1].tolist():
        hanging[parents[node]].update(hanging[node])
        sizes[parents[node]] += sizes[node]
    for node in np.flatnonzero(parents).tolist():
        roots[node] = roots[parents[node]]
    offsets = np.cumsum([0, *map(len, hanging)])
    columns = [entity for own in hanging for entity in own]
    values = [count for own in hanging for count in own.values()]
    counts: Any = csr_array((values, columns, offsets), (size, len(gold_sizes)), dtype=float)
    weights = np.stack([np.ones(len(gold_sizes)), 1 / gold_sizes.clip(1)], axis=1)

    def products(left: Any, right: Any) -> Any:
        """Of two subtrees' counts of each gold entity, as precision and as recall weigh them."""
        return (counts[left] * counts[right]) @ weights

    def shares(squares: Any, members: Any) -> Any:
        """An entity's part of the numerators of precision and recall, and of the mentions."""
        parts = np.stack([squares[:, 0] / members.clip(1), squares[:, 1], members], axis=1)
        return parts * (members > 1)[:, None]

    nodes, anaphors, targets = np.arange(size), arcs.anaphors, roots[arcs.antecedents]
    squares = products(nodes, nodes)
    own = shares(squares, sizes)
    left_behind = shares(
        squares[roots] - 2 * products(nodes, roots) + squares, sizes[roots] - sizes
    )
    now = own[roots == nodes].sum(axis=0)
    joined = squares[anaphors] + 2 * products(anaphors, targets) + squares[targets]
    arrived = shares(joined, sizes[anaphors] + sizes[targets]) - own[targets]
    arrived = np.where((targets == 0)[:, None], own[anaphors], arrived)
    totals = now - own[roots[anaphors]] + left_behind[anaphors] + arrived
    totals[targets == roots[anaphors]] = now
    precision = totals[:, 0] / totals[:, 2].clip(1)
    recall = totals[:, 1] / max(1, gold_sizes[gold_sizes > 1].sum())
    return 2 * precision * recall / (precision + recall).clip(1e-12)  # type: ignore[no-any-return]
