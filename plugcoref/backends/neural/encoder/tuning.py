"""Which of an encoder's weights are trained, whole or through adapters, and how fast."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor, nn

from ....util.errors import PlugcorefError
from .dropout import Dropout
from .torch_encoder import Encoder

_RATE, _ADAPTER_RATE = 0.03, 0.5  # of the network's learning rate; the first in the top layer
_DECAY = 0.85  # from each layer to the one below


def rate_share(layers_above: int, *, adapts: bool) -> float:
    return _ADAPTER_RATE if adapts else _RATE * _DECAY**layers_above


def trainable(
    encoder: Encoder, top_layers: int | None, rank: int | None, dropout: float
) -> dict[str, tuple[nn.Parameter, int]]:
    """Frees the top layers in use, or with None all. With a `rank`, they get adapters instead.

    Returns each weight that is now trained by its name, with the number of layers above it.
    """
    model, used = encoder.model, max(encoder.layers)
    blocks = list(encoder.blocks(model) or ())[:used]
    if top_layers and not blocks:
        raise PlugcorefError(f"cannot find the layers of {encoder.name!r}; use -finetune all")
    parts = blocks[-top_layers:] if top_layers else [model]
    for part in parts:
        if not rank:
            part.requires_grad_(True)
        for layer in list(part.modules()) if rank else ():
            if rank and isinstance(layer, nn.Linear):
                _adapt(layer, rank)
    for module in [module for part in parts for module in part.modules()]:
        for name, child in module.named_children():
            if isinstance(child, nn.Dropout):
                setattr(module, name, Dropout(dropout).eval())
    above = {w: used - at for at, block in enumerate(blocks, 1) for w in block.parameters()}
    weights = ((name, w) for name, w in model.named_parameters() if w.requires_grad)
    return {name: (weight, above.get(weight, len(blocks))) for name, weight in weights}


def _adapt(layer: nn.Linear, rank: int) -> None:
    """LoRA (Hu et al., 2021). Model files hold these names, so they are not left to a library."""
    down, up = nn.Linear(layer.in_features, rank, False), nn.Linear(rank, layer.out_features, False)
    nn.init.zeros_(up.weight)
    layer.adapter = nn.Sequential(down, up)

    def add(_: nn.Module, inputs: tuple[Tensor], output: Tensor) -> Any:
        narrow = down(*inputs).flatten(0, -2)
        return torch.addmm(output.flatten(0, -2), narrow, up.weight.T).view(output.shape)

    layer.register_forward_hook(add)
