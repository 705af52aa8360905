"""Candidate pairs across documents: nearest neighbours and shared stems, never all pairs."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import numpy.typing as npt

from ..mentions import MentionTable
from ..mentions.bags import tf_idf
from .candidates import Pairs, united, window_pairs

Vectors = npt.NDArray[np.float32]
Rows = npt.NDArray[np.intp]

_DIMENSIONS = 256
_LEAF = 512  # mentions that are compared with each other exactly
_TREES = 3


def blocked_pairs(table: MentionTable, vectors: Vectors | None = None) -> Pairs:
    """`vectors` are unit vectors of the mentions' meanings; by default, of their spellings."""

    def bag(name: str) -> Vectors:
        distinct, rows = tf_idf(table[name], _DIMENSIONS)
        return distinct[rows]

    story = bag("document_words")
    meaning = np.hstack([bag("trigrams") if vectors is None else vectors, 0.8 * story])
    context = np.hstack([bag("sentence_words"), story])
    everyone = np.arange(len(story))
    by_stem: dict[str, list[int]] = {}
    for row, stem in enumerate(table["stem"]):
        by_stem.setdefault(stem, []).append(row)
    anaphors, antecedents = window_pairs(table, 8, 0)
    source = np.array([-1, *table["source"]])
    within = source[anaphors] == source[antecedents]
    return united(
        (anaphors[within], antecedents[within]),
        *_neighbours(meaning, everyone, 24),
        *_neighbours(context, everyone, 8),
        *(pairs for rows in by_stem.values() for pairs in _neighbours(context, np.array(rows), 12)),
    )


def _neighbours(vectors: Vectors, rows: Rows, count: int) -> Iterator[Pairs]:
    """Each row with its nearest others, the later one of each pair as the anaphor."""
    trees = 1 if len(rows) <= _LEAF else _TREES
    for tree in range(trees if len(rows) > 1 else 0):
        for leaf in _leaves(vectors, rows, np.random.RandomState(tree)):
            members = vectors[leaf]
            cosines = members @ members.T
            np.fill_diagonal(cosines, -np.inf)
            k = min(count if trees == 1 else count // 2, len(leaf) - 1)
            nearest = np.argpartition(-cosines, k - 1, axis=1)[:, :k]
            a, b = np.repeat(leaf, k) + 1, leaf[nearest].ravel() + 1
            yield np.maximum(a, b), np.minimum(a, b)


def _leaves(vectors: Vectors, rows: Rows, random: np.random.RandomState) -> Iterator[Rows]:
    """Halve the rows again and again, between two centres that a sample of them settles on."""
    if len(rows) <= _LEAF:
        yield rows
        return
    sample = vectors[random.choice(rows, _LEAF // 2, replace=False)]
    sample -= sample.mean(axis=0)
    direction = sample[0] - sample[1]
    for _ in range(3):
        direction = np.sign(sample @ direction) @ sample
    sides = np.concatenate([vectors[part] @ direction for part in np.array_split(rows, 8)])
    for half in np.array_split(rows[np.argsort(sides, kind="stable")], 2):
        yield from _leaves(vectors, half, random)
