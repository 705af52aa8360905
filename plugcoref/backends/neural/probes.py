"""Some of the encoder's attention heads, as measures of how well two mentions fit.

Pretraining makes a few heads look from an anaphor to its antecedent (Clark et al., 2019). The
ranker cannot learn that from frozen vectors and a small corpus, so it borrows those heads.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import torch
from safetensors import safe_open
from torch import Tensor, nn

from ...errors import PlugcorefError
from .encoder import Encoder
from .hub import hub_file

_QUERY = re.compile(r"(?:\w+\.)?encoder\.layer\.(\d+)\.attention\.self\.query\.weight")
_REACH = 40  # mentions, among which a head is tried


class Trial(NamedTuple):
    """The gold mentions of a document, in text order."""

    vectors: Tensor  # (mentions, encoder width): of their heads, standardised
    entities: Tensor  # (mentions,)
    words: Tensor  # (mentions,): the same number for the same head word


class Probes(nn.Module):
    """Each is one head's query and key, applied to the nearest layer that the network reads."""

    def __init__(self, count: int, encoder: Encoder) -> None:
        super().__init__()
        size = encoder.config.hidden_size
        self.weight: Tensor
        self.sources: Tensor  # in ascending order, among the layers that are read
        self.register_buffer(
            "weight", torch.zeros(count, 2, size // encoder.config.num_attention_heads, size)
        )
        self.register_buffer("sources", torch.zeros(count, dtype=torch.long))

    def forward(self, vectors: Tensor) -> Tensor:
        """From (mentions, encoder width) to unit queries and keys: (mentions, probes, 2, width)."""
        layers = vectors.split(self.weight.shape[-1], dim=1)
        weights = self.weight.split(self.sources.bincount(minlength=len(layers)).tolist())
        parts = [_applied(*both) for both in zip(weights, layers, strict=True)]
        return torch.cat(parts, dim=1)

    @torch.no_grad()
    def choose(self, encoder: Encoder, deviation: Tensor, trials: Sequence[Trial]) -> None:
        """Keep the heads that most often point at a right antecedent."""
        size, best = self.weight.shape[-1], list[tuple[int, int, Tensor]]()
        for layer, weights in _heads(encoder):
            source = min(enumerate(encoder.layers), key=lambda read: abs(read[1] - layer))[0]
            columns = slice(source * size, (source + 1) * size)
            weights = weights * deviation[columns].cpu()
            hits = _hits(weights, (t._replace(vectors=t.vectors[:, columns]) for t in trials))
            best += zip(hits, [source] * len(hits), weights, strict=True)
            best = sorted(best, key=lambda head: -head[0])[: len(self.weight)]
        for at, (_, source, weight) in enumerate(sorted(best, key=lambda head: head[1])):
            self.sources[at], self.weight[at] = source, weight.half()  # as the file will have it


def head_count(encoder: Encoder) -> int:
    """Of the heads that can be read: those of the BERT family, from one safetensors file."""
    try:
        with safe_open(_weights_file(encoder), "pt") as file:
            layers = sum(map(bool, map(_QUERY.fullmatch, file.keys())))
    except PlugcorefError:
        return 0
    return layers and int(layers * encoder.config.num_attention_heads)


def _weights_file(encoder: Encoder) -> str:
    return str(hub_file(encoder.name, encoder.revision, "model.safetensors"))


def _heads(encoder: Encoder) -> Iterator[tuple[int, Tensor]]:
    """Each layer, counted as the states that it reads, with (heads, 2, a head's width, width)."""
    with safe_open(_weights_file(encoder), "pt") as file:
        for found in filter(None, map(_QUERY.fullmatch, file.keys())):
            names = found[0], found[0].replace(".query.", ".key.")
            both = torch.stack([file.get_tensor(name).float() for name in names])
            by_head = both.unflatten(1, (encoder.config.num_attention_heads, -1))
            yield int(found[1]), by_head.transpose(0, 1).contiguous()


def _applied(weights: Tensor, vectors: Tensor) -> Tensor:
    products = nn.functional.linear(vectors, weights.flatten(0, 2))
    return nn.functional.normalize(products.view(len(vectors), *weights.shape[:3]).float(), dim=3)


def _hits(weights: Tensor, trials: Iterable[Trial]) -> list[int]:
    """An anaphor that repeats an antecedent's head does not count, since any head finds that."""
    hits = torch.zeros(len(weights), dtype=torch.long)
    for vectors, entities, words in trials:
        places = torch.arange(len(vectors))
        distances = places[:, None] - places
        near = (distances > 0) & (distances <= _REACH)
        right = near & (entities[:, None] == entities)
        hard = places[right.any(dim=1) & ~(right & (words[:, None] == words)).any(dim=1)]
        queries, keys = _applied(weights, vectors).unbind(2)
        cosines = torch.einsum("aph,bph->pab", queries[hard], keys)
        hits += right[hard, cosines.masked_fill(~near[hard], -2).argmax(dim=2)].sum(dim=1)
    return hits.tolist()
