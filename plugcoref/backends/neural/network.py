"""The encoder and the modules on top of it, as a model file describes and stores them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ...corpus import Document, Mention
from ...pipeline.archive import Arrays, prefixed
from ...pipeline.stages import Request
from ...syntax import Syntax
from .anaphoricity import AnaphoricityModule
from .candidates import Doubts, doubts_of
from .detector import Detector
from .encoder import Encoder, surface_words
from .entities import EntityModule
from .layers import INPUT_DROPOUT, indices, to_arrays
from .parser import Parser
from .parses import Parse, parsed
from .probes import Probes
from .ranker import PairRanker, PluginRanker, Ranker, span_means
from .reader import Reader
from .tags import Tag
from .text_encoder import OVERLAP
from .tuning import trainable
from .words import Words, bare_words, scheme_number

_MENTIONS_AT_ONCE = 2048


class Reading(NamedTuple):
    vectors: Tensor  # (words, encoder width)
    states: Tensor  # (words, 2 * width)
    syntax: Syntax  # the words' own, or the predicted one
    loss: Tensor | None = None  # of that prediction, in training
    doubts: Doubts | None = None  # the detector's, once it has run


class SpanVectors(NamedTuple):
    learned: Tensor  # (mentions, width)
    plain: Tensor  # (mentions, 2, a layer's width): the encoder's unit vectors of head and span
    probed: Tensor  # (mentions, probes, 2, a probe's width): the queries and keys of the heads
    new: Tensor  # (mentions, labels or 0): the arcs to the dummy, where a module scores them


class Network(nn.Module):
    def __init__(
        self,
        config: Mapping[str, Any],
        make_network: Callable[..., Any] | None = None,
    ) -> None:
        super().__init__()
        self.config = dict(config)
        self.encoder = Encoder(
            config["encoder"],
            config.get("encoder_layers"),
            config.get("encoder_revision"),
            config.get("overlap", OVERLAP),
        )
        self.config["encoder_layers"] = self.encoder.layers
        width = config["width"]
        self.reader = Reader(
            self.encoder.width,
            width,
            len(config["schemes"]),
            config.get("stretch"),
            config.get("input_dropout", INPUT_DROPOUT),
        )
        self.detector = None
        self.ranker: Ranker | None = None
        if config["tags"]:
            tags = [Tag(*tag) for tag in config["tags"]]
            self.detector = Detector(2 * width, tags, config["zeros"])
        if config["labels"]:
            self.ranker = PluginRanker(config, make_network) if make_network else PairRanker(config)
        self.probes = None
        if config.get("probes") and self.ranker:
            self.probes = Probes(config["probes"], self.encoder)
        self.anaphoricity = None
        if config.get("joint_anaphoricity") and self.ranker:
            self.anaphoricity = AnaphoricityModule(2 * width, config["labels"])
        self.entities = None
        if config.get("entity_vectors") and self.ranker:
            self.entities = EntityModule(width)
        self.parser = None
        if layers := config.get("predicted_layers"):
            self.parser = Parser(2 * width, layers)
        self.tuned = nn.ParameterDict()
        self.layers_above: dict[Tensor, int] = {}  # each of the encoder's tuned weights
        if (depth := config["finetune"]) is not None:
            weights = trainable(self.encoder, None if depth == "all" else depth, config.get("lora"))
            for name, (weight, layers_above) in weights.items():
                self.tuned[name.replace(".", "/")] = weight
                self.layers_above[weight] = layers_above

    def place(self, device: torch.device) -> None:
        self.encoder.device = device
        if self.tuned:
            self.encoder.model.to(device)
        self.to(device)

    def words(self, syntax: Syntax) -> Words:
        return Words(syntax) if self.config["syntax"] else bare_words(syntax)

    def vectors(self, document: Document, *, store: bool) -> Tensor:
        encoder, reads_text = self.encoder, self.config.get("running_text")
        if self.tuned:
            encoder.set_dropout(self.training)
            dtype = torch.float32 if self.training else torch.float16
            if reads_text:
                return encoder.encode_text(document, dtype)
            return encoder.encode(surface_words(document), dtype)
        if reads_text:
            quantised = self.config["quantised"]
            return torch.from_numpy(encoder.of_text(document, quantised=quantised, store=store))
        return torch.from_numpy(encoder.frozen(surface_words(document), store=store))

    @torch.no_grad()
    def encoded_for(
        self, networks: Sequence[Network], document: Document, request: Request
    ) -> list[Tensor]:
        """What each of some networks that share this one's encoder takes as `read_ahead`."""
        return [self.vectors(document, store=request.repeated)] * len(networks)

    def read(
        self, words: Words, vectors: Tensor, scheme: str | None, gold: Parse | None = None
    ) -> Reading:
        features = indices(words.features, self.reader.mean)
        states = self.reader(vectors, features, scheme_number(self.config, scheme))
        if not (self.parser and len(words)):
            return Reading(vectors, states, words.syntax)
        parse, loss = self.parser(states, words.bounds, gold)
        return Reading(vectors, states, parsed(words, parse, self.parser.inventories), loss)

    @torch.no_grad()
    def reading_for(self, words: Words, request: Request) -> Reading:
        if (vectors := request.read_ahead) is None:
            vectors = self.vectors(words.document, store=request.repeated)
        return self.read(words, vectors, request.scheme)

    def span_vectors(
        self, words: Words, reading: Reading, mentions: Sequence[Mention]
    ) -> SpanVectors:
        assert self.ranker
        states, size = reading.states, self.encoder.config.hidden_size
        rows = indices(np.array([words.span(m) for m in mentions]).reshape(-1, 3), states)
        is_zero = indices([m.head in words.document.empty_nodes for m in mentions], states).bool()
        learned, plain, probed = [], [], []
        # Half the memory for a book; training's autocast would refuse that type.
        dtype = torch.float32 if self.training else torch.float16
        for spans, zero in zip(*(t.split(_MENTIONS_AT_ONCE) for t in (rows, is_zero)), strict=True):
            learned.append(self.ranker.spans(states, spans, zero))
            start, end = (int(spans.min()), int(spans.max()) + 1) if len(spans) else (0, 0)
            middle = slice(size, 2 * size) if self.encoder.width > size else slice(None)
            standardised = self.reader.standardised(reading.vectors[start:end].detach(), middle)
            first, last, head = (spans - start).T
            both = torch.stack([standardised[head], span_means(standardised, first, last)], dim=1)
            plain.append(nn.functional.normalize(both, dim=2).to(dtype))
            if self.probes:
                heads = self.reader.standardised(
                    reading.vectors[spans[:, 2].to(reading.vectors.device)].detach()
                )
                probed.append(self.probes(heads).to(dtype))
            else:
                probed.append(states.new_zeros(len(spans), 0, 2, 0))
        new = states.new_zeros(len(mentions), 0)
        if self.anaphoricity:
            new = self.anaphoricity(words, states, mentions)
        vectors = torch.cat(learned)
        if reading.doubts:
            doubts = torch.from_numpy(doubts_of(reading.doubts, words, mentions))
            vectors = vectors + doubts.to(states.device) @ self.ranker.doubts
        return SpanVectors(vectors, torch.cat(plain), torch.cat(probed), new)

    def arrays(self) -> Arrays:
        """Half precision does for our weights, but not for the encoder's changes or a plugin's."""
        exact = ("tuned.", "ranker.plugin.", "reader.mean", "reader.deviation")
        weights = self.state_dict()
        kept = {n: w if n.startswith(exact) else w.half() for n, w in weights.items()}
        return prefixed("network", to_arrays(kept))
