"""The network as a model's arc scorer."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace

import numpy as np

from ...corpus import Mention
from ...corpus.given_inputs import Task
from ...features import GraphFeatures
from ...graph import Arcs
from ...graph.arrays import Floats, Ints
from ...graph.candidates import Pairs
from ...protocols import ArcScorer, DocumentMentions, PredictOptions
from ...search.approach import Approach, linking_labels
from ...search.entity_arcs import EntityVectors
from ...state import State
from ...syntax import Syntax
from ...util.errors import damaged
from .config import NetworkConfig
from .encoder.arrays import Array, softmax
from .network.inputs import NetworkInputs, candidate_pairs
from .network.network import EncodedMentions, Network, SpanVectors
from .network.ops import Tensor
from .network.parses import types_at_heads
from .network.probes import attention_level, attention_totals, products
from .network.ranker import PairInputs

_COSINE_SCALE = 8
_ARCS_AT_ONCE = 8192
_UNLIKELY = 0.02  # the probability of a type that is not worth keeping
_SHORT = 200  # words, in a document that gains from sharing the encoder's batches
_WORDS_AHEAD = 8000

_PairScorer = Callable[[PairInputs], Tensor]


class NeuralScorer(ArcScorer):
    """Encodes each document's mentions, and scores the arcs between them."""

    def __init__(self, network: Network, approach: Approach) -> None:
        self.network, self.links = network, linking_labels(approach)
        self.requires = frozenset({"syntax"} if network.config.syntax == "use" else ())
        self._inputs: NetworkInputs | None = None

    def encode(self, found: DocumentMentions, options: PredictOptions) -> DocumentMentions:
        network, words = self.network, self.network.words(found.syntax)
        mentions = found.mentions if len(words) else []
        network.ops.train(False)
        with network.ops.inference():
            read = found.encoding or network.read(words, options)  # unless its detector has
            vectors = network.span_vectors(words, read, mentions)
            types = self._types(read.syntax, mentions, vectors) if mentions else ()
        syntax = read.syntax if network.parser else words.syntax
        encoding = EncodedMentions(vectors, network.config.bonuses_of(options.scheme_name).link)
        return DocumentMentions(
            found.document, syntax, mentions, encoding, tentative=found.tentative, types=types
        )

    def _types(
        self, syntax: Syntax, mentions: Sequence[Mention], vectors: SpanVectors
    ) -> list[dict[str, float]]:
        if not (names := self.network.entity_types):
            return types_at_heads(syntax, mentions) if self.network.parser else []
        shares = softmax(self.network.ops.numpy(self.network.type_scores(vectors))[:, 1:])
        return [
            {name: share for name, share in zip(names, row, strict=True) if share > _UNLIKELY}
            for row in shares.tolist()
        ]

    def bind(self, features: GraphFeatures, mentions: Sequence[DocumentMentions]) -> BoundNetwork:
        if self._inputs is None or self._inputs.features is not features.set:
            self._inputs = NetworkInputs(features.set)
        ops, vectors = self.network.ops, [part.encoding for part in mentions]
        with nullcontext() if ops.training else ops.inference():
            return BoundNetwork(self.network, self.links, self._inputs, features, vectors)

    def state(self) -> State[NetworkConfig]:
        return self.network.state()


class BatchingScorer(NeuralScorer):
    """Gives the encoder many short documents at once."""

    def read_ahead(
        self, tasks: Iterable[Task], options: PredictOptions
    ) -> Iterator[tuple[Task, PredictOptions]]:
        network, waiting, words = self.network, list[Task](), 0

        def flushed() -> Iterator[tuple[Task, PredictOptions]]:
            documents = [task.document for task in waiting]
            network.ops.train(False)
            with network.ops.inference():
                read = network.read_together(documents, options) if waiting else []
            for task, own in zip(waiting, read, strict=True):
                yield task, replace(options, read_ahead=own)
            waiting.clear()

        for task in tasks:
            if is_short := len(task.document) <= _SHORT:
                waiting.append(task)
                words += len(task.document) + 1
            if words >= _WORDS_AHEAD or not is_short:
                yield from flushed()
                words = 0
            if not is_short:
                yield task, options
        yield from flushed()


