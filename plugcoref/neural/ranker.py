"""Scores arcs from span vectors and discrete features, after a coarse pass picks candidates."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn

from ..structures.candidates import Pairs
from .layers import Dropout, indices
from .words import TABLE_SIZE

REACH = 400  # earlier mentions that the coarse pass looks at
KEPT = 12  # and keeps
SIMILARITIES = 2
_COARSE_WIDTH, _PRODUCT_WIDTH, _PAIR_WIDTH = 96, 256, 160
_BLOCK = 512


class Ranker(nn.Module):
    """Row 0 of every matrix of mentions is the dummy's."""

    def __init__(self, width: int, outcomes: int, labels: int) -> None:
        super().__init__()
        self.span = nn.Linear(8 * width, width)
        self.zero = nn.Linear(2 * width, width)
        self.attributes = nn.EmbeddingBag(TABLE_SIZE, width, mode="sum")
        self.norm = nn.LayerNorm(width)
        self.coarse = nn.Linear(width, 2 * _COARSE_WIDTH)
        self.coarse_distance = nn.Parameter(-0.3 * torch.arange(10.0))
        self.sides = nn.Linear(width, 2 * _PAIR_WIDTH + 2 * _PRODUCT_WIDTH)
        self.product = nn.Linear(_PRODUCT_WIDTH, _PAIR_WIDTH)
        self.compared = nn.Linear(outcomes + SIMILARITIES, _PAIR_WIDTH)
        self.pair = nn.Sequential(
            nn.ReLU(), nn.Linear(_PAIR_WIDTH, 96), nn.ReLU(), nn.Linear(96, labels)
        )
        self.new = nn.Sequential(nn.Linear(width, 128), nn.ReLU(), nn.Linear(128, labels))
        self.dropout = Dropout(0.2)
        nn.init.normal_(self.attributes.weight, std=0.03)
        nn.init.normal_(self.compared.weight, std=0.1)

    def spans(self, states: Tensor, spans: Tensor, is_zero: Tensor) -> Tensor:
        """A vector for each row of first word, last word and head."""
        first, last, head = spans.T
        parts = [states[first], states[last], states[head], span_means(states, first, last)]
        vectors: Tensor = self.span(torch.cat(parts, dim=1))
        if is_zero.any():
            vectors = torch.where(is_zero[:, None], self.zero(states[head]), vectors)
        return vectors

    def mentions(self, spans: Tensor, attributes: Tensor) -> Tensor:
        vectors = self.norm(spans + self.attributes(attributes) if attributes.numel() else spans)
        return nn.functional.pad(self.dropout(vectors), (0, 0, 1, 0))

    def _coarse_blocks(self, mentions: Tensor) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        """Anaphors, the antecedents within reach of any, and their scores; -inf if out of reach."""
        queries, keys = self.coarse(mentions).float().split(_COARSE_WIDTH, dim=1)
        for start in range(2, len(mentions), _BLOCK):
            end, reach = min(start + _BLOCK, len(mentions)), max(1, start - REACH)
            rows, columns = (torch.arange(a, end, device=keys.device) for a in (start, reach))
            distances = rows[:, None] - columns
            scores = (queries[start:end] @ keys[reach:end].T).float() / _COARSE_WIDTH**0.5
            steps = torch.arange(REACH + _BLOCK, device=keys.device).clamp_min(1).log2().long()
            biases = self.coarse_distance[steps].expand(len(rows), -1)
            scores = scores + biases.gather(1, distances.clamp_min(0))
            yield rows, columns, scores.masked_fill((distances < 1) | (distances > REACH), -np.inf)

    @torch.no_grad()
    def proposals(self, mentions: Tensor) -> Iterator[Pairs]:
        for rows, columns, scores in self._coarse_blocks(mentions):
            best, at = scores.topk(min(KEPT, len(columns)), dim=1)
            found = best.isfinite()
            anaphors = rows[:, None].expand_as(at)[found]
            yield anaphors.cpu().numpy(), columns[at[found]].cpu().numpy()

    def coarse_loss(self, mentions: Tensor, entities: np.typing.NDArray[np.int32]) -> Tensor:
        loss, gold = mentions.new_zeros((), dtype=torch.float32), indices(entities, mentions)
        for rows, columns, scores in self._coarse_blocks(mentions):
            right = (gold[rows, None] == gold[columns]) & (gold[columns] >= 0) & scores.isfinite()
            anaphoric = right.any(dim=1)
            scores, right = scores[anaphoric], right[anaphoric]
            likelihood = scores.masked_fill(~right, -np.inf).logsumexp(1) - scores.logsumexp(1)
            loss = loss - likelihood.sum()
        return loss

    def projections(self, mentions: Tensor) -> tuple[Tensor, ...]:
        """What `score` needs of each mention, computed once however many arcs it is in."""
        sizes = [_PAIR_WIDTH, _PAIR_WIDTH, _PRODUCT_WIDTH, _PRODUCT_WIDTH]
        return *self.sides(mentions).split(sizes, dim=1), self.new(mentions)

    def score(
        self, parts: tuple[Tensor, ...], anaphors: Tensor, antecedents: Tensor, compared: Tensor
    ) -> Tensor:
        own, other, left, right, new = parts
        product = left.index_select(0, anaphors) * right.index_select(0, antecedents)
        hidden = own.index_select(0, anaphors) + other.index_select(0, antecedents)
        linked = self.pair(hidden + self.product(product) + self.compared(compared))
        return torch.where(antecedents[:, None] > 0, linked, new[anaphors]).float()


def span_means(vectors: Tensor, first: Tensor, last: Tensor) -> Tensor:
    sizes = last - first + 1
    offsets = sizes.cumsum(0) - sizes
    words = torch.arange(int(sizes.sum()), device=first.device)
    words = words + (first - offsets).repeat_interleave(sizes)
    return nn.functional.embedding_bag(words, vectors, offsets, mode="mean")
