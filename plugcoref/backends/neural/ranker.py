"""Scores arcs from span vectors and discrete features, after a coarse pass picks candidates."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ...graph.candidates import Pairs
from .candidates import DOUBTS
from .hooks import plugin_network, plugin_scores
from .inputs import COARSE_BLOCK, compared_width
from .layers import INPUT_DROPOUT, LATER_DROPOUT, Dropout, indices
from .words import TABLE_SIZE


class PairInputs(NamedTuple):
    """What describes some arcs, beside their mentions."""

    anaphors: Tensor  # (arcs,): rows of the mentions
    antecedents: Tensor  # (arcs,)
    compared: Tensor  # (arcs, compared_width): one-hot comparisons, and cosines
    listed: tuple[Tensor, Tensor] | None  # rows of a table and their values: (arcs, features)


class Ranker(nn.Module):
    """Makes vectors of mentions, and picks candidates coarsely (Lee et al., 2018).

    Row 0 of every matrix of nodes is the dummy's. A subclass scores the arcs.
    """

    def __init__(self, config: Mapping[str, Any]) -> None:
        super().__init__()
        width, self.coarse_width = config["width"], config["coarse_width"]
        self.reach, self.kept = config["coarse_reach"], config["coarse_kept"]
        self.span = nn.Linear(8 * width, width)
        self.zero = nn.Linear(2 * width, width)
        self.attributes = nn.EmbeddingBag(TABLE_SIZE, width, mode="sum")
        self.norm = nn.LayerNorm(width)
        self.coarse = nn.Linear(width, 2 * self.coarse_width)
        doublings = max(10, (self.reach + COARSE_BLOCK - 1).bit_length())
        self.coarse_distance = nn.Parameter(-0.3 * torch.arange(float(doublings)))
        self.dropout = Dropout(LATER_DROPOUT * config.get("input_dropout", INPUT_DROPOUT))
        if "candidate_probability" in config:
            self.doubts = nn.Parameter(0.3 * torch.randn(DOUBTS, width))

    def _finish(self, compared: nn.Linear, config: Mapping[str, Any]) -> None:
        """The end of a subclass's constructor."""
        nn.init.normal_(self.attributes.weight, std=0.03)
        nn.init.normal_(compared.weight, std=0.1)
        if config.get("reads_listed_features"):
            self.listed = nn.EmbeddingBag(TABLE_SIZE, compared.out_features, mode="sum")
            nn.init.normal_(self.listed.weight, std=0.1)

    def _with_listed(self, vectors: Tensor, pairs: PairInputs) -> Tensor:
        if pairs.listed is None:
            return vectors
        rows, values = pairs.listed
        listed: Tensor = self.listed(rows, per_sample_weights=values)
        return vectors + listed

    def projections(self, nodes: Tensor) -> tuple[Tensor, ...]:
        """What `score` needs of each node, computed once however many arcs it is in."""
        raise NotImplementedError

    def score(self, projections: tuple[Tensor, ...], pairs: PairInputs) -> Tensor:
        """The shape is (arcs, labels)."""
        raise NotImplementedError

    def spans(self, states: Tensor, spans: Tensor, is_zero: Tensor) -> Tensor:
        """From (words, 2 * width) and (mentions, 3), first, last and head, to (mentions, width)."""
        first, last, head = spans.T
        parts = [states[first], states[last], states[head], span_means(states, first, last)]
        vectors: Tensor = self.span(torch.cat(parts, dim=1))
        if is_zero.any():
            vectors = torch.where(is_zero[:, None], self.zero(states[head]), vectors)
        return vectors

    def nodes(self, spans: Tensor, attributes: Tensor, values: Tensor | None) -> Tensor:
        """From (mentions, width) to (nodes, width).

        `attributes` are rows of a table, (mentions, features), and `values` their weights.
        """
        if attributes.numel():
            spans = spans + self.attributes(attributes, per_sample_weights=values)
        return nn.functional.pad(self.dropout(self.norm(spans)), (0, 0, 1, 0))

    def _coarse_blocks(self, nodes: Tensor) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        """Anaphors, the antecedents within reach of any, and their scores; -inf if out of reach."""
        queries, keys = self.coarse(nodes).float().split(self.coarse_width, dim=1)
        for start in range(2, len(nodes), COARSE_BLOCK):
            end, reach = min(start + COARSE_BLOCK, len(nodes)), max(1, start - self.reach)
            rows, columns = (torch.arange(a, end, device=keys.device) for a in (start, reach))
            distances = rows[:, None] - columns
            scores = (queries[start:end] @ keys[reach:end].T).float() / self.coarse_width**0.5
            steps = (
                torch.arange(self.reach + COARSE_BLOCK, device=keys.device)
                .clamp_min(1)
                .log2()
                .long()
            )
            biases = self.coarse_distance[steps].expand(len(rows), -1)
            scores = scores + biases.gather(1, distances.clamp_min(0))
            yield (
                rows,
                columns,
                scores.masked_fill((distances < 1) | (distances > self.reach), -np.inf),
            )

    @torch.no_grad()
    def proposals(self, nodes: Tensor) -> Iterator[Pairs]:
        for rows, columns, scores in self._coarse_blocks(nodes):
            best, at = scores.topk(min(self.kept, len(columns)), dim=1)
            found = best.isfinite()
            anaphors = rows[:, None].expand_as(at)[found]
            yield anaphors.cpu().numpy(), columns[at[found]].cpu().numpy()

    def coarse_loss(self, nodes: Tensor, entities: np.typing.NDArray[np.int32]) -> Tensor:
        loss, gold = nodes.new_zeros((), dtype=torch.float32), indices(entities, nodes)
        for rows, columns, scores in self._coarse_blocks(nodes):
            right = (gold[rows, None] == gold[columns]) & (gold[columns] >= 0) & scores.isfinite()
            anaphoric = right.any(dim=1)
            scores, right = scores[anaphoric], right[anaphoric]
            likelihood = scores.masked_fill(~right, -np.inf).logsumexp(1) - scores.logsumexp(1)
            loss = loss - likelihood.sum()
        return loss


