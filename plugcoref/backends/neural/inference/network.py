"""The encoder and the modules on top of it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import numpy.typing as npt
from scipy.sparse import csr_matrix

from ....corpus import Document, Mention
from ....errors import damaged
from ....pipeline.archive import Arrays, prefixed
from ....pipeline.stages import Request
from ....pipeline.stored import Stored
from ....syntax import Syntax
from ..arrays import Array
from ..candidates import Doubts, doubts_of
from ..parses import parsed
from ..tags import Tag, span_words
from ..text_encoder import OVERLAP, TextEncoder, Transformer
from ..words import Words, bare_words, scheme_number
from .detector import Detector
from .parser import Parser
from .probes import Probes
from .reader import Reader
from .spooled import SpooledRows
from .weights import Weights

Halves = npt.NDArray[np.float16]

_MENTIONS_AT_ONCE = 2048


class Projected(NamedTuple):
    """What is kept of a document's vectors. All of a book's would take gigabytes."""

    words: Array  # (words, width)
    plain: Halves  # (words, a layer's width)
    probed: SpooledRows  # (words, probes, 2, a probe's width)


class Reading(NamedTuple):
    plain: Halves
    probed: SpooledRows
    states: Array
    syntax: Syntax
    doubts: Doubts | None = None


class SpanVectors(NamedTuple):
    learned: Array  # (mentions, width)
    plain: Halves  # (mentions, 2, a layer's width)
    probed: Halves  # (mentions, probes, 2, a probe's width)


class ArrayNetwork:
    def __init__(self, stored: Stored) -> None:
        self.config, self._arrays = config, arrays = dict(stored.config), stored.arrays
        self._encoder = TextEncoder(
            config["encoder"], config.get("encoder_revision"), config.get("overlap", OVERLAP)
        )
        self._reader, self.ranker = Reader(arrays, config["stretch"]), Weights(arrays, "ranker")
        self._probes = Probes(arrays, config.get("probes", 0))
        tags, layers = [Tag(*tag) for tag in config["tags"]], config.get("predicted_layers")
        self.detector = Detector(arrays, tags) if tags else None
        self.parser = Parser(arrays, layers) if layers else None

    @cached_property
    def transformer(self) -> Transformer:
        return self._encoder.quantised(self.config["encoder_layers"])

    def train(self, mode: bool) -> None:
        """As a torch module has it. This network never trains."""

    def arrays(self) -> Arrays:
        return prefixed("network", self._arrays)

    def words(self, syntax: Syntax) -> Words:
        return Words(syntax) if self.config["syntax"] else bare_words(syntax)

    def project(self, documents: Sequence[Document]) -> list[Projected]:
        return self._projected([self], documents)[0]

    def encoded_for(
        self, networks: Sequence[ArrayNetwork], document: Document, request: Request
    ) -> list[Projected]:
        """What each of some networks that share this one's encoder takes as `read_ahead`."""
        return [own for [own] in self._projected(networks, [document])]

    def _projected(
        self, networks: Sequence[ArrayNetwork], documents: Sequence[Document]
    ) -> list[list[Projected]]:
        layers = len(self.config["encoder_layers"])
        size = self._reader.encoder_width // layers
        plain = slice(size, 2 * size) if layers > 1 else slice(None)
        counts = [len(document) - len(document.empty_nodes) for document in documents]
        results = [[network._room(count, size) for count in counts] for network in networks]
        for number, words, vectors in self._encoder.blocks(documents, self.transformer):
            for network, own in zip(networks, results, strict=True):
                if vectors.shape[1] != network._reader.encoder_width:
                    raise damaged("its weights do not fit its encoder")
                standardised = network._reader.standardised(vectors)
                own[number].words[words] = network._reader.project(standardised)
                own[number].plain[words] = standardised[:, plain]
                own[number].probed.write(words.start, network._probes(standardised))
        return results

    def _room(self, words: int, layer_width: int) -> Projected:
        return Projected(
            np.empty((words, self._reader.width), np.float32),
            np.empty((words, layer_width), np.float16),
            SpooledRows(self._probes.shape),
        )

    def reading_for(self, words: Words, request: Request) -> Reading:
        projected, plain, probed = request.read_ahead or self.project([words.document])[0]
        scheme = scheme_number(self.config, request.scheme)
        states = self._reader.states(projected, words.features, scheme)
        del projected
        if not (self.parser and len(words)):
            return Reading(plain, probed, states, words.syntax)
        parse = self.parser(states, words.bounds)
        return Reading(plain, probed, states, parsed(words, parse, self.parser.inventories))

    def span_vectors(
        self, words: Words, reading: Reading, mentions: Sequence[Mention]
    ) -> SpanVectors:
        learned = np.empty((len(mentions), self._reader.width), np.float32)
        plain = np.empty((len(mentions), 2, reading.plain.shape[1]), np.float16)
        for at in range(0, len(mentions), _MENTIONS_AT_ONCE):
            part = slice(at, at + _MENTIONS_AT_ONCE)
            spans = np.array([words.span(mention) for mention in mentions[part]])
            covered = slice(spans.min(), spans.max() + 1)
            states, vectors = reading.states[covered], reading.plain[covered].astype(np.float32)
            spans -= covered.start
            means, heads = _means(spans, len(states)), spans[:, 2]
            ends = np.hstack([states[spans].reshape(len(spans), -1), means @ states])
            learned[part] = self.ranker.linear("span", ends)
            if any(zero := [m.head in words.document.empty_nodes for m in mentions[part]]):
                learned[part][zero] = self.ranker.linear("zero", states[heads[zero]])
            both = np.stack([vectors[heads], means @ vectors], axis=1)
            plain[part] = both / np.maximum(np.linalg.norm(both, axis=2, keepdims=True), 1e-12)
        if reading.doubts:
            learned += doubts_of(reading.doubts, words, mentions) @ self.ranker["doubts"]
        probed = reading.probed.read([words.span(mention)[2] for mention in mentions])
        return SpanVectors(learned, plain, probed)


def _means(spans: npt.NDArray[np.int64], words: int) -> csr_matrix[np.float32]:
    """The matrix that takes each span's mean: (spans, words)."""
    found = span_words(spans.tolist())
    shares = (1 / (found.lasts - found.firsts + 1)).astype(np.float32)
    return csr_matrix((shares, found.words, [*found.offsets, len(shares)]), (len(spans), words))
