"""An anchored SVM (Goldberg and Elhadad, 2007) with a polynomial kernel of degree 2.

The kernel is expanded into hashed pairs of features, so that a linear solver does the work.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
import numpy.typing as npt

from ..backends.neural.encoder.arrays import stored_weight
from ..graph import MentionGraph
from ..graph.access import table_of
from ..modelfile.config import AnaphoricityConfig
from ..state import State
from ..util.extras import require
from ..util.progress import Progress
from .surface import MATCHES, SURFACE, surface_features
from .targets import Labelled

MIN_COUNT = 10
_BITS = 20
_WORDS = 8  # of a mention that give features
_SCALE = 0.04  # of the kernel beside an anchor's 1, which sets how soft the margin is


def _features(graph: MentionGraph) -> Iterator[list[str]]:
    syntax = table_of(graph).syntax
    lemmas, tags = syntax.lemmas, syntax.tags
    surface = surface_features(graph)[:, [SURFACE.index(name) for name in MATCHES]].tolist()
    columns = (graph.column(name) for name in ("string", "length", "type", "is_list", "node"))
    rows = zip(table_of(graph).mentions, surface, *columns, strict=True)
    for mention, matches, string, length, kind, listed, head in rows:
        kind = "list" if listed else kind if kind in ("name", "nominal") else "pronoun"
        features = [f"string {string}", f"length {length}", f"type {kind}"]
        features += [f"{name} {flag}" for name, flag in zip(MATCHES, matches, strict=True)]
        places = [("word", node) for node in mention.nodes[:_WORDS]]
        places += [("first", mention.first), ("head", head)]
        places += [(f"-{step}", mention.first - step) for step in (1, 2)]
        places += [(f"+{step}", mention.last + step) for step in (1, 2)]
        for name, node in places:
            if 0 <= node < len(lemmas):
                features += [f"{name} lemma {lemmas[node]}", f"{name} tag {tags[node]}"]
        yield features


@cache
def _pairs(count: int) -> tuple[npt.NDArray[np.intp], ...]:
    return np.triu_indices(count)


class Svm:
    """The `weights` of hashed pairs of the features in `vocabulary`."""

    def __init__(self, vocabulary: Sequence[str], weights: npt.NDArray[np.float32]) -> None:
        self._numbers = {feature: at for at, feature in enumerate(vocabulary, 1)}
        self.weights = weights

    def expansion(self, features: Sequence[str]) -> npt.NDArray[np.int32]:
        """The places of all pairs. Feature 0 is always there, as the 1 of (x·y + 1)²."""
        known = np.array(sorted({0, *(self._numbers.get(f, 0) for f in features)}), np.uint64)
        left, right = (known[side] for side in _pairs(len(known)))
        hashes = (left << np.uint64(24) | right) * np.uint64(0x9E3779B97F4A7C15)
        return (hashes >> np.uint64(64 - _BITS)).astype(np.int32)

    def probabilities(self, graph: MentionGraph) -> npt.NDArray[np.float64]:
        """With anchors the hinge is squared, and then a margin of ±1 estimates certainty."""
        margins = [
            self.weights[self.expansion(features)].sum(dtype=float) for features in _features(graph)
        ]
        return np.asarray((1 + np.clip(margins, -1, 1)) / 2, dtype=np.float64)


def fit(
    config: AnaphoricityConfig,
    train: Sequence[Labelled],
    dev: Sequence[Labelled],
    progress: Progress,
) -> State[AnaphoricityConfig]:
    require("learn", "training the svm detector")
    from scipy import sparse
    from sklearn.svm import LinearSVC

    examples = [features for example in train for features in _features(example.graph)]
    counts = Counter(feature for features in examples for feature in set(features))
    config = replace(config, features=sorted(name for name, n in counts.items() if n >= MIN_COUNT))
    svm = Svm(config.features, np.zeros(0, np.float32))
    rows = [
        np.append(svm.expansion(features), (1 << _BITS) + at)
        for at, features in enumerate(examples)
    ]
    offsets = np.cumsum([0, *map(len, rows)]).astype(np.int32)
    values = np.full(offsets[-1], _SCALE)
    values[offsets[1:] - 1] = 1  # each example's anchor, which lets it be fitted at a price
    matrix = sparse.csr_array((values, np.concatenate(rows, dtype=np.int32), offsets))
    del rows
    solver = LinearSVC(
        loss="hinge", C=100, fit_intercept=False, tol=0.01, random_state=config.random_seed
    )
    solver.fit(matrix, np.concatenate([example.labels for example in train]))
    return State(config, {"weights": (solver.coef_[0, : 1 << _BITS] * _SCALE).astype(np.float16)})


def load(state: State[AnaphoricityConfig]) -> Svm:
    weights = stored_weight(state.arrays, "weights", [1 << _BITS])
    return Svm(state.config.features, weights.astype(np.float32))
