"""What a model file says of a network."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated, Literal

import msgspec

from ...modelfile.config import AttributeConfig
from .encoder.windows import Windowing

_Size = Annotated[int, msgspec.Meta(ge=1)]
_Count = Annotated[int, msgspec.Meta(ge=0)]


@dataclass(frozen=True, kw_only=True)
class EncoderConfig:
    """The pretrained encoder. Its fields are the settings of those names."""

    name: str
    revision: str | None  # on the Hub; a folder has none
    layers: Annotated[list[_Size], msgspec.Meta(min_length=1)]
    layer_width: _Size
    spacing: Literal["words", "text"]
    english_spaces: bool  # no setting: whether words of any script are spaced as English ones are
    window: _Size
    overlap: _Count
    quantize: Literal["none", "int8"]
    finetune: str | None
    lora_rank: _Size | None

    @property
    def windowing(self) -> Windowing:
        return Windowing(self.window, self.overlap, self.english_spaces)

    @property
    def width(self) -> int:
        """Of a word's vector, which joins those of all the layers that are read."""
        return self.layer_width * len(self.layers)


@dataclass(frozen=True, kw_only=True)
class DetectorConfig:
    """The mention detector."""

    tags: list[tuple[_Count, _Count, _Count]]
    zeros: list[str]  # the relations that a word's zeros may have
    candidate_probability: float | None  # with None, the ranker gets the best tagging alone
    coordinations: bool


@dataclass(frozen=True, kw_only=True)
class RankerConfig:
    """The arc scorer. Its sizes are the settings of those names."""

    labels: _Size
    outcomes: _Count  # of all the comparisons in its templates
    reads_listed_features: bool
    is_plugins: bool  # whether `make_network` scores the arcs
    joint_anaphoricity: bool
    entity_vectors: bool
    entity_types: list[str]  # that it tells apart; none if its corpora had none
    probes: _Count
    probe_width: _Count
    pair_width: _Size
    product_width: _Size
    coarse_width: _Size
    coarse_reach: _Size
    coarse_kept: _Size


@dataclass(frozen=True)
class Bonuses:
    """What is added to the score of each mention, zero and link, to trade precision for recall."""

    mention: float = 0.0
    zero: float = 0.0
    link: float = 0.0


@dataclass(frozen=True, kw_only=True)
class NetworkConfig:
    """An encoder, the word states on top of it, and the modules that read those."""

    encoder: EncoderConfig
    width: _Size
    stretch: _Size | None  # words that the BiLSTM reads in a run; None is all
    input_dropout: float
    syntax: Literal["use", "ignore", "predict"]
    predicted_layers: dict[str, list[str]]  # with the values of each
    schemes: list[str]
    bonuses: Bonuses
    scheme_bonuses: dict[str, Bonuses]  # of the schemes that have their own
    detector: DetectorConfig | None
    ranker: RankerConfig | None

    def bonuses_of(self, scheme: str | None) -> Bonuses:
        return self.scheme_bonuses.get(scheme or "", self.bonuses)

    @property
    def later_dropout(self) -> float:
        return 2 / 3 * self.input_dropout

    @property
    def encoder_dropout(self) -> float:
        """In its layers that are tuned."""
        return self.input_dropout / 5


@dataclass(frozen=True)
class FinderConfig:
    """A network as the finder of another backend. One from another model keeps its `attributes`."""

    network: NetworkConfig
    attributes: AttributeConfig | None
