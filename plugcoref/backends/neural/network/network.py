"""The modules on top of the encoder, and the forward pass from its vectors to those of mentions."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from ....corpus import Document, Mention
from ....corpus.spans import Span
from ....protocols import PredictOptions
from ....search.entity_arcs import EntityVectors
from ....state import Arrays, State
from ....syntax import Syntax
from ..config import NetworkConfig
from .detector import MentionDetector
from .ops import Ops, Positions, Tensor
from .parser import ParseScores, SyntaxPredictor
from .parses import Parse, parsed
from .probes import Probes
from .ranker import SPAN_PROBABILITIES, PairRanker, Ranker
from .word_encoder import WordEncoder
from .words import Words, bare_words

_MENTIONS_AT_ONCE = 2048

SpanLogProbabilities = Mapping[Span, tuple[float, float]]
"""The detector's, that a span is a mention, and that its head heads one."""


class WordVectors(Protocol):
    """What the network takes of the encoder's vectors of one document."""

    def projected(self, words: slice) -> Tensor:
        """(words, width)."""

    def plain(self, words: slice) -> Tensor:
        """(words, a layer's width): `Network.plain_columns`, standardised."""

    def probed(self, words: Positions) -> Tensor:
        """(words, probes, 2, a probe's width)."""

    def once_read(self) -> WordVectors:
        """Without what only `projected` needs."""
        return self


class ReadAhead(NamedTuple):
    """What was made of a document beside others."""

    vectors: WordVectors
    states: Tensor | None = None
    parse: Parse | None = None


class WordStates(NamedTuple):
    """A document that the network has read."""

    vectors: WordVectors
    states: Tensor  # (words, 2 * width)
    syntax: Syntax  # the words' own, or the predicted one
    parse_scores: ParseScores | None = None  # in training
    span_probabilities: SpanLogProbabilities | None = None  # once the detector has run


class SpanVectors(NamedTuple):
    """A document's mentions, as the ranker takes them."""

    learned: Tensor  # (mentions, width)
    plain: Tensor  # (mentions, 2, a layer's width): the encoder's unit vectors of head and span
    probed: Tensor  # (mentions, probes, 2, a probe's width): the queries and keys of the heads
    new: Tensor  # (mentions, labels or 0): the arcs to the dummy, where a module scores them


class EncodedMentions(NamedTuple):
    """What the scorer keeps of a document."""

    vectors: SpanVectors
    link_bonus: float = 0.0


