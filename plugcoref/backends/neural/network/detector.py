"""Finds spans with a CRF, a head in each, and the governors of zeros, from the words' states."""

from __future__ import annotations

from collections.abc import Sequence

from ....corpus.spans import Span
from ..config import DetectorConfig
from .ops import Ops, Tensor, split
from .tags import SpanWords, Tag, Tagging, span_words, tag_parts, with_best_heads

_HEAD_WIDTH = 64


class MentionDetector:
    """`states` are (words, width). `bounds` are where the sentences start, and the last ends."""

    def __init__(self, ops: Ops, width: int, config: DetectorConfig) -> None:
        self._ops, self.tags = ops, [Tag(*tag) for tag in config.tags]
        self.zeros, self._parts, count = ["", *config.zeros], tag_parts(self.tags), len(self.tags)
        self._emit = ops.linear("detector.crf.emit", width, len(self._parts))
        self.transitions = ops.weight("detector.crf.transitions", count, count)  # to, from
        self.zero_scores = ops.linear("detector.zero", width, len(self.zeros))
        """(words, `zeros`): of each word as the governor of zeros with those relations."""
        self._head_parts = ops.linear("detector.head_parts", width, 3 * _HEAD_WIDTH)
        self._head_offsets = ops.weight("detector.head_offsets.weight", 16, _HEAD_WIDTH)
        self._head = ops.linear("detector.head", _HEAD_WIDTH, 1)

    def emissions(self, states: Tensor) -> Tensor:
        """(words, tags)."""
        return self._ops.single(self._emit(states) @ self._ops.array(self._parts))

    def tagging(self, emissions: Tensor, bounds: Sequence[int]) -> Tagging:
        return Tagging(
            self.tags, self._ops.numpy(emissions), self._ops.numpy(self.transitions), bounds
        )

    def head_scores(self, states: Tensor, words: SpanWords) -> Tensor:
        """One for each of the words, as the head of its span."""
        ops = self._ops
        inner, first, last = split(self._head_parts(states), [_HEAD_WIDTH] * 3)
        hidden = ops.take(inner, words.words) + ops.take(first, words.firsts)
        hidden = hidden + ops.take(last, words.lasts) + ops.take(self._head_offsets, words.places)
        return ops.single(self._head(ops.relu(hidden))[:, 0])

    def with_heads(self, states: Tensor, spans: Sequence[Span]) -> list[tuple[int, int, int]]:
        """First word, last word and head."""
        return with_best_heads(spans, self._ops.numpy(self.head_scores(states, span_words(spans))))
