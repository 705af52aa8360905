"""A linear-chain CRF over bracket tags, in which only well-nested sequences are possible."""

from __future__ import annotations

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from .layers import indices
from .tags import Tag, Tagging, tag_parts


class Crf(nn.Module):
    """`bounds` are where the sentences start, and last where the document ends."""

    def __init__(self, width: int, tags: Sequence[Tag]) -> None:
        super().__init__()
        self.tags = tags
        self.parts: Tensor
        self.register_buffer("parts", torch.tensor(tag_parts(tags)), persistent=False)
        self.emit = nn.Linear(width, len(self.parts))
        self.transitions = nn.Parameter(torch.zeros(len(tags), len(tags)))  # to a tag, from a tag

    def emissions(self, states: Tensor) -> Tensor:
        """From (words, width) to (words, tags)."""
        return (self.emit(states) @ self.parts).float()  # type: ignore[no-any-return]

    def tagging(self, emissions: Tensor, bounds: Sequence[int]) -> Tagging:
        scores, transitions = (t.detach().cpu().numpy() for t in (emissions, self.transitions))
        return Tagging(self.tags, scores, transitions, bounds)

    def loss(self, emissions: Tensor, gold: Tensor, bounds: Sequence[int]) -> Tensor:
        """The negative log-likelihood of the `gold` tags, (words,), as a scalar."""
        continues = torch.ones(len(gold), dtype=torch.bool, device=gold.device)
        continues[indices(bounds[:-1], gold)] = False
        path = emissions.gather(1, gold[:, None]).sum()
        path = path + (self.transitions[gold[1:], gold[:-1]] * continues[1:]).sum()
        return self.log_partition(emissions, bounds) - path

    def log_partition(self, emissions: Tensor, bounds: Sequence[int]) -> Tensor:
        """The kernel gives its value and its gradient, so autograd sees a plane that has both."""
        lattice = self.tagging(emissions, bounds).lattice()
        slopes = lattice.tag_probabilities(), lattice.transition_counts()
        for slope in slopes:
            slope[slope < 1e-12] = 0  # or denormal floats would slow the backward pass down
        plane = torch.stack(
            [
                (scores * torch.from_numpy(slope).float().to(scores.device)).sum()
                for scores, slope in zip((emissions, self.transitions), slopes, strict=True)
            ]
        ).sum()
        return plane - plane.detach() + lattice.log_partition
