"""Finds spans with a CRF, a head in each, and the governors of zeros, from the words' states."""

from __future__ import annotations

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ...corpus.spans import Span
from .arrays import Array
from .crf import Crf
from .layers import indices, segment_logsumexp
from .tags import Tag, Tagging, span_words, with_best_heads
from .targets import Targets

_HEAD_WIDTH = 64


class Detector(nn.Module):
    """`states` are (words, width). `bounds` are where the sentences start, and the last ends."""

    def __init__(self, width: int, tags: Sequence[Tag], zeros: Sequence[str]) -> None:
        super().__init__()
        self.crf = Crf(width, tags)
        self.zeros = ["", *zeros]
        self.zero = nn.Linear(width, len(self.zeros))
        self.head_parts = nn.Linear(width, 3 * _HEAD_WIDTH)
        self.head_offsets = nn.Embedding(16, _HEAD_WIDTH)
        self.head = nn.Linear(_HEAD_WIDTH, 1)
        nn.init.zeros_(self.head_offsets.weight)
        self._tag_numbers = {tag: at for at, tag in enumerate(tags)}

    def _head_scores(self, states: Tensor, spans: Sequence[Sequence[int]]) -> tuple[Tensor, ...]:
        """A score for each word of each span, the span that it is of, and each span's offset."""
        found = span_words(spans)
        inner, first, last = self.head_parts(states).split(_HEAD_WIDTH, dim=1)
        hidden = inner[indices(found.words, states)] + first[indices(found.firsts, states)]
        hidden = hidden + last[indices(found.lasts, states)]
        hidden = hidden + self.head_offsets(indices(found.places, states))
        scores = self.head(hidden.relu())[:, 0].float()
        return scores, indices(found.owners, states), indices(found.offsets, states)

    def loss(self, states: Tensor, bounds: Sequence[int], targets: Targets) -> Tensor:
        tags = indices([self._tag_numbers[tag] for tag in targets.tags], states)
        loss = self.crf.loss(self.crf.emissions(states), tags, bounds)
        if long := [span for span in targets.spans if span[0] < span[1]]:
            scores, owners, offsets = self._head_scores(states, long)
            gold = scores[offsets + indices([head - first for first, _, head in long], states)]
            loss = loss + (segment_logsumexp(scores, owners, len(long)) - gold).sum() / 2
        if len(self.zeros) > 1:
            labels = [0] * len(states)
            for at, label in targets.zeros.items():
                labels[at] = self.zeros.index(label) if label in self.zeros else 0
            logits = self.zero(states).float()
            wrong = nn.functional.cross_entropy(logits, indices(labels, states), reduction="sum")
            loss = loss + 2 * wrong
        return loss

    @torch.no_grad()
    def tagging(self, states: Tensor, bounds: Sequence[int]) -> Tagging:
        return self.crf.tagging(self.crf.emissions(states), bounds)

    @torch.no_grad()
    def with_heads(self, states: Tensor, spans: Sequence[Span]) -> list[tuple[int, int, int]]:
        """First word, last word and head."""
        return with_best_heads(spans, self._head_scores(states, spans)[0].cpu().numpy())

    @torch.no_grad()
    def zero_scores(self, states: Tensor) -> Array:
        """(words, `zeros`): of each word as the governor of zeros with those relations."""
        return self.zero(states).float().cpu().numpy()  # type: ignore[no-any-return]
