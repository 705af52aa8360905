"""Calls a plugin's `make_network` and `loss`, and checks what they return."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any
from weakref import WeakSet

import numpy as np
import torch
from torch import Tensor, nn

from ....search.approach import Approach
from ....search.examples import Example
from ....util.errors import quote
from ....util.plugin_errors import mistake, plugin_errors
from ..config import NetworkConfig
from .ranker import PairInputs, Ranker
from .torch_ops import TorchOps

_in_use = WeakSet[nn.Module]()


def plugin_network(make_network: Callable[..., Any], width: int) -> nn.Module:
    with plugin_errors(make_network):
        network = make_network(width)
        if not isinstance(network, nn.Module):
            raise mistake(make_network, f"must return a torch Module, not {quote(network)}")
        if network in _in_use:  # two models must not share their weights
            return deepcopy(network)
    _in_use.add(network)
    return network


def plugin_scores(network: nn.Module, inputs: Sequence[Tensor], labels: int) -> Tensor:
    """From three tensors of (arcs, width) to (arcs, labels). One score an arc is every label's."""
    arcs = len(inputs[0])
    with plugin_errors(network.forward):
        scores = network(*inputs)
    shapes = (arcs,), (arcs, 1), (arcs, labels)
    if not isinstance(scores, Tensor) or tuple(scores.shape) not in shapes:
        found = tuple(scores.shape) if isinstance(scores, Tensor) else quote(scores)
        wanted = f"({arcs},)" + f" or ({arcs}, {labels})" * (labels > 1)
        raise mistake(network.forward, f"must return a tensor of shape {wanted}, not {found}")
    if scores.isnan().any():
        raise mistake(network.forward, "returned NaN")
    if torch.is_grad_enabled() and network.training and not scores.requires_grad:
        raise mistake(network.forward, "returned scores with no gradient, so nothing can be learnt")
    return scores.reshape(arcs, -1).expand(arcs, labels).float()


def plugin_loss(approach: Approach, example: Example, scores: Tensor) -> Tensor:
    """`scores` are (arcs, labels). The plugin gets copies, of (arcs,) if it has no labels."""
    loss, arcs = approach.loss, example.arcs
    assert loss
    if not len(arcs):
        return scores.sum()
    given = scores.clone(), torch.tensor(example.consistent, device=scores.device)
    copied, consistent = (tensor if approach.labels else tensor[:, 0] for tensor in given)
    with plugin_errors(loss):
        value = loss(copied, arcs.where(np.ones(len(arcs), bool)), consistent)
    if not isinstance(value, Tensor) or value.numel() != 1:
        found = f"one of shape {tuple(value.shape)}" if isinstance(value, Tensor) else quote(value)
        raise mistake(loss, f"must return a scalar tensor, not {found}")
    if not value.isfinite():
        raise mistake(loss, f"returned {value.item()} for {arcs.graph.document.id!r}")
    if not value.requires_grad and value.item():
        raise mistake(loss, "returned a value with no gradient, so nothing can be learnt")
    return value.reshape(()).float()


class PluginRanker(Ranker):
    """Gives a plugin's network three vectors an arc. The dummy's own are learnt, and zeros."""

    def __init__(self, make_network: Any, ops: TorchOps, network: NetworkConfig) -> None:
        super().__init__(ops, network, network.width)
        self._dummy = ops.weight("ranker.dummy", network.width, deviation=1)
        self._plugin = ops.add("ranker.plugin", plugin_network(make_network, network.width))

    def scorer(self, nodes: Tensor) -> Callable[[PairInputs], Tensor]:
        ops, nodes = self._ops, torch.cat([self._dummy[None].to(nodes), nodes[1:]])

        def scores(pairs: PairInputs) -> Tensor:
            vectors = ops.where(
                pairs.antecedents[:, None] > 0, self.arc_vectors(pairs).to(nodes), 0
            )
            inputs = ops.take(nodes, pairs.anaphors), ops.take(nodes, pairs.antecedents), vectors
            return plugin_scores(self._plugin, inputs, self._config.labels)

        return scores
