"""The network without torch: an 8-bit encoder in ONNX Runtime, and the rest in NumPy."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ....corpus import Document
from ....state import Arrays
from ....util.errors import damaged
from ..config import NetworkConfig
from ..encoder.arrays import Array
from ..encoder.running_text import TextEncoder, Transformer
from .network import Network, WordVectors
from .numpy_ops import NumpyOps
from .ops import Positions, Tensor
from .spooled import SpooledRows


@dataclass(frozen=True)
class _ReducedVectors(WordVectors):
    """Made as the encoder goes along. All of a book's own vectors would take gigabytes."""

    projections: Array
    plains: Array
    probes: SpooledRows

    def projected(self, words: slice) -> Tensor:
        return self.projections[words]

    def plain(self, words: slice) -> Tensor:
        return self.plains[words]

    def probed(self, words: Positions) -> Tensor:
        return self.probes.read(words.tolist())

    def once_read(self) -> WordVectors:
        return replace(self, projections=self.projections[:0].copy())


class NumpyNetwork(Network):
    """It only predicts, with the stored `arrays`."""

    batches_documents = True

    def __init__(self, config: NetworkConfig, arrays: Arrays) -> None:
        super().__init__(config, NumpyOps(arrays))
        own = config.encoder
        self._encoder = TextEncoder(own.name, own.revision, own.windowing)

    @cached_property
    def _transformer(self) -> Transformer:
        return self._encoder.quantised(self.config.encoder.layers, self.tuned_weights())

    def encoded(
        self, networks: Sequence[NumpyNetwork], documents: Sequence[Document], *, store: bool
    ) -> list[list[WordVectors]]:
        results = [list(map(network._room_for, documents)) for network in networks]
        for blocks in self._encoder.batches(documents, self._transformer):
            vectors = self.ops.concat([block.vectors for block in blocks])
            if vectors.shape[1] != self.config.encoder.width:
                raise damaged("its weights do not fit its encoder")
            for network, own in zip(networks, results, strict=True):
                standardised = network.word_encoder.standardised(vectors)
                projections = network.word_encoder.projected(standardised)
                probed, start = network.probes(standardised) if network.probes else None, 0
                for number, words, _ in blocks:
                    rows = slice(start, start := start + words.stop - words.start)
                    own[number].projections[words] = projections[rows]
                    own[number].plains[words] = standardised[rows, network.plain_columns]
                    if probed is not None:
                        own[number].probes.write(words.start, probed[rows])
        return [list(own) for own in results]

    def _room_for(self, document: Document) -> _ReducedVectors:
        words = len(document) - len(document.empty_nodes)
        return _ReducedVectors(
            self.ops.empty(words, self.config.width),
            self.ops.empty(words, self.config.encoder.layer_width, half=True),
            SpooledRows(self.probed_shape),
        )
