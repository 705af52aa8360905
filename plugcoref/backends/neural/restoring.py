"""The network from a model file."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from torch import Tensor

from ...blame import mistake
from ...errors import PlugcorefError, damaged, warn
from ...pipeline.archive import Arrays
from ...pipeline.loading import Loading
from ...pipeline.resolver import GraphResolver
from ...pipeline.stored import Stored
from .finder import NeuralFinder
from .layers import choose_device, load_arrays
from .loop import seeded
from .network import Network
from .scorer import NeuralScorer
from .stored import stored_network


def restore_resolver(loading: Loading) -> GraphResolver:
    stored, approach = loading.stored, loading.approach
    is_plugins = "make_network" in stored.value("hooks", list[str])
    if approach.make_network and not is_plugins:
        warn("make_network has no effect, since the model was trained without it")
    network = _network(stored, loading.options, approach.make_network if is_plugins else None)
    if network.ranker is None:
        raise damaged("it has no ranker")
    scorer = NeuralScorer(network, approach, loading.features)
    if scorer.inputs.outcomes != network.config["outcomes"]:
        raise damaged("its templates do not fit its network")
    return loading.resolver(NeuralFinder(network) if network.detector else loading.finder(), scorer)


def restore_finder(stored: Stored, options: Mapping[str, Any]) -> NeuralFinder:
    network = _network(stored, options, ranker=False)
    if network.detector is None:
        raise PlugcorefError("this model has no learned mention detector")
    network.config.pop("candidate_probability", None)  # only its own ranker knows to doubt them
    is_borrowed = "finder_conventions" in stored.config
    return NeuralFinder(
        network, stored.part("finder_conventions", "").conventions() if is_borrowed else None
    )


def _network(
    stored: Stored,
    options: Mapping[str, Any],
    make_network: Callable[..., Any] | None = None,
    *,
    ranker: bool = True,
) -> Network:
    part = stored_network(stored, options, ranker=ranker)
    with seeded(0):  # the caller's random numbers stay as they were
        network = Network(part.config, make_network)
    weights = network.state_dict()
    if make_network:
        _check_plugins_weights(make_network, weights, part.arrays)
    load_arrays(weights, part.arrays)
    network.place(choose_device(options.get("device") and str(options["device"])))
    return network.eval()


def _check_plugins_weights(hook: object, weights: Mapping[str, Tensor], arrays: Arrays) -> None:
    made, kept = (
        {
            name: tuple(array.shape)
            for name, array in side.items()
            if name.startswith("ranker.plugin.")
        }
        for side in (weights, arrays)
    )
    if made != kept:
        raise mistake(hook, "makes another network than the one that the model was trained with")
