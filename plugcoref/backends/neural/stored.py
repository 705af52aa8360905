"""A network's part of a model file."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...errors import PlugcorefError, damaged
from ...pipeline.stored import Stored
from ...settings import make_settings
from .settings import RANKER_SIZES, NetworkSettings

_GENTLE_RATE = 0.0005  # at the usual one, a few documents undo what the network knows


def stored_network(stored: Stored, options: Mapping[str, Any], *, ranker: bool = True) -> Stored:
    """Checked, and with the `options` that change how its encoder is run."""
    part = stored.part("network", "network")
    part.expect(encoder=str, syntax=bool, schemes=list[str], zeros=list[str], tags=list[list[int]])
    part.expect(finetune=int | str | None, mention_bonus=float, link_bonus=float)
    part.expect(encoder_layers=list[int], labels=int, outcomes=int)
    part.value("predicted_layers", dict[str, list[str]], {})
    sizes = ("width", *RANKER_SIZES) if ranker else ("width",)
    if min(part.value(name, int) for name in sizes) < 1 or {*map(len, part.config["tags"])} - {3}:
        raise damaged("its network has impossible sizes")
    config = dict(part.config) if ranker else {**part.config, "labels": 0}
    if reads_text := part.value("running_text", bool, False):
        part.expect(quantised=bool, stretch=int)
    spacing = "text" if reads_text else "words"
    settings = make_settings(NetworkSettings, {**options, "spacing": spacing})
    part.value("overlap", int, 0)
    part.value("probes", int, 0)
    part.value("input_dropout", float, 0)
    part.value("lora", int | None, None)
    part.value("zero_bonus", float, 0)
    part.value("candidate_probability", float, 0)
    if config["finetune"] and settings.quantize != "none":
        raise PlugcorefError("a fine-tuned encoder cannot be quantised")
    if reads_text and "quantize" in options:
        config["quantised"] = settings.quantize == "int8"
    elif reads_text and settings.device not in (None, "cpu"):  # 8 bits would keep it on the CPU
        config["quantised"] = False
    part.value("encoder_revision", str, None)
    if "encoder" in options and settings.encoder != config["encoder"]:
        config["encoder"] = settings.encoder
        config.pop("encoder_revision", None)
    return Stored(config, part.arrays)


def network_settings(stored: Stored) -> dict[str, Any]:
    """Those that would make a model's network again, and go on training it."""
    config = stored_network(stored, {}, ranker=False).config
    same = "encoder", "overlap", "width", "input_dropout", "weight_decay", *RANKER_SIZES
    settings = {name: config.get(name) for name in same}
    syntax = "use" if config["syntax"] else "ignore"
    settings |= {
        "encoder_layers": ",".join(map(str, config["encoder_layers"])),
        "spacing": "text" if config.get("running_text") else "words",
        "quantize": "int8" if config.get("quantised") else "none",
        "syntax": "predict" if "predicted_layers" in config else syntax,
        "coordinations": "all" if config.get("coordinations") else "detected",
        "learning_rate": _GENTLE_RATE,
        "finetune": config["finetune"] and str(config["finetune"]),
        "lora_rank": config.get("lora"),
    }
    if "pair_width" in config:  # and not a detector alone
        settings["candidate_probability"] = config.get("candidate_probability", 1)
        settings["probes"] = config.get("probes", 0)
    return {name: value for name, value in settings.items() if value is not None}
