"""One step of training: read documents, find mentions as prediction would, and score their arcs."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..corpus import Annotated, Mention
from ..corpus.annotation import distinct_mentions
from ..evaluation.protocol import official_protocol
from ..models.archive import Arrays
from ..models.graphs import Found
from ..structures.examples import Example
from . import losses
from .loop import Learner
from .network import Network
from .pipeline import NeuralScorer
from .targets import Targets
from .words import Words

if TYPE_CHECKING:
    from ..training.job import Job

_WITHOUT_SYNTAX = 0.15  # the share of steps, so that the model also runs with no parser
_ANY_SCHEME = 0.25
_DOCUMENTS_A_STEP = 20
_ENTITY_RATE = 0.004


@dataclass(frozen=True)
class Item:
    gold: Annotated
    words: Words
    bare: Words  # with no syntax
    targets: Targets
    mentions: list[Mention]  # the gold ones, or those that the syntax gives


class Step(NamedTuple):
    items: Sequence[Item]
    scheme: str | None
    bare: bool


class CorefLearner(Learner):
    """`corpora` holds, by name, the groups of documents that share a graph."""

    def __init__(
        self, job: Job, network: Network, corpora: Mapping[str, Sequence[Sequence[Item]]]
    ) -> None:
        super().__init__()
        self.job, self.network, self.corpora = job, network, corpora
        self.scorer = network.ranker and NeuralScorer(
            network, job.approach, job.config["templates"]
        )
        self.entities = job.entity_scorer() if self.scorer else None
        self.judge: Callable[[], tuple[float, str]] | None = None

    def evaluate(self) -> tuple[float, str] | None:
        return self.judge() if self.judge else None

    def schedule(self, random: np.random.RandomState) -> list[Step]:
        """Each corpus gets a share of the steps that grows with the square root of its size."""
        batches = {
            name: [batch for group in groups for batch in _batches(group, random)]
            for name, groups in self.corpora.items()
        }
        total, roots = sum(map(len, batches.values())), sum(len(b) ** 0.5 for b in batches.values())
        steps = []
        for name, own in batches.items():
            count = max(1, round(total * len(own) ** 0.5 / roots))
            rounds = [random.permutation(len(own)) for _ in range(math.ceil(count / len(own)))]
            for at in np.concatenate(rounds)[:count]:
                scheme = name if random.random() > _ANY_SCHEME else None
                steps.append(Step(own[at], scheme, random.random() < _WITHOUT_SYNTAX))
        return [steps[at] for at in random.permutation(len(steps))]

    def forward(self, step: Step) -> Tensor:
        network = self.network
        terms, found = [], []
        for item in step.items:
            words = item.bare if step.bare else item.words
            reading = network.read(words, step.scheme, store=True)
            if network.detector:
                terms.append(network.detector.loss(reading.states, words.bounds, item.targets))
            if self.scorer:
                mentions = self._mentions(item, words, reading.states)
                vectors = network.span_vectors(words, reading, mentions)
                found.append(Found(words.syntax, mentions, vectors))
        if self.scorer:
            group = [item.gold for item in step.items]
            graph = self.job.graph(group, found)
            self.scorer.prepare(graph, [own.vectors for own in found])
            terms.append(self._arc_loss(self.job.example(group, graph, counted=False)))
            if len(group) == 1:
                mentions = graph._backend_state.mentions
                terms.append(self.scorer.ranker.coarse_loss(mentions, graph.gold_entities) / 2)
            graph._backend_state = graph._proposer = None  # graphs are cycles, and freed late
        return torch.stack(terms).sum() / 300

    def _mentions(self, item: Item, words: Words, states: Tensor) -> list[Mention]:
        """Those that the detector finds, wrong ones too, and the gold ones that it misses."""
        if not self.network.detector:
            return item.mentions
        bonus = self.network.config["mention_bonus"]
        found = [
            words.mention(*s) for s in self.network.detector.spans(states, words.bounds, bonus)
        ]
        by_head = official_protocol(item.gold.document).match == "head"
        heads = {mention.head for mention in found} if by_head else set()
        missed = [mention for mention in item.mentions if mention.head not in heads]
        return distinct_mentions(words.document, [*missed, *found])

    def _arc_loss(self, example: Example) -> Tensor:
        assert self.scorer
        approach, config = self.job.approach, self.job.config
        scores = self.scorer.logits(example.arcs)
        if self.entities:
            values = scores.detach().double().cpu().numpy().ravel()
            columns = self.entities.encode(example.arcs.graph)
            margin = config["cost_scaling"]
            search = self.entities.learn(example, columns, values, margin, _ENTITY_RATE)
            if config["loss"] == "hinge":
                return losses.signed(example, scores, search.gradient, margin)
        loss = losses.marginal if config["loss"] == "marginal" else losses.hinge
        return loss(approach, example, scores, config["cost_scaling"])

    def state(self) -> Arrays:
        if not self.entities:
            return {}
        weights = self.entities.weights
        values, totals = weights.array.copy(), weights.totals_array.copy()
        return {"values": values, "totals": totals, "step": np.array(weights.step)}

    def restore(self, state: Arrays) -> None:
        if self.entities:
            weights = self.entities.weights
            weights.array[:], weights.totals_array[:] = state["values"], state["totals"]
            weights.step = int(state["step"])


def _batches(group: Sequence[Item], random: np.random.RandomState) -> list[list[Item]]:
    """A large group in random parts, which keep a topic's documents together."""
    order = sorted(
        random.permutation(len(group)).tolist(),
        key=lambda at: group[at].gold.document.metadata.get("topic", ""),
    )
    parts = np.array_split(order, math.ceil(len(group) / _DOCUMENTS_A_STEP))
    return [[group[at] for at in part] for part in parts]