class Network:
    """A subclass chooses the `Ops`, runs the encoder, and may add modules that need torch."""

    batches_documents = False  # whether `encoded` is quicker for many
    anaphoricity: Callable[[Words, Tensor, Sequence[Mention]], Tensor] | None = None
    entity_vectors: Callable[[Tensor], EntityVectors] | None = None

    def __init__(
        self,
        config: NetworkConfig,
        ops: Ops,
        ranker: Callable[[Any, NetworkConfig], Ranker] = PairRanker,
    ) -> None:
        self.config, self.ops, size = config, ops, config.encoder.layer_width
        self.word_encoder = WordEncoder(ops, config)
        self.detector = (
            MentionDetector(ops, 2 * config.width, config.detector) if config.detector else None
        )
        self.ranker = ranker(ops, config) if config.ranker else None
        count, width = (
            (config.ranker.probes, config.ranker.probe_width) if config.ranker else (0, 0)
        )
        self.probes = Probes(ops, count, width, size) if count else None
        self.probed_shape = count, 2, width
        self.entity_types = config.ranker.entity_types if config.ranker else []
        if self.entity_types:
            self._types = ops.linear("types", config.width, 1 + len(self.entity_types))
        layers = config.predicted_layers
        self.parser = SyntaxPredictor(ops, 2 * config.width, layers) if layers else None
        self.plain_columns = slice(size, 2 * size) if config.encoder.layers[1:] else slice(None)

    def encoded(
        self, networks: Sequence[Any], documents: Sequence[Document], *, store: bool
    ) -> list[list[WordVectors]]:
        """For each of some networks that share this one's encoder, those of each document.

        With `store`, they may be cached.
        """
        raise NotImplementedError

    def state(self) -> State[NetworkConfig]:
        return State(self.config, self.ops.arrays())

    def tuned_weights(self) -> Arrays:
        """Those of the encoder, by its own names for them."""
        return {
            name.removeprefix("tuned.").replace("/", "."): array
            for name, array in self.ops.arrays().items()
            if name.startswith("tuned.")
        }

    def words(self, syntax: Syntax) -> Words:
        return Words(syntax) if self.config.syntax == "use" else bare_words(syntax)

    def read(self, words: Words, options: PredictOptions) -> WordStates:
        vectors, states, parse = options.read_ahead or ReadAhead(
            self.encoded([self], [words.document], store=options.repeated)[0][0]
        )
        if states is None:
            scheme = self._scheme(options)
            states = self.word_encoder.states(vectors.projected, words.features, scheme)
        vectors, kept = vectors.once_read(), None
        if not (self.parser and len(words)):
            return WordStates(vectors, states, words.syntax)
        if parse is None:
            scores = self.parser.scores(states, words.bounds)
            if self.ops.training:
                kept = scores = scores._replace(governors=list(scores.governors))
            parse = self.parser.best(scores)
        return WordStates(vectors, states, parsed(words, parse, self.parser.inventories), kept)

    def read_together(
        self, documents: Sequence[Document], options: PredictOptions
    ) -> list[ReadAhead]:
        """Short documents of one length share each product, whose weights are most of its cost."""
        results = list(map(ReadAhead, self.encoded([self], documents, store=False)[0]))
        by_length = defaultdict[int, dict[int, Words]](dict)
        for at, document in enumerate(documents if self.config.syntax != "use" else ()):
            if len(words := bare_words(Syntax(document))):
                by_length[len(words)][at] = words
        for length, group in by_length.items():
            states = self.word_encoder.in_context(
                self.ops.concat([results[at].vectors.projected(slice(None)) for at in group]),
                np.concatenate([words.features for words in group.values()]),
                self._scheme(options),
                len(group),
            )
            starts = dict(zip(group, range(0, len(states), length), strict=True))
            bounds = [0, *(starts[at] + end for at in group for end in group[at].bounds[1:])]
            parse = self.parser.best(self.parser.scores(states, bounds)) if self.parser else None
            for at, start in starts.items():
                own = slice(start, start + length)
                results[at] = ReadAhead(results[at].vectors, states[own], parse and parse.part(own))
        return results

    def _scheme(self, options: PredictOptions) -> int:
        schemes = self.config.schemes
        return schemes.index(options.scheme_name) + 1 if options.scheme_name in schemes else 0

    def span_vectors(
        self, words: Words, read: WordStates, mentions: Sequence[Mention]
    ) -> SpanVectors:
        assert self.ranker
        ops, count, empty_nodes = self.ops, len(mentions), words.document.empty_nodes
        spans = np.array([words.span(mention) for mention in mentions], np.int64).reshape(-1, 3)
        is_zero = np.array([mention.head in empty_nodes for mention in mentions], bool)
        learned = ops.empty(count, self.config.width)
        # Half the memory for a book; training's autocast would refuse that type.
        plain = ops.empty(count, 2, self.config.encoder.layer_width, half=not ops.training)
        probed = ops.empty(count, *self.probed_shape, half=not ops.training)
        for at in range(0, count, _MENTIONS_AT_ONCE):
            part = slice(at, at + _MENTIONS_AT_ONCE)
            covered = slice(int(spans[part].min()), int(spans[part].max()) + 1)
            own, vectors = spans[part] - covered.start, ops.single(read.vectors.plain(covered))
            learned[part] = self.ranker.spans(read.states[covered], own, is_zero[part])
            plain[part, 0] = ops.unit(ops.take(vectors, own[:, 2]))
            plain[part, 1] = ops.unit(ops.span_means(vectors, own))
            if self.probes:
                probed[part] = read.vectors.probed(spans[part, 2])
        if known := read.span_probabilities:  # a zero, or a mention that was given, is sure
            pairs = zip(spans.tolist(), is_zero, strict=True)
            sure = (0.0,) * SPAN_PROBABILITIES
            rows = [
                sure if zero else known.get((first, last), sure) for (first, last, _), zero in pairs
            ]
            learned += (
                ops.array(rows).reshape(count, SPAN_PROBABILITIES) @ self.ranker.span_probability
            )
        new = (
            self.anaphoricity(words, read.states, mentions)
            if self.anaphoricity
            else ops.empty(count, 0)
        )
        return SpanVectors(learned, plain, probed, new)

    def type_scores(self, vectors: SpanVectors) -> Tensor:
        """(mentions, 1 + `entity_types`). The first column is for a span that is no mention."""
        assert self.ranker
        return self._types(self.ranker.norm(vectors.learned))
