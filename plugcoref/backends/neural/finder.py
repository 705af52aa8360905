"""The network's detector as a model's mention finder, or the detectors of an ensemble."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from statistics import fmean
from typing import Any

import numpy as np

from ...corpus import Document, Mention
from ...corpus.annotation import distinct_mentions
from ...corpus.editing import with_zeros
from ...mentions.gaps import with_gaps
from ...mentions.groups import coordinations
from ...modelfile.config import AttributeConfig, conventions_of
from ...protocols import DocumentMentions, MentionFinder, PredictOptions
from ...state import State
from ...syntax import Syntax
from ...util.errors import PlugcorefError
from .config import FinderConfig
from .network.candidates import candidates
from .network.network import Network, ReadAhead
from .network.words import Words

_ZERO_TAGS = ("PRON", "NOUN", "PROPN", "_")


class NeuralFinder(MentionFinder):
    """`attributes` are those of a detector that was taken from another model."""

    provides = frozenset({"zeros"})
    has_dropout = False

    def __init__(
        self,
        network: Network,
        attributes: AttributeConfig | None = None,
        partners: Sequence[Network] = (),
    ) -> None:
        self.network, self.attributes, self._networks = network, attributes, [network, *partners]
        self._conventions = conventions_of(attributes) if attributes else None

    def state(self) -> State[FinderConfig]:
        return State(FinderConfig(self.network.config, self.attributes), self.network.ops.arrays())

    def joined(self, others: Sequence[MentionFinder]) -> MentionFinder:
        partners = [other.network for other in others if isinstance(other, NeuralFinder)]
        if len({network.config.syntax == "use" for network in (self.network, *partners)}) > 1:
            raise PlugcorefError("models that predict together must not differ in their syntax")
        return NeuralFinder(self.network, self.attributes, partners)

    def find(self, syntax: Syntax, options: PredictOptions) -> DocumentMentions:
        with ExitStack() as stack:
            for network in self._networks:
                network.ops.train(self.has_dropout)
                stack.enter_context(network.ops.inference())
            return self._find(syntax, options)

    def _find(self, syntax: Syntax, options: PredictOptions) -> DocumentMentions:
        document, network = syntax.document, self.network
        assert network.config.detector
        words = network.words(Syntax(document, self._conventions) if self._conventions else syntax)
        readings = self._readings(words, options)
        best, others = list[Mention](), list[Mention]()
        if len(words):
            states = [reading.states for reading in readings]
            best, others, span_probabilities = candidates(
                self._networks, words, states, options.scheme_name
            )
            readings = [
                reading._replace(span_probabilities=span_probabilities) for reading in readings
            ]
            document, moved, zeros = self._with_zeros(document, words, states, options)
            if document is not syntax.document:
                syntax = Syntax(document, syntax.conventions)
                best, others = ([_moved(m, moved) for m in own] for own in (best, others))
            best += [Mention((node,), node) for node in zeros]
        if best and network.config.detector.coordinations:
            trees = readings[0].syntax if network.parser else syntax
            others += coordinations(trees, distinct_mentions(document, best))
        if options.scheme.gaps:
            best, others = ([with_gaps(syntax, m) for m in own] for own in (best, others))
        mentions = distinct_mentions(document, [*best, *others])
        encoding = readings if readings[1:] else readings[0]
        return DocumentMentions(document, syntax, mentions, encoding, tentative=frozenset(others))

    def _readings(self, words: Words, options: PredictOptions) -> list[Any]:
        """Networks that have the same frozen encoder run it once."""
        if len(self._networks) == 1:
            return [self.network.read(words, options)]
        readings: list[Any] = [None] * len(self._networks)
        alike: dict[object, dict[int, Any]] = {}
        for at, network in enumerate(self._networks):
            alike.setdefault(_encoder_of(network), {})[at] = network
        for group in alike.values():
            networks = list(group.values())
            encoded = networks[0].encoded(networks, [words.document], store=options.repeated)
            for (at, network), [own] in zip(group.items(), encoded, strict=True):
                readings[at] = network.read(words, replace(options, read_ahead=ReadAhead(own)))
        return readings

    def _with_zeros(
        self, document: Document, words: Words, states: Sequence[Any], options: PredictOptions
    ) -> tuple[Document, Sequence[int], list[int]]:
        """The document, where each node has moved to, and the nodes of its zeros."""
        configs = [network.config.detector for network in self._networks if network.config.detector]
        labels = [label for label in configs[0].zeros if all(label in c.zeros for c in configs)]
        if not labels:
            return document, (), []
        if document.empty_nodes:  # the input says where its zeros are
            nodes = [n for n in document.empty_nodes if words.syntax.upos[n] in _ZERO_TAGS]
            return document, (), nodes
        if not options.scheme.zeros:
            return document, (), []
        scores = np.zeros((len(words), 1 + len(labels)), np.float32)
        for network, own in zip(self._networks, states, strict=True):
            assert network.detector
            columns = list(map(network.detector.zeros.index, ["", *labels]))
            scores += network.ops.numpy(network.detector.zero_scores(own))[:, columns] / len(states)
        scores[:, 1:] += fmean(
            n.config.bonuses_of(options.scheme_name).zero for n in self._networks
        )
        chosen = ((at, labels[n - 1]) for at, n in enumerate(scores.argmax(axis=1).tolist()) if n)
        return with_zeros(document, [(at, part) for at, label in chosen for part in label.split()])


def _encoder_of(network: Network) -> object:
    encoder = network.config.encoder
    return id(network) if encoder.finetune else (type(network), repr(encoder))


def _moved(mention: Mention, moved: Sequence[int]) -> Mention:
    head = mention.first if mention.head is None else mention.head
    return Mention.span(moved[mention.first], moved[mention.last], moved[head])
