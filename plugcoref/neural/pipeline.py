"""The network as a model's mention finder and arc scorer."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from .._ext.kernel import Kernel, Weights
from ..corpus import Document, Mention
from ..corpus.annotation import distinct_mentions
from ..corpus.document import member_starts
from ..corpus.editing import with_zeros
from ..features import Program
from ..features.templates import OUTCOMES
from ..mentions import ATTRIBUTES, syntactic_mentions
from ..models.archive import Arrays
from ..models.base import Task
from ..models.graphs import Found
from ..structures.approach import Approach
from ..structures.arcs import Arcs
from ..structures.blocking import blocked_pairs
from ..structures.candidates import Pairs, united, window_pairs
from ..structures.graph import MentionGraph
from ..structures.inference import Floats
from ..syntax import Syntax
from .layers import choose_device, indices, load_arrays
from .network import Network, Reading, SpanVectors
from .ranker import SIMILARITIES
from .words import Words, hashed

_ARCS_AT_ONCE = 8192
_WINDOW, _FAR = 8, 3  # candidates that the coarse pass cannot prune
_ZERO_TAGS = ("PRON", "NOUN", "PROPN", "_")


class NeuralFinder:
    """With `noisy`, dropout stays on, so that it errs on its training data as on new text."""

    def __init__(self, network: Network, *, store: bool = False, noisy: bool = False) -> None:
        self.network, self.store, self.noisy = network, store, noisy

    @classmethod
    def restore(
        cls, config: Mapping[str, Any], arrays: Arrays, local: Mapping[str, Any]
    ) -> NeuralFinder:
        network = Network(config, local.get("encoder"))
        load_arrays(network.state_dict(), arrays)
        network.place(choose_device(local.get("device")))
        return cls(network)

    def arrays(self) -> Arrays:
        return self.network.arrays()

    @torch.no_grad()
    def find(self, task: Task, scheme: str | None) -> Found:
        network = self.network.train(self.noisy)
        document, words = task.document, network.words(task.document)
        reading = network.read(words, scheme, store=self.store)
        mentions = task.mentions if len(words) else []
        if mentions is None and network.detector:
            document, mentions = self._detect(document, words, reading)
            words = words if document is task.document else network.words(document)
        elif mentions is None:
            mentions = syntactic_mentions(Syntax(document))
        if not network.ranker:
            return Found(Syntax(document), mentions)
        return Found(
            words.syntax, mentions, network.span_vectors(words, reading, mentions), document
        )

    def _detect(
        self, document: Document, words: Words, reading: Reading
    ) -> tuple[Document, list[Mention]]:
        detector, config = self.network.detector, self.network.config
        assert detector
        spans = detector.spans(reading.states, words.bounds, config["mention_bonus"])
        mentions = [words.mention(*span) for span in spans]
        if config["zeros"] and document.empty_nodes:  # the input says where its zeros are
            nodes = [n for n in document.empty_nodes if words.syntax.upos[n] in _ZERO_TAGS]
            mentions += [Mention((node,), node) for node in nodes]
        elif config["zeros"]:
            document, moved, added = with_zeros(document, detector.zeros_of(reading.states))
            mentions = [
                Mention.span(moved[first], moved[last], moved[mention.head or first])
                for mention in mentions
                for first, last in mention.parts
            ]
            mentions += [Mention((node,), node) for node in added]
        return document, distinct_mentions(document, mentions)


class _Prepared(NamedTuple):
    mentions: Tensor
    plain: Tensor
    new: Tensor
    kernel: Kernel


def program_of(approach: Approach, templates: Sequence[str]) -> Program:
    return Program(templates, {*ATTRIBUTES, *approach.mention_features})


def outcome_offsets(program: Program) -> list[int]:
    """Where each comparison's outcomes start in a one-hot row, and last its length."""
    sizes = [len(outcomes) for outcomes in OUTCOMES.values()]
    return np.cumsum([0, *(sizes[kind] for kind in program.comparison_table[:, 0])]).tolist()  # type: ignore[no-any-return]


class NeuralScorer:
    def __init__(self, network: Network, approach: Approach, templates: Sequence[str]) -> None:
        assert network.ranker
        self.network, self.ranker = network, network.ranker
        self._links = approach._links
        self._program = program_of(approach, templates)
        self._offsets = outcome_offsets(self._program)
        atoms = (atom for template in self._program.templates for atom in template.atoms)
        self._attributes = sorted({atom.left for atom in atoms if atom.kind not in OUTCOMES})

    def prepare(self, graph: MentionGraph, vectors: Sequence[SpanVectors]) -> None:
        with torch.set_grad_enabled(self.network.training):
            spans, plain, new = (torch.cat(part) for part in zip(*vectors, strict=True))
            encoded = self._program.encode(graph.column, len(graph) - 1)
            rows = [hashed(n, self._program.hashes(encoded, n)[1:]) for n in self._attributes]
            mentions = self.ranker.mentions(spans, indices(np.array(rows).T.copy(), spans))
        kernel = Kernel(self._program, encoded, Weights(np.zeros(1, np.float32)), [True])
        graph._backend_state = _Prepared(mentions, plain, new, kernel)

        def propose() -> Pairs:
            if member_starts(graph.document):
                return blocked_pairs(graph._table, plain[:, 0].float().cpu().numpy())
            certain = window_pairs(graph._table, _WINDOW, _FAR)
            return united(certain, *self.ranker.proposals(mentions))

        graph._proposer = propose

    def logits(self, arcs: Arcs) -> Tensor:
        """A row of labels for each arc. As in the perceptron, a label that joins nothing has 0."""
        mentions, plain, new, kernel = arcs.graph._backend_state
        parts = self.ranker.projections(mentions)
        if new.shape[1]:
            parts = (*parts[:-1], torch.nn.functional.pad(new, (0, 0, 1, 0)))
        rows = [mentions.new_zeros(0, len(self._links), dtype=torch.float32)]
        for start in range(0, len(arcs), _ARCS_AT_ONCE):
            own = arcs[start : start + _ARCS_AT_ONCE]
            ends = indices(own.anaphors, mentions), indices(own.antecedents, mentions)
            outcomes = kernel.outcomes_of(own.anaphors, own.antecedents) + np.array(
                self._offsets[:-1], dtype=np.int64
            )
            compared = mentions.new_zeros(len(own), self._offsets[-1] + SIMILARITIES)
            compared.scatter_(1, indices(outcomes, mentions), 1.0)
            compared[:, -SIMILARITIES:] = 8 * _cosines(plain, *ends)
            rows.append(self.ranker.score(parts, *ends, compared))
        return torch.cat(rows) * indices(self._links, mentions)

    @torch.no_grad()
    def score(self, arcs: Arcs) -> Floats:
        scores: Floats = self.logits(arcs).double().cpu().numpy()
        scores += self.network.config["link_bonus"] * np.outer(arcs.antecedents > 0, self._links)
        return scores

    def explain(self, arcs: Arcs) -> list[dict[str, float]]:
        return [{} for _ in range(len(arcs))]

    def arrays(self) -> Arrays:
        return {}  # the finder stores the network that the two share


def _cosines(plain: Tensor, anaphors: Tensor, antecedents: Tensor) -> Tensor:
    """One product of the distinct mentions is far quicker than a product for each arc."""
    left, rows = (anaphors - 1).unique(return_inverse=True)
    right, columns = (antecedents - 1).clamp_min(0).unique(return_inverse=True)
    products = plain[left].float().transpose(0, 1) @ plain[right].float().permute(1, 2, 0)
    return products[:, rows, columns].T
