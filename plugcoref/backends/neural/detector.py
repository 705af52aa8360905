"""Finds spans with a CRF, a head in each, and the governors of zeros, from the words' states."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from .crf import Crf
from .layers import indices, segment_logsumexp
from .tags import Tag, to_spans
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
        firsts, lasts = np.array([span[:2] for span in spans]).T
        sizes = lasts - firsts + 1
        offsets = np.cumsum(sizes) - sizes
        owners = np.repeat(np.arange(len(spans)), sizes)
        places = np.arange(len(owners)) - offsets[owners]
        words = firsts[owners] + places
        inner, first, last = self.head_parts(states).split(_HEAD_WIDTH, dim=1)
        hidden = inner[indices(words, states)] + first[indices(firsts[owners], states)]
        hidden = hidden + last[indices(lasts[owners], states)]
        hidden = hidden + self.head_offsets(
            indices(np.minimum(places, 7) + 8 * (words == lasts[owners]), states)
        )
        scores = self.head(hidden.relu())[:, 0].float()
        return scores, indices(owners, states), indices(offsets, states)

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
    def spans(
        self, states: Tensor, bounds: Sequence[int], bonus: float
    ) -> list[tuple[int, int, int]]:
        """First word, last word and head."""
        spans = to_spans(self.crf.decode(self.crf.emissions(states), bounds, bonus))
        if not spans:
            return []
        scores, _, offsets = self._head_scores(states, spans)
        parts = np.split(scores.cpu().numpy(), offsets[1:].tolist())
        return [
            (a, b, a + int(candidates.argmax()))
            for (a, b), candidates in zip(spans, parts, strict=True)
        ]

    @torch.no_grad()
    def zeros_of(self, states: Tensor) -> list[tuple[int, str]]:
        """The governor and relation of each zero."""
        labels = self.zero(states).argmax(dim=1).tolist()
        return [(at, relation) for at, n in enumerate(labels) for relation in self.zeros[n].split()]
