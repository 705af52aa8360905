"""Chooses the attention heads of the encoder that a new network takes for its probes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from math import inf
from typing import NamedTuple

import numpy as np
import torch
from safetensors import safe_open
from torch import Tensor

from ..encoder.hub import MissingFile, hub_file
from ..encoder.torch_encoder import Encoder
from ..network.torch_network import TorchNetwork
from .documents import TrainingDocument

_QUERY = re.compile(r"(?:\w+\.)?encoder\.layer\.(\d+)\.attention\.self\.query\.weight")
_REACH = 40  # mentions, among which a head is tried
_TRIAL_MENTIONS, _TRIAL_LENGTH = 6000, 400  # in all, and of one document


class Trial(NamedTuple):
    """The gold mentions of a document, in text order."""

    vectors: Tensor  # (mentions, encoder width): of their heads, standardised
    entities: Tensor  # (mentions,)
    words: Tensor  # (mentions,): the same number for the same head word


@torch.no_grad()
def choose_probes(network: TorchNetwork, documents: Sequence[TrainingDocument]) -> None:
    """Keep the heads that most often point at a right antecedent."""
    probes, encoder, words = network.probes, network.encoder, network.word_encoder
    assert probes
    size, best = probes.weight.shape[-1], list[tuple[int, int, Tensor, Tensor]]()
    trials = list(_trials(network, documents))
    for layer, weights, bias in _heads(encoder):
        source = min(enumerate(encoder.layers), key=lambda read: abs(read[1] - layer))[0]
        columns = slice(source * size, (source + 1) * size)
        bias = bias + weights[:, 0] @ words.mean[columns].cpu()
        weights = weights * words.deviation[columns].cpu()
        own = (trial._replace(vectors=trial.vectors[:, columns]) for trial in trials)
        best += zip(_hits(weights, bias, own), repeat(source), weights, bias)
        best = sorted(best, key=lambda head: -head[0])[: len(probes.weight)]
    for at, (_, source, weight, bias) in enumerate(sorted(best, key=lambda head: head[1])):
        # In half precision, as the file will have them.
        probes.sources[at], probes.weight[at], probes.bias[at] = source, weight.half(), bias.half()


def _trials(network: TorchNetwork, documents: Sequence[TrainingDocument]) -> Iterator[Trial]:
    network.module.eval()
    total = sum(len(each.gold.annotation.mentions) for each in documents)
    for each in documents[:: 1 + total // _TRIAL_MENTIONS]:
        document, annotation = each.gold
        found = sorted(
            (each.words.span(mention)[2], number)
            for number, entity in enumerate(annotation.entities)
            for mention in entity.mentions
        )
        if found:
            heads, entities = torch.tensor(found[:_TRIAL_LENGTH]).T
            spelt = [document.words[each.words.nodes[head]].lower() for head in heads.tolist()]
            words = torch.from_numpy(np.unique(spelt, return_inverse=True)[1])
            vectors = network.vectors(document, store=True).cpu()[heads].to(network.module.device)
            yield Trial(network.word_encoder.standardised(vectors).cpu(), entities, words)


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


def _hits(weights: Tensor, bias: Tensor, trials: Iterable[Trial]) -> list[int]:
    """An anaphor that repeats an antecedent's head does not count, since any head finds that."""
    hits = torch.zeros(len(weights), dtype=torch.long)
    for vectors, entities, words in trials:
        places = torch.arange(len(vectors))
        distances = places[:, None] - places
        near = (distances > 0) & (distances <= _REACH)
        right = near & (entities[:, None] == entities)
        hard = places[right.any(dim=1) & ~(right & (words[:, None] == words)).any(dim=1)]
        queries, keys = torch.einsum("hswi,ai->sahw", weights, vectors)
        logits = torch.einsum("aph,bph->pab", queries[hard] + bias, keys)
        hits += right[hard, logits.masked_fill(~near[hard], -inf).argmax(dim=2)].sum(dim=1)
    return hits.tolist()
