"""Learned vectors of partial entities, for the approaches that build them (Xia et al., 2020)."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from ....search.entity_arcs import EntityVectors

_WIDTH = 64


class EntityModule(nn.Module):
    """The search kernel scores with its `vectors`, and `forward` does the same with a gradient."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.parts = nn.Linear(width, 4 * _WIDTH + 1)
        self.output = nn.Parameter(0.05 * torch.randn(_WIDTH))

    def _parts(self, nodes: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        queries, keys, salience = self.parts(nodes).float().split(2 * _WIDTH, dim=1)
        return queries, keys, salience[:, 0].clamp(-20, 20).exp()

    @torch.no_grad()
    def vectors(self, nodes: Tensor) -> EntityVectors:
        parts = (*self._parts(nodes), self.output.detach())
        return EntityVectors(*(part.contiguous().cpu().numpy() for part in parts))

    def forward(self, nodes: Tensor, anaphors: Tensor, members: Tensor) -> Tensor:
        """From (nodes, width), (arcs,) and (arcs, members), filled up with 0, to (arcs,)."""
        queries, keys, shares = self._parts(nodes)
        is_member = members > 0
        sizes, listed = is_member.sum(dim=1), members[is_member]
        weighted = torch.cat([keys * shares[:, None], shares[:, None]], dim=1)
        sums = nn.functional.embedding_bag(listed, weighted, sizes.cumsum(0) - sizes, mode="sum")
        e, f = (sums[:, :-1] / sums[:, -1:].clamp_min(1e-12)).split(_WIDTH, dim=1)
        a, b = queries.index_select(0, anaphors).split(_WIDTH, dim=1)
        scores: Tensor = ((a + e + b * f).relu() * self.output).sum(dim=1)
        return scores * (sizes > 0)
