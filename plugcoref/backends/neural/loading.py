"""A network from its state, on NumPy where that will do, and otherwise on torch."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ...protocols import Trained
from ...search.approach import Approach
from ...state import State
from ...util.errors import damaged, warn
from ...util.extras import require
from .config import FinderConfig, NetworkConfig
from .finder import NeuralFinder
from .gpu import default_gpu
from .network.network import Network
from .scorer import BatchingScorer, NeuralScorer
from .settings import NetworkSettings


def load_resolver(
    state: State[NetworkConfig], approach: Approach, settings: NetworkSettings
) -> Trained:
    if (ranker := state.config.ranker) is None:
        raise damaged("it has no ranker")
    if approach.make_network and not ranker.is_plugins:
        warn("make_network has no effect, since the model was trained without it")
    network = load_network(state, settings, approach.make_network)
    scorer = BatchingScorer if network.batches_documents else NeuralScorer
    return Trained(scorer(network, approach), NeuralFinder(network) if network.detector else None)


def load_finder(state: State[FinderConfig], settings: NetworkSettings) -> NeuralFinder:
    config = state.config
    if config.network.detector is None:
        raise damaged("it has no detector")
    return NeuralFinder(
        load_network(State(config.network, state.arrays), settings), config.attributes
    )


def load_network(
    state: State[NetworkConfig],
    settings: NetworkSettings,
    make_network: Callable[..., Any] | None = None,
) -> Network:
    if settings.device is None and settings.quantize == "int8" and (gpu := default_gpu()):
        settings = replace(settings, device=gpu)
    config = for_this_run(state.config, settings)
    ranker = config.ranker
    needs_torch = ranker and (
        ranker.is_plugins or ranker.joint_anaphoricity or ranker.entity_vectors
    )
    if config.encoder.quantize == "int8" and not needs_torch:
        require(
            "text",
            "this model",
            "huggingface_hub",
            "onnx",
            "onnxruntime",
            "safetensors",
            "tokenizers",
        )
        from .network.numpy_network import NumpyNetwork

        return NumpyNetwork(config, state.arrays)
    require("neural", "this model")
    from .network.torch_network import TorchNetwork

    return TorchNetwork.loaded(State(config, state.arrays), settings.device, make_network)


def for_this_run(config: NetworkConfig, settings: NetworkSettings) -> NetworkConfig:
    """With the settings that change how its encoder is run."""
    is_on_cpu = settings.device in (None, "cpu")  # 8 bits would keep it there
    encoder = replace(config.encoder, quantize=settings.quantize if is_on_cpu else "none")
    encoder = replace(encoder, window=settings.window, overlap=settings.overlap)
    if settings.encoder != encoder.name:
        encoder = replace(encoder, name=settings.encoder, revision=None)
    return replace(config, encoder=encoder)
