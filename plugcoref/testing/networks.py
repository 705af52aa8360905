"""The suite for `make_network` and `loss`, on random vectors, so that it needs no encoder."""

from __future__ import annotations

from collections.abc import Sequence

import torch

from ..backends.neural.network.hooks import plugin_loss, plugin_network, plugin_scores
from ..backends.neural.settings import NetworkSettings
from ..search.approach import Approach, linking_labels
from ..search.examples import Example
from ..util.plugin_errors import mistake


def check_network(approach: Approach, examples: Sequence[Example]) -> list[str]:
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        checked = [_check_scorer(approach)] if approach.make_network else []
        return checked + ([_check_loss(approach, examples)] if approach.loss else [])


def _check_scorer(approach: Approach) -> str:
    assert approach.make_network
    width, labels = NetworkSettings.width, len(linking_labels(approach))
    network = plugin_network(approach.make_network, width)
    inputs = [torch.randn(7, width, requires_grad=True) for _ in range(3)]
    plugin_scores(network, inputs, labels).sum().backward()
    if not any(
        tensor.grad is not None and tensor.grad.any() for tensor in (*inputs, *network.parameters())
    ):
        raise mistake(network.forward, "gives no gradient, so nothing can be learnt")
    network.eval()
    if not torch.equal(*(plugin_scores(network, inputs, labels) for _ in range(2))):
        raise mistake(network.forward, "gives other scores for the same arcs in prediction")
    plugin_scores(network, [tensor[:1] for tensor in inputs], labels)
    return "the network gives each arc a score, with a gradient"


def _check_loss(approach: Approach, examples: Sequence[Example]) -> str:
    def total(sign: float) -> float:
        scores = (
            torch.tensor(sign * (2.0 * example.consistent - 1)).float() for example in examples
        )
        pairs = zip(examples, scores, strict=True)
        return sum(
            plugin_loss(approach, example, given.requires_grad_()).item()
            for example, given in pairs
        )

    if not total(3) < total(-3):
        raise mistake(
            approach.loss, "must be lower when the arcs that agree with gold score higher"
        )
    return "the loss is a scalar, and is lower for the right scores"
