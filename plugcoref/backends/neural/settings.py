"""The settings of the network as a mention detector, and as a backend."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from ...settings import DeviceSettings, GraphSettings
from ...util.errors import PlugcorefError
from ...util.settings import setting

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


@dataclass(frozen=True, kw_only=True)
class NetworkSettings(DeviceSettings):
    """Of the encoder and the mention detector."""

    encoder: str = setting(
        DEFAULT_ENCODER, "a Hugging Face model or folder", metavar="NAME", at_load=True
    )
    encoder_layers: str | None = setting(
        None, "those whose states are read (default: three, spread out)", metavar="N,N,..."
    )
    spacing: Literal["words", "text"] | None = setting(
        None, "the encoder reads each word by itself, or running text (default: if it sees spaces)"
    )
    window: int = setting(
        512, "subwords of running text that are read at once", least=32, most=512, at_load=True
    )
    overlap: int = setting(96, "those that two windows share", most=448, at_load=True)
    quantize: Literal["none", "int8"] = setting(
        "none", "run the encoder with 8-bit numbers, on the CPU", at_load=True
    )
    finetune: str | None = setting(
        None,
        "also train the encoder's top N layers, or all of it; 0 leaves that of -init as it is",
        metavar="N|all",
    )
    lora_rank: int | None = setting(
        None, "with finetune, train adapters of this rank and not the weights", least=1
    )
    syntax: Literal["use", "ignore", "predict"] = setting(
        "use", "whether the network reads the input's syntax, or none, or learns to predict it"
    )
    coordinations: Literal["detected", "all"] = setting(
        "detected", "all adds those of the trees to the mentions, and keeps any that is linked"
    )
    width: int = setting(320, "of the vectors of words and mentions; even", least=2)
    learning_rate: float = setting(0.0015, "for the network; with -init, 0.0005")
    input_dropout: float = setting(
        0.5, "of the encoder's vectors; later layers have two thirds of it", most=0.9
    )
    weight_decay: float = setting(1.0, "AdamW's, for the network and not its encoder", most=10)
    patience: int = setting(5, "stop after N epochs with no gain on -dev", least=1)

    @property
    def tunes_encoder(self) -> bool:
        return self.finetune not in (None, "0")

    def __post_init__(self) -> None:
        depth = self.finetune
        if depth not in (None, "all") and not re.fullmatch(r"0|[1-9]\d*", depth or ""):
            raise PlugcorefError(f"finetune is {depth!r}, and must be all or a number of layers")
        if not re.fullmatch(r"[1-9]\d*(,[1-9]\d*)*", self.encoder_layers or "1"):
            raise PlugcorefError(f"encoder_layers is {self.encoder_layers!r}, and not like 4,8,11")
        if self.spacing == "words" and self.quantize != "none":
            raise PlugcorefError("quantize goes with a model whose spacing is text")
        if self.lora_rank and not depth:
            raise PlugcorefError("lora_rank goes with finetune, which says in how many layers")
        if self.coordinations == "all" and self.syntax == "ignore":
            raise PlugcorefError("coordinations are found in trees, so syntax cannot be ignore")
        if self.width % 2:
            raise PlugcorefError(f"width is {self.width}, and must be even")


@dataclass(frozen=True, kw_only=True)
class NeuralSettings(NetworkSettings, GraphSettings):
    """Of the whole backend."""

    mentions: str = setting(
        "learned", "where mentions come from", metavar="syntax|gold|learned|MODEL|FILE.py"
    )
    n_iter: int | None = setting(None, "epochs (default: about 2,400 steps)", least=1)
    loss: Literal["marginal", "hinge"] | None = setting(
        None, "(default: the approach's own, or marginal with a built-in decoder)"
    )
    cost_scaling: float | None = setting(
        None, "the factor on costs in training (default: 0.25, or 1 for the hinge)"
    )
    candidate_probability: float | None = setting(
        None,
        "the ranker is also offered spans this probable (default: 0.1; across documents, 1)",
        least=0.01,
        most=1,
    )
    probes: int = setting(24, "attention heads of the encoder that compare mentions; 0 for none")
    pair_width: int = setting(160, "of an arc's hidden layer", least=1)
    product_width: int = setting(256, "of the product of an arc's two mentions", least=1)
    coarse_width: int = setting(96, "of the coarse pass that picks candidates", least=1)
    coarse_reach: int = setting(400, "earlier mentions that the coarse pass looks at", least=1)
    coarse_kept: int = setting(12, "those of them that it keeps", least=1)


RANKER_SIZES = ("pair_width", "product_width", "coarse_width", "coarse_reach", "coarse_kept")


_GENTLE_RATE = 0.0005  # at the usual one, a few documents undo what the network knows
_OF_ONE_TRAINING = ("patience", "n_iter", "loss", "cost_scaling", "singletons", "random_seed")


def inherited_settings(recorded: Mapping[str, Any]) -> Mapping[str, Any]:
    """Those that would make a model's network again, and go on training it."""
    kept = {name: value for name, value in recorded.items() if name not in _OF_ONE_TRAINING}
    return kept | {"learning_rate": _GENTLE_RATE}
