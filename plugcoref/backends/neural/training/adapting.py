"""A network that starts from a trained model's, with room for the new data's tags and schemes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ....protocols import TrainingData
from ....state import Arrays, State
from ....util.errors import PlugcorefError
from ..config import DetectorConfig, NetworkConfig
from ..network.tags import Tag, inventory
from ..network.tensors import load_arrays
from ..network.torch_network import TorchNetwork
from ..settings import NetworkSettings

_FIXED = "encoder_layers spacing syntax width pair_width product_width coarse_width probes".split()
_RARE = -4.0  # the bias that a tag, a zero or a type starts with if the model never met it


def check_unchanged(
    data: TrainingData, settings: NetworkSettings, old: State[NetworkConfig] | None
) -> None:
    """The settings that give the initial model's weights their shapes and their meaning."""
    if old and (initial := data.initial):
        fixed = {name: initial.settings[name] for name in _FIXED if name in initial.settings}
        if settings.tunes_encoder and (encoder := old.config.encoder).finetune:
            fixed |= {"finetune": encoder.finetune, "lora_rank": encoder.lora_rank}
        for name, value in fixed.items():
            if getattr(settings, name) != value:
                raise PlugcorefError(f"{name} is {value} in {initial.name}, and cannot be changed")


def widened(config: NetworkConfig, old: NetworkConfig, corpora: Sequence[str]) -> NetworkConfig:
    """The new data's configuration, with all that the old network knows."""
    detector, ranker = config.detector, config.ranker
    if detector and old.detector:
        detector = replace(
            detector,
            tags=list(inventory(Tag(*tag) for tag in [*old.detector.tags, *detector.tags])),
            zeros=list(dict.fromkeys([*old.detector.zeros, *detector.zeros])),
        )
    if ranker and old.ranker:
        types = dict.fromkeys([*old.ranker.entity_types, *ranker.entity_types])
        ranker = replace(ranker, entity_types=list(types))
    schemes = list(dict.fromkeys([*old.schemes, *corpora])) if old.schemes else config.schemes
    return replace(
        config,
        stretch=old.stretch,
        predicted_layers=old.predicted_layers,
        schemes=schemes,
        bonuses=old.bonuses if old.detector or not detector else config.bonuses,
        scheme_bonuses=old.scheme_bonuses,
        detector=detector,
        ranker=ranker,
    )


def take_weights(
    network: TorchNetwork, old: State[NetworkConfig], default_scheme: str | None
) -> None:
    """A module that the old network lacks, such as a detector, stays as it was made."""
    weights, arrays, schemes = network.module.state_dict(), dict(old.arrays), old.config.schemes
    usual = schemes.index(default_scheme) + 1 if default_scheme in schemes else 0
    rows = [*range(len(schemes) + 1), *[usual] * (len(network.config.schemes) - len(schemes))]
    arrays["reader.schemes"] = arrays["reader.schemes"][rows]
    if network.config.detector and old.config.detector:
        arrays |= _detector_arrays(arrays, old.config.detector, network.config.detector)
    if network.config.ranker and old.config.ranker and old.config.ranker.entity_types:
        types = (["", *each.entity_types] for each in (old.config.ranker, network.config.ranker))
        arrays |= _moved_layer(arrays, "types", *types)
    load_arrays({name: weight for name, weight in weights.items() if name in arrays}, arrays)


def _detector_arrays(arrays: Arrays, old: DetectorConfig, new: DetectorConfig) -> Arrays:
    tags = old.tags, new.tags
    moved = _moved_layer(arrays, "detector.crf.emit", *map(_parts, tags))
    moved |= _moved_layer(arrays, "detector.zero", ["", *old.zeros], ["", *new.zeros])
    transitions = _moved(arrays["detector.crf.transitions"], tags[0], tags[1], 0)
    return moved | {"detector.crf.transitions": _moved(transitions.T, tags[0], tags[1], 0).T}


def _moved_layer(
    arrays: Arrays, layer: str, old: Sequence[object], new: Sequence[object]
) -> dict[str, Any]:
    """A linear layer that has an output for each key."""
    return {
        f"{layer}.{part}": _moved(arrays[f"{layer}.{part}"], old, new, filling)
        for part, filling in (("weight", 0.0), ("bias", _RARE))
    }


def _parts(tags: Sequence[tuple[int, ...]]) -> list[object]:
    """What each row of `tag_parts` stands for."""
    limits = np.array(tags).max(axis=0)
    return [*tags, *((column, n) for column, top in enumerate(limits) for n in range(top + 1))]


def _moved(array: Any, old: Sequence[object], new: Sequence[object], filling: float) -> Any:
    """Each row where its key is now."""
    result = np.full((len(new), *array.shape[1:]), filling, np.float32)
    result[[new.index(key) for key in old]] = array
    return result