class PairRanker(Ranker):
    """The built-in arc scorer: one network for the links, and one for the arcs to the dummy."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        super().__init__(config)
        width, labels = config["width"], config["labels"]
        pair, product = config["pair_width"], config["product_width"]
        self._sizes = [pair, pair, product, product]
        self.sides = nn.Linear(width, sum(self._sizes))
        self.product = nn.Linear(product, pair)
        self.compared = nn.Linear(compared_width(config), pair)
        self.pair = nn.Sequential(nn.ReLU(), nn.Linear(pair, 96), nn.ReLU(), nn.Linear(96, labels))
        self.new = nn.Sequential(nn.Linear(width, 128), nn.ReLU(), nn.Linear(128, labels))
        self._finish(self.compared, config)

    def projections(self, nodes: Tensor) -> tuple[Tensor, ...]:
        """The last is the score of each node's arc to the dummy: (nodes, labels)."""
        return *self.sides(nodes).split(self._sizes, dim=1), self.new(nodes)

    def score(self, projections: tuple[Tensor, ...], pairs: PairInputs) -> Tensor:
        anaphor_side, other, left, right, new = projections
        anaphors, antecedents = pairs.anaphors, pairs.antecedents
        product = left.index_select(0, anaphors) * right.index_select(0, antecedents)
        hidden = anaphor_side.index_select(0, anaphors) + other.index_select(0, antecedents)
        hidden = hidden + self.product(product) + self.compared(pairs.compared)
        linked = self.pair(self._with_listed(hidden, pairs))
        return torch.where(antecedents[:, None] > 0, linked, new[anaphors]).float()


class PluginRanker(Ranker):
    """Gives a plugin's network three vectors an arc. The dummy's own are learnt, and zeros."""

    def __init__(self, config: Mapping[str, Any], make_network: Callable[..., Any]) -> None:
        super().__init__(config)
        width, self._labels = config["width"], config["labels"]
        self.compared = nn.Linear(compared_width(config), width)
        self.dummy = nn.Parameter(torch.randn(width))
        self.plugin = plugin_network(make_network, width)
        self._finish(self.compared, config)

    def projections(self, nodes: Tensor) -> tuple[Tensor, ...]:
        return (torch.cat([self.dummy[None].to(nodes), nodes[1:]]),)

    def score(self, projections: tuple[Tensor, ...], pairs: PairInputs) -> Tensor:
        [nodes] = projections
        vectors = self._with_listed(self.compared(pairs.compared), pairs).to(nodes)
        ends = nodes.index_select(0, pairs.anaphors), nodes.index_select(0, pairs.antecedents)
        inputs = *ends, vectors * (pairs.antecedents[:, None] > 0)
        return plugin_scores(self.plugin, inputs, self._labels)


def span_means(vectors: Tensor, first: Tensor, last: Tensor) -> Tensor:
    """From (words, width), and the ends of the spans as (spans,), to (spans, width)."""
    sizes = last - first + 1
    offsets = sizes.cumsum(0) - sizes
    words = torch.arange(int(sizes.sum()), device=first.device)
    words = words + (first - offsets).repeat_interleave(sizes)
    return nn.functional.embedding_bag(words, vectors, offsets, mode="mean")
