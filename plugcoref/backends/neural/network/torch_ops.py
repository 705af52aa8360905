"""`Ops` on torch, which train too."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any, TypeVar

import numpy as np
import numpy.typing as npt
import torch
from torch import Tensor, nn

from ....state import Arrays
from ..encoder.arrays import Array
from ..encoder.dropout import Dropout
from .ops import Layer, Positions
from .tensors import indices, span_means, to_arrays

_Part = TypeVar("_Part", bound=nn.Module | nn.Parameter)

# Half precision does for our weights, but not for the encoder's changes or a plugin's.
_EXACT = ("tuned.", "ranker.plugin.", "reader.mean", "reader.deviation")


class TorchOps(nn.Module):
    """The module that holds all of a network's weights."""

    def __init__(self) -> None:
        super().__init__()
        self.dropouts = nn.ModuleList()

    def add(self, name: str, part: _Part) -> _Part:
        """Under a dotted name."""
        *path, last = name.split(".")
        owner: nn.Module = self
        for step in path:
            if not hasattr(owner, step):
                owner.add_module(step, nn.Module())
            owner = getattr(owner, step)
        setattr(owner, last, part)
        return part

    def weight(
        self,
        name: str,
        *shape: int,
        start: npt.ArrayLike = 0,
        deviation: float = 0,
        is_learnt: bool = True,
    ) -> Tensor:
        values = deviation * torch.randn(shape) if deviation else torch.zeros(shape)
        return self.add(name, nn.Parameter(values + torch.tensor(start).float(), is_learnt))

    def linear(self, name: str, inputs: int, outputs: int, deviation: float | None = None) -> Layer:
        layer = self.add(name, nn.Linear(inputs, outputs))
        if deviation:
            nn.init.normal_(layer.weight, std=deviation)
        return layer

    def product(self, weight: Tensor) -> Layer:
        return lambda values: values @ weight.T

    def layer_norm(self, name: str, width: int) -> Layer:
        return self.add(name, nn.LayerNorm(width))

    def embedding_bag(self, name: str, rows: int, width: int, deviation: float) -> Layer:
        table = self.weight(f"{name}.weight", rows, width, deviation=deviation)

        def sums(chosen: Positions, weights: Array | None = None) -> Tensor:
            factors = None if weights is None else self.array(weights)
            return nn.functional.embedding_bag(
                indices(chosen, table), table, mode="sum", per_sample_weights=factors
            )

        return sums

    def bilstm(self, name: str, width: int) -> Layer:
        lstm = self.add(name, nn.LSTM(width, width // 2, bidirectional=True, batch_first=True))

        def context(words: Tensor, runs: Positions) -> Any:
            with torch.autocast(words.device.type, enabled=False):
                return lstm(self.take(words.float(), runs))[0].flatten(0, 1)

        return context

    def dropout(self, rate: float) -> Layer:
        return self.dropouts.append(Dropout(rate))[-1]

    def inference(self) -> AbstractContextManager[Any]:
        return torch.no_grad()

    def arrays(self) -> Arrays:
        weights = self.state_dict()
        for name, weight in weights.items():
            if not name.startswith(_EXACT) or torch.equal(weight.half().float(), weight):
                weights[name] = weight.half()
        return to_arrays(weights)

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def array(self, values: npt.ArrayLike) -> Tensor:
        return torch.tensor(values, dtype=torch.float32, device=self.device)

    def numpy(self, values: Tensor) -> Array:
        return values.detach().float().cpu().numpy()

    def empty(self, *shape: int, half: bool = False) -> Tensor:
        return torch.empty(
            shape, dtype=torch.float16 if half else torch.float32, device=self.device
        )

    def single(self, values: Tensor) -> Tensor:
        return values.float()

    def concat(self, parts: Sequence[Tensor], axis: int = 0) -> Tensor:
        return torch.cat(list(parts), axis) if parts[1:] else parts[0]

    def take(self, values: Tensor, positions: Positions, axis: int = 0) -> Tensor:
        """Its gradient is far quicker than that of plain indexing."""
        taken = values.index_select(axis, indices(positions.ravel(), values))
        return taken.reshape(*values.shape[:axis], *positions.shape, *values.shape[axis + 1 :])

    def take_along(self, values: Tensor, positions: Positions) -> Tensor:
        return values.gather(-1, indices(positions, values).expand(*values.shape[:-1], -1))

    def where(self, mask: npt.NDArray[np.bool_], chosen: Any, others: Any) -> Tensor:
        return torch.where(torch.tensor(mask, device=self.device), chosen, others)

    def relu(self, values: Tensor) -> Tensor:
        return values.relu()

    def unit(self, values: Tensor) -> Tensor:
        return nn.functional.normalize(values, dim=-1)

    def logsumexp(self, values: Tensor) -> Tensor:
        return values.logsumexp(dim=-1)

    span_means = staticmethod(span_means)
