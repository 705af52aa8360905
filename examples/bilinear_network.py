"""Mention ranking with a network and a loss of its own.

plugcoref-train -backend neural -approach bilinear_network.py
"""

import torch
from torch import Tensor, nn

from plugcoref import Arcs, MentionGraph, decoders

extract_substructures = MentionGraph.candidate_arcs
decode = decoders.best_arc


class Bilinear(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.form = nn.Linear(width, width)
        self.pair = nn.Sequential(nn.ReLU(), nn.Linear(width, 1))

    def forward(self, anaphors: Tensor, antecedents: Tensor, pairs: Tensor) -> Tensor:
        """From three tensors of (arcs, width) to (arcs,)."""
        product: Tensor = self.form(anaphors) * antecedents
        return product.mean(dim=1) + torch.squeeze(self.pair(pairs + product), dim=1)


def make_network(width: int) -> nn.Module:
    return Bilinear(width)


def loss(scores: Tensor, arcs: Arcs, consistent: Tensor) -> Tensor:
    """Each anaphor's negative log-probability of its correct antecedents."""
    sizes = (arcs.offsets[1:] - arcs.offsets[:-1]).tolist()
    every, correct = (
        nn.utils.rnn.pad_sequence(list(side.split(sizes)), padding_value=-1e4).logsumexp(dim=0)
        for side in (scores, scores.masked_fill(~consistent, -1e4))
    )
    return (every - correct).sum()
