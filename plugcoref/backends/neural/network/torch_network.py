"""The network on torch, with the modules that only torch runs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch import Tensor

from ....corpus import Document
from ....state import State
from ....util.errors import damaged
from ....util.plugin_errors import mistake
from ..config import NetworkConfig
from ..encoder.torch_encoder import Encoder, surface_words
from ..encoder.tuning import trainable
from .anaphoricity import AnaphoricityModule
from .entities import EntityModule
from .hooks import PluginRanker
from .network import Network, WordVectors
from .ops import Positions
from .ranker import PairRanker
from .tensors import choose_device, load_arrays, seeded
from .torch_ops import TorchOps


@dataclass(frozen=True)
class _WholeVectors(WordVectors):
    """Each part is made when it is asked for, so the probes see only the heads of mentions."""

    network: Network
    vectors: Tensor  # (words, encoder width)

    def _standardised(self, vectors: Tensor, columns: slice = slice(None)) -> Any:
        encoder = self.network.word_encoder
        return encoder.standardised(vectors.to(encoder.mean.device), columns)

    def projected(self, words: slice) -> Any:
        return self.network.word_encoder.projected(self._standardised(self.vectors[words]))

    def plain(self, words: slice) -> Any:
        return self._standardised(self.vectors[words].detach(), self.network.plain_columns)

    def probed(self, words: Positions) -> Any:
        assert self.network.probes
        return self.network.probes(
            self._standardised(self.network.ops.take(self.vectors.detach(), words))
        )


class TorchNetwork(Network):
    """It trains, runs on a GPU, and can tune its encoder."""

    def __init__(
        self, config: NetworkConfig, make_network: Callable[..., Any] | None = None
    ) -> None:
        own, ranker = config.encoder, config.ranker
        self.encoder = Encoder(own.name, own.layers, own.revision, own.windowing)
        if self.encoder.width != own.width:
            raise damaged("its weights do not fit its encoder")
        self.module = module = TorchOps()
        is_plugins = ranker and ranker.is_plugins
        super().__init__(
            config, module, partial(PluginRanker, make_network) if is_plugins else PairRanker
        )
        if ranker and ranker.joint_anaphoricity:
            self.anaphoricity = module.add(
                "anaphoricity", AnaphoricityModule(2 * config.width, ranker.labels)
            )
        self.entities = None
        if ranker and ranker.entity_vectors:
            self.entities = module.add("entities", EntityModule(config.width))
            self.entity_vectors = self.entities.vectors
        self.batches_documents = own.spacing == "text"
        self.layers_above: dict[Tensor, int] = {}  # each of the encoder's tuned weights
        if own.finetune:
            depth = None if own.finetune == "all" else int(own.finetune)
            tuned = trainable(self.encoder, depth, own.lora_rank, config.encoder_dropout)
            for name, (weight, above) in tuned.items():
                self.layers_above[module.add(f"tuned.{name.replace('.', '/')}", weight)] = above

    @classmethod
    def loaded(
        cls,
        state: State[NetworkConfig],
        device: str | None,
        make_network: Callable[..., Any] | None = None,
    ) -> TorchNetwork:
        with seeded(0):  # the caller's random numbers stay as they were
            network = cls(state.config, make_network)
        weights = network.module.state_dict()
        made, kept = (
            {
                name: tuple(array.shape)
                for name, array in side.items()
                if name.startswith("ranker.plugin.")
            }
            for side in (weights, state.arrays)
        )
        if made != kept:
            raise mistake(
                make_network, "makes another network than the one that the model was trained with"
            )
        load_arrays(weights, state.arrays)
        network.place(choose_device(device))
        network.module.eval()
        network.freeze_encoder()
        return network

    def place(self, device: torch.device) -> None:
        self.encoder.device = device
        if self.config.encoder.finetune:
            self.encoder.model.to(device)
        self.module.to(device)

    def freeze_encoder(self) -> None:
        """Once it is tuned. Adapters go to half precision, so that the file is smaller."""
        for weight in self.layers_above:
            weight.requires_grad_(False)
            if self.config.encoder.lora_rank:
                weight.data = weight.data.half().float()
        if self.layers_above:
            self.encoder.freeze(self.tuned_weights())
        self.layers_above = {}

    def vectors(self, document: Document, *, store: bool) -> Tensor:
        """The encoder's: (words, encoder width)."""
        encoder, config = self.encoder, self.config.encoder
        if self.layers_above:
            encoder.set_dropout(self.ops.training)
            dtype = torch.float32 if self.ops.training else torch.float16
            if config.spacing == "text":
                return encoder.encode_text(document, dtype)
            return encoder.encode(surface_words(document), dtype)
        if config.spacing == "text":
            quantised = config.quantize == "int8"
            return torch.from_numpy(encoder.of_text(document, quantised=quantised, store=store))
        return torch.from_numpy(encoder.frozen(surface_words(document), store=store))

    def encoded(
        self, networks: Sequence[Network], documents: Sequence[Document], *, store: bool
    ) -> list[list[WordVectors]]:
        if self.batches_documents and documents[1:] and not (store or self.layers_above):
            quantised = self.config.encoder.quantize == "int8"
            arrays = self.encoder.of_texts(documents, quantised=quantised)
            vectors = list(map(torch.from_numpy, arrays))
        else:
            vectors = [self.vectors(document, store=store) for document in documents]
        return [[_WholeVectors(network, own) for own in vectors] for network in networks]
