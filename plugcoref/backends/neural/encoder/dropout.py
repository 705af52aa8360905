"""Dropout, for an encoder that is tuned and for the network on top of it."""

import torch
from torch import Tensor, nn


class Dropout(nn.Module):
    """As torch's, which on a CPU spends longer on its random numbers than a layer on its sums."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.p, self.limit = rate, round(256 * rate)  # transformers reads the first

    def forward(self, x: Tensor) -> Tensor:
        if not (self.training and self.limit):
            return x
        if x.device.type != "cpu":
            return nn.functional.dropout(x, self.limit / 256)
        bits = torch.empty((x.numel() + 7) // 8, dtype=torch.int64).random_(-(2**63), None)
        kept = bits.view(torch.uint8)[: x.numel()].view(x.shape) >= self.limit
        return x * kept.to(x.dtype).mul_(256 / (256 - self.limit))