class BoundNetwork:
    """The vectors of one graph's mentions. `nodes` has the shape (nodes, width)."""

    def __init__(
        self,
        network: Network,
        links: Sequence[bool],
        inputs: NetworkInputs,
        features: GraphFeatures,
        encoded: Sequence[EncodedMentions],
    ) -> None:
        assert network.ranker and network.config.ranker
        self._network, self._ops, self._ranker = network, network.ops, network.ranker
        self._links, self._inputs, self._features = links, inputs, features
        self._link_bonus = encoded[0].link_bonus
        if inputs.outcomes != network.config.ranker.outcomes:
            raise damaged("its templates do not fit its network")
        spans, self._plain, self._probed, self._new = map(
            self._ops.concat, zip(*(part.vectors for part in encoded), strict=True)
        )
        self._totals = attention_totals(self._ops, self._probed) if network.probes else None
        self.nodes = self._ranker.nodes(spans, inputs.of_mentions(features))
        self._reader = features.reader(inputs.program)
        self._of_nodes: tuple[Tensor | None, _PairScorer] | None = None

    def candidates(self) -> Pairs:
        def heads() -> Array:
            return self._ops.numpy(self._plain[:, 0])

        with self._ops.inference():
            return candidate_pairs(self._features, heads, self._ranker.proposals(self.nodes))

    def entity_vectors(self) -> EntityVectors | None:
        vectors = self._network.entity_vectors
        return vectors(self.nodes) if vectors else None

    def score(self, arcs: Arcs) -> Floats:
        with self._ops.inference():
            # A search for entities may ask for a few arcs at a time.
            self._of_nodes = self._of_nodes or self._node_parts()
            scores: Floats = self._ops.numpy(self._logits(arcs, *self._of_nodes)).astype(float)
        scores += self._link_bonus * np.outer(arcs.antecedents > 0, self._links)
        return scores

    def logits(self, arcs: Arcs) -> Tensor:
        """The shape is (arcs, labels). As in the perceptron, a label that joins nothing has 0."""
        return self._logits(arcs, *self._node_parts())

    def _node_parts(self) -> tuple[Tensor | None, _PairScorer]:
        return self._ranker.new_entity_scores(self.nodes), self._ranker.scorer(self.nodes)

    def _logits(self, arcs: Arcs, new: Tensor | None, scorer: _PairScorer) -> Tensor:
        ops, labels = self._ops, len(self._links)
        paired = np.arange(len(arcs)) if new is None else np.flatnonzero(arcs.antecedents)
        if self._new.shape[1]:
            new = ops.concat([ops.array(np.zeros((1, labels))), self._new])
        parts = [ops.array(np.zeros((0, labels))) if new is None else ops.single(new)]
        rows = arcs.anaphors.copy()  # of the parts, once they are joined
        rows[paired] = len(parts[0]) + np.arange(len(paired))
        listed = self._inputs.of_arcs(self._features, arcs)
        for start in range(0, len(paired), _ARCS_AT_ONCE):
            chunk = paired[start : start + _ARCS_AT_ONCE]
            ends = arcs.anaphors[chunk], arcs.antecedents[chunk]
            own = listed and (listed[0][chunk], listed[1][chunk])
            parts.append(ops.single(scorer(PairInputs(*ends, self._compared(*ends), own))))
        return ops.take(ops.concat(parts), rows) * ops.array(self._links)

    def _compared(self, anaphors: Ints, antecedents: Ints) -> Tensor:
        """One product of all the mentions at the arcs' ends beats one for each arc."""
        ops, inputs = self._ops, self._inputs
        outcomes = np.zeros((len(anaphors), inputs.outcomes), np.float32)
        chosen = self._reader.outcomes_of(anaphors, antecedents) + inputs.outcome_starts
        np.put_along_axis(outcomes, chosen, 1, axis=1)
        left, rows = np.unique(anaphors - 1, return_inverse=True)
        right, columns = np.unique((antecedents - 1).clip(0), return_inverse=True)

        def of_arcs(a: Tensor, b: Tensor) -> Tensor:
            found = products(ops, ops.take(a, left), ops.take(b, right))
            flat = found.reshape(len(found), len(left) * len(right))
            return ops.take(flat, rows * len(right) + columns, axis=1).T

        parts = [_COSINE_SCALE * of_arcs(self._plain, self._plain)]
        if (totals := self._totals) is not None:
            queries, keys = self._probed[:, :, 0], self._probed[:, :, 1]
            parts += [
                attention_level(of_arcs(queries, keys) - ops.take(totals, left[rows])),
                attention_level(of_arcs(keys, queries) - ops.take(totals, right[columns])),
            ]
        return ops.concat([ops.array(outcomes), *parts], 1)
