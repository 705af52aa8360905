"""The network's detector as a model's mention finder, or the detectors of an ensemble."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import TYPE_CHECKING, Any

import numpy as np

from ...corpus import Document, Mention
from ...corpus.annotation import distinct_mentions
from ...corpus.editing import with_zeros
from ...errors import PlugcorefError
from ...mentions.gaps import with_gaps
from ...mentions.groups import coordinations
from ...pipeline.archive import Arrays
from ...pipeline.stages import Finder, Found, Request
from ...syntax import Conventions, Syntax
from .candidates import candidates
from .words import Words

if TYPE_CHECKING:
    from .inference.network import ArrayNetwork
    from .network import Network

_ZERO_TAGS = ("PRON", "NOUN", "PROPN", "_")


class NeuralFinder(Finder):
    """`conventions` are those of a detector that was taken from another model."""

    adds_zeros = True

    def __init__(
        self,
        network: Network | ArrayNetwork,
        conventions: Conventions | None = None,
        partners: Sequence[Network | ArrayNetwork] = (),
    ) -> None:
        self.network, self.conventions = network, conventions
        self._networks = [network, *partners]

    def arrays(self) -> Arrays:
        return self.network.arrays()

    def joined(self, others: Sequence[Finder]) -> Finder:
        partners = [other.network for other in others if isinstance(other, NeuralFinder)]
        if any(partner.config["syntax"] != self.network.config["syntax"] for partner in partners):
            raise PlugcorefError("models that predict together must not differ in their syntax")
        return NeuralFinder(self.network, self.conventions, partners)

    def find(self, syntax: Syntax, request: Request) -> Found:
        for network in self._networks:
            network.train(False)
        return self._find(syntax, request)

    def _find(self, syntax: Syntax, request: Request) -> Found:
        document, network = syntax.document, self.network
        words = network.words(Syntax(document, self.conventions) if self.conventions else syntax)
        readings = self._readings(words, request)
        best, others = list[Mention](), list[Mention]()
        if len(words):
            states = [reading.states for reading in readings]
            best, others, doubts = candidates(self._networks, words, states)
            readings = [reading._replace(doubts=doubts) for reading in readings]
            document, moved, zeros = self._with_zeros(document, words, states)
            if document is not syntax.document:
                syntax = Syntax(document, syntax.conventions)
                best, others = ([_moved(m, moved) for m in own] for own in (best, others))
            best += [Mention((node,), node) for node in zeros]
        if best and network.config.get("coordinations"):
            trees = readings[0].syntax if network.parser else syntax
            others += coordinations(trees, distinct_mentions(document, best))
        if request.gaps:
            best, others = ([with_gaps(syntax, m) for m in own] for own in (best, others))
        mentions = distinct_mentions(document, [*best, *others])
        encoding = readings if readings[1:] else readings[0]
        return Found(document, syntax, mentions, encoding, tentative=frozenset(others))

    def _readings(self, words: Words, request: Request) -> list[Any]:
        """Networks that have the same frozen encoder run it once."""
        if len(self._networks) == 1:
            return [self.network.reading_for(words, request)]
        readings: list[Any] = [None] * len(self._networks)
        alike: dict[object, dict[int, Any]] = {}
        for at, network in enumerate(self._networks):
            alike.setdefault(_encoder_of(network), {})[at] = network
        for group in alike.values():
            networks = list(group.values())
            encoded = networks[0].encoded_for(networks, words.document, request)
            for (at, network), own in zip(group.items(), encoded, strict=True):
                readings[at] = network.reading_for(words, replace(request, read_ahead=own))
        return readings

    def _with_zeros(
        self, document: Document, words: Words, states: Sequence[Any]
    ) -> tuple[Document, Sequence[int], list[int]]:
        """The document, where each node has moved to, and the nodes of its zeros."""
        configs = [network.config for network in self._networks]
        labels = [
            label for label in configs[0]["zeros"] if all(label in c["zeros"] for c in configs)
        ]
        if not labels:
            return document, (), []
        if document.empty_nodes:  # the input says where its zeros are
            nodes = [n for n in document.empty_nodes if words.syntax.upos[n] in _ZERO_TAGS]
            return document, (), nodes
        scores = np.zeros((len(words), 1 + len(labels)), np.float32)
        for network, own in zip(self._networks, states, strict=True):
            assert network.detector
            columns = [0, *(1 + network.config["zeros"].index(label) for label in labels)]
            scores += network.detector.zero_scores(own)[:, columns] / len(states)
        scores[:, 1:] += fmean(config.get("zero_bonus", 0) for config in configs)
        chosen = ((at, labels[n - 1]) for at, n in enumerate(scores.argmax(axis=1).tolist()) if n)
        return with_zeros(document, [(at, part) for at, label in chosen for part in label.split()])


def _encoder_of(network: Network | ArrayNetwork) -> object:
    if network.config["finetune"]:
        return id(network)
    keys = "encoder", "encoder_revision", "encoder_layers", "running_text", "quantised", "overlap"
    return type(network), repr(list(map(network.config.get, keys)))


def _moved(mention: Mention, moved: Sequence[int]) -> Mention:
    head = mention.first if mention.head is None else mention.head
    return Mention.span(moved[mention.first], moved[mention.last], moved[head])
