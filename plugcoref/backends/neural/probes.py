"""Some of the encoder's attention heads, as measures of how well two mentions fit.

Pretraining makes a few heads look from an anaphor to its antecedent (Clark et al., 2019). The
ranker cannot learn that from frozen vectors and a small corpus, so it borrows those heads.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from math import inf
from typing import NamedTuple

import torch
from safetensors import safe_open
from torch import Tensor, nn

from .encoder import Encoder
from .hub import MissingFile, hub_file
from .inputs import attention_blocks
from .reader import Reader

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
        self.bias: Tensor  # of the queries; a key's would not change the attention
        self.sources: Tensor  # in ascending order, among the layers that are read
        width = size // encoder.config.num_attention_heads
        self.register_buffer("weight", torch.zeros(count, 2, width, size))
        self.register_buffer("bias", torch.zeros(count, width))
        self.register_buffer("sources", torch.zeros(count, dtype=torch.long))

    def forward(self, vectors: Tensor) -> Tensor:
        """From (mentions, encoder width) to queries and keys: (mentions, probes, 2, width)."""
        layers = vectors.split(self.weight.shape[-1], dim=1)
        weights = self.weight.split(self.sources.bincount(minlength=len(layers)).tolist())
        parts = [_applied(*both) for both in zip(weights, layers, strict=True)]
        probed = torch.cat(parts, dim=1)
        probed[:, :, 0] += self.bias
        return probed

    @torch.no_grad()
    def choose(self, encoder: Encoder, reader: Reader, trials: Sequence[Trial]) -> None:
        """Keep the heads that most often point at a right antecedent."""
        size, best = self.weight.shape[-1], list[tuple[int, int, Tensor, Tensor]]()
        for layer, weights, bias in _heads(encoder):
            source = min(enumerate(encoder.layers), key=lambda read: abs(read[1] - layer))[0]
            columns = slice(source * size, (source + 1) * size)
            bias = bias + weights[:, 0] @ reader.mean[columns].cpu()
            weights = weights * reader.deviation[columns].cpu()
            own = (trial._replace(vectors=trial.vectors[:, columns]) for trial in trials)
            best += zip(_hits(weights, bias, own), repeat(source), weights, bias)
            best = sorted(best, key=lambda head: -head[0])[: len(self.weight)]
        for at, (_, source, weight, bias) in enumerate(sorted(best, key=lambda head: head[1])):
            # In half precision, as the file will have them.
            self.sources[at], self.weight[at], self.bias[at] = source, weight.half(), bias.half()


def attention_totals(probed: Tensor) -> Tensor:
    """(mentions, probes): the logarithm of each query's attention to the mentions around it."""
    totals = [probed.new_zeros(0, probed.shape[1], dtype=torch.float32)]
    for rows, columns, is_far in attention_blocks(len(probed)):
        queries, keys = probed[rows, :, 0].float(), probed[columns, :, 1].float()
        logits = torch.einsum("aph,bph->pab", queries, keys).float()
        logits.masked_fill_(torch.from_numpy(is_far).to(logits.device), -inf)
        totals.append(logits.logsumexp(dim=2).T)
    return torch.cat(totals)


def head_count(encoder: Encoder) -> int:
    """Of the heads that can be read: those of the BERT family, from one safetensors file."""
    try:
        with safe_open(_weights_file(encoder), "pt") as file:
            layers = sum(map(bool, map(_QUERY.fullmatch, file.keys())))
    except MissingFile:
        return 0
    return layers and int(layers * encoder.config.num_attention_heads)


def _weights_file(encoder: Encoder) -> str:
    return str(hub_file(encoder.name, encoder.revision, "model.safetensors"))


def _heads(encoder: Encoder) -> Iterator[tuple[int, Tensor, Tensor]]:
    """Each layer, counted as the states that it reads, with its weights and its queries' biases.

    Their shapes are those of `Probes`, and the queries are scaled as the encoder scales them.
    """
    heads = encoder.config.num_attention_heads
    with safe_open(_weights_file(encoder), "pt") as file:
        for found in filter(None, map(_QUERY.fullmatch, file.keys())):
            parts = "query.weight", "key.weight", "query.bias"
            tensors = (file.get_tensor(found[0].replace("query.weight", part)) for part in parts)
            query, key, bias = (tensor.float().unflatten(0, (heads, -1)) for tensor in tensors)
            scale = bias.shape[1] ** -0.5
            yield int(found[1]), torch.stack([scale * query, key], dim=1), scale * bias


def _applied(weights: Tensor, vectors: Tensor) -> Tensor:
    products = nn.functional.linear(vectors, weights.flatten(0, 2))
    return products.view(len(vectors), *weights.shape[:3]).float()


def _hits(weights: Tensor, bias: Tensor, trials: Iterable[Trial]) -> list[int]:
    """An anaphor that repeats an antecedent's head does not count, since any head finds that."""
    hits = torch.zeros(len(weights), dtype=torch.long)
    for vectors, entities, words in trials:
        places = torch.arange(len(vectors))
        distances = places[:, None] - places
        near = (distances > 0) & (distances <= _REACH)
        right = near & (entities[:, None] == entities)
        hard = places[right.any(dim=1) & ~(right & (words[:, None] == words)).any(dim=1)]
        queries, keys = _applied(weights, vectors).unbind(2)
        logits = torch.einsum("aph,bph->pab", queries[hard] + bias, keys)
        hits += right[hard, logits.masked_fill(~near[hard], -inf).argmax(dim=2)].sum(dim=1)
    return hits.tolist()
