"""Maximum-weight matching in sparse bipartite graphs, one connected component at a time."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

Pair = tuple[int, int]


def best_matching(weights: Mapping[Pair, float]) -> list[Pair]:
    """The pairs, no two sharing a row or a column, with the greatest sum of positive weights."""
    matching = _uncontested(weights)
    if matching is not None:
        return matching
    return [pair for part in _components(weights) for pair in _uncontested(part) or _solve(part)]


def _uncontested(weights: Mapping[Pair, float]) -> list[Pair] | None:
    """Each row's (or each column's) favourite, if no two want the same. That is optimal."""
    for side in (0, 1):
        favourites: dict[int, Pair] = {}
        for pair in sorted(weights):
            if weights[pair] > weights[favourites.setdefault(pair[side], pair)]:
                favourites[pair[side]] = pair
        if len({pair[1 - side] for pair in favourites.values()}) == len(favourites):
            return list(favourites.values())
    return None


def _components(weights: Mapping[Pair, float]) -> Iterator[dict[Pair, float]]:
    columns_of, rows_of = defaultdict(list), defaultdict(list)
    for row, column in weights:
        columns_of[row].append(column)
        rows_of[column].append(row)
    while columns_of:
        component, rows = {}, [next(reversed(columns_of))]
        for row in rows:
            for column in columns_of.pop(row, ()):
                component[row, column] = weights[row, column]
                rows += rows_of.pop(column, ())
        yield component


def _solve(weights: Mapping[Pair, float]) -> list[Pair]:
    # SciPy takes longer to import than most corpora take to score, so it waits until needed.
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    pairs = np.array(list(weights))
    rows, row_at = np.unique(pairs[:, 0], return_inverse=True)
    columns, column_at = np.unique(pairs[:, 1], return_inverse=True)
    # Each row has a column of its own that stands for staying unmatched, so a full matching exists.
    unmatched = np.arange(len(rows))
    values = np.concatenate([np.fromiter(weights.values(), float), np.zeros(len(rows))])
    # Whole numbers: the solver can loop forever on ties between rounded fractions.
    costs = np.rint((values.max() - values) * 2.0**30) + 1
    where = (
        np.concatenate([row_at, unmatched]),
        np.concatenate([column_at, unmatched + len(columns)]),
    )
    matrix = csr_array((costs, (where[0].astype(np.int32), where[1].astype(np.int32))))
    return [
        (int(rows[row]), int(columns[column]))
        for row, column in zip(*min_weight_full_bipartite_matching(matrix), strict=True)
        if column < len(columns)
    ]
