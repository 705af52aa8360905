"""Spans, their heads, and the governors of zeros."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ....corpus.spans import Span
from ....pipeline.archive import Arrays
from ..arrays import Array
from ..tags import Tag, Tagging, span_words, tag_parts, with_best_heads
from .weights import Weights, relu


class Detector:
    def __init__(self, arrays: Arrays, tags: Sequence[Tag]) -> None:
        self._weights, self._tags, self._parts = Weights(arrays, "detector"), tags, tag_parts(tags)

    def tagging(self, states: Array, bounds: Sequence[int]) -> Tagging:
        emissions = self._weights.linear("crf.emit", states) @ self._parts
        return Tagging(self._tags, emissions, self._weights["crf.transitions"], bounds)

    def with_heads(self, states: Array, spans: Sequence[Span]) -> list[tuple[int, int, int]]:
        weights, found = self._weights, span_words(spans)
        inner, first, last = np.split(weights.linear("head_parts", states), 3, axis=1)
        hidden = inner[found.words] + first[found.firsts] + last[found.lasts]
        hidden += weights["head_offsets.weight"][found.places]
        return with_best_heads(spans, weights.linear("head", relu(hidden))[:, 0])

    def zero_scores(self, states: Array) -> Array:
        return self._weights.linear("zero", states)
