"""A network that starts from a trained model's, with room for the new data's tags and schemes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch

from ...errors import PlugcorefError
from ...pipeline.archive import Arrays
from ...pipeline.start import Start
from ...pipeline.stored import Stored
from ...pipeline.training import Training
from .items import Items
from .layers import load_arrays
from .network import Network
from .stored import network_settings, stored_network
from .tags import Tag, inventory

_FIXED = ("encoder_layers", "spacing", "syntax", "width", "pair_width", "product_width")
_RARE = -4.0  # the bias that a tag or a zero starts with if the model never met it


def start_network(training: Training, settings: Any) -> Stored | None:
    """The network of the model that is gone on from, once the settings are known to fit it."""
    start = training.start
    if start is None or "network" not in start.stored.config:
        return None
    own = network_settings(start.stored)
    if "finetune" in own:
        own.setdefault("lora_rank", None)
    for name in (*_FIXED, "coarse_width", "probes", "finetune", "lora_rank"):
        if name in own and getattr(settings, name, own[name]) != own[name]:
            raise PlugcorefError(f"{name} is {own[name]} in {start.name}, and cannot be changed")
    return stored_network(start.stored, {"encoder": settings.encoder}, ranker=False)


def with_schemes(training: Training, corpora: Items) -> tuple[str | None, Items]:
    """The default scheme. One corpus goes on from one of the model's, and makes it the default."""
    known = training.start.stored.config.get("schemes", {}) if training.start else {}
    if not known or len(corpora) > 1:
        return training.settings.scheme, corpora
    [(name, corpus)] = corpora.items()
    if "scheme" in training.options or name not in known:
        name = training.settings.scheme or name
    return name, {name: corpus}


def widened(config: Mapping[str, Any], old: Mapping[str, Any], corpora: Items) -> dict[str, Any]:
    """The new data's configuration, with all that the old network knows."""
    kept = (
        "mention_bonus",
        "link_bonus",
        "zero_bonus",
        "encoder_layers",
        "stretch",
        "predicted_layers",
    )
    config = {**config, **{name: old[name] for name in kept if name in old}}
    if config["tags"]:
        config["tags"] = inventory(Tag(*tag) for tag in [*old["tags"], *config["tags"]])
        config["zeros"] = list(dict.fromkeys([*old["zeros"], *config["zeros"]]))
    if old["schemes"]:
        config["schemes"] = list(dict.fromkeys([*old["schemes"], *corpora]))
    return config


@torch.no_grad()
def take_weights(network: Network, old: Stored, start: Start) -> None:
    """A module that the old network lacks, such as a detector, stays as it was made."""
    weights, arrays = network.state_dict(), dict(old.arrays)
    schemes, default = old.config["schemes"], start.stored.config.get("scheme")
    usual = schemes.index(default) + 1 if default in schemes else 0
    added = len(network.config["schemes"]) - len(schemes)
    arrays["reader.schemes"] = arrays["reader.schemes"][
        [*range(len(schemes) + 1), *[usual] * added]
    ]
    if network.detector and old.config["tags"]:
        arrays |= _detector_arrays(arrays, old.config, network.config)
    load_arrays({name: weight for name, weight in weights.items() if name in arrays}, arrays)


def _detector_arrays(arrays: Arrays, old: Mapping[str, Any], new: Mapping[str, Any]) -> Arrays:
    tags = [[tuple(tag) for tag in config["tags"]] for config in (old, new)]
    rows = {
        "crf.emit": list(map(_parts, tags)),
        "zero": [["", *config["zeros"]] for config in (old, new)],
    }
    moved = {
        f"detector.{layer}.{part}": _moved(
            arrays[f"detector.{layer}.{part}"], before, after, filling
        )
        for layer, (before, after) in rows.items()
        for part, filling in (("weight", 0.0), ("bias", _RARE))
    }
    transitions = _moved(arrays["detector.crf.transitions"], tags[0], tags[1], 0)
    return moved | {"detector.crf.transitions": _moved(transitions.T, tags[0], tags[1], 0).T}


def _parts(tags: Sequence[tuple[int, ...]]) -> list[object]:
    """What each row of `tag_parts` stands for."""
    limits = np.array(tags).max(axis=0)
    return [*tags, *((column, n) for column, top in enumerate(limits) for n in range(top + 1))]


def _moved(array: Any, old: Sequence[object], new: Sequence[object], filling: float) -> Any:
    """Each row where its key is now."""
    result = np.full((len(new), *array.shape[1:]), filling, np.float32)
    result[[new.index(key) for key in old]] = array
    return result
