"""Prediction without torch, for a model with a quantised encoder and the built-in network.

Each file mirrors the torch module of its name in NumPy, and the tests hold the two to one result.
"""

from __future__ import annotations

from ....errors import damaged
from ....extras import require
from ....pipeline.loading import Loading
from ....pipeline.stages import Resolver
from ..stored import stored_network

_TORCH_MODULES = ("joint_anaphoricity", "entity_vectors")


def restore_without_torch(loading: Loading) -> Resolver | None:
    """None if the model, or the device that the user names, needs torch."""
    on_cpu = loading.settings.device in (None, "cpu")
    part = stored_network(loading.stored, loading.options)
    config = part.config
    if not (config.get("quantised") and on_cpu) or loading.approach.make_network:
        return None
    from ..inputs import NetworkInputs

    inputs = NetworkInputs(loading.features)
    if inputs.numbers or inputs.of_arcs or any(map(config.get, _TORCH_MODULES)):
        return None
    if inputs.outcomes != config["outcomes"]:
        raise damaged("its templates do not fit its network")
    require(
        "text", "this model", "huggingface_hub", "onnx", "onnxruntime", "safetensors", "tokenizers"
    )
    from ..finder import NeuralFinder
    from .network import ArrayNetwork
    from .scorer import ArrayScorer

    network = ArrayNetwork(part)
    finder = NeuralFinder(network) if network.detector else loading.finder()
    return loading.resolver(finder, ArrayScorer(network, loading.approach, inputs))
