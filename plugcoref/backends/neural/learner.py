"""One step of training: read documents, find mentions as prediction would, and score their arcs."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...corpus import Mention
from ...corpus.annotation import distinct_mentions
from ...evaluation.protocol import official_protocol
from ...features import GraphFeatures
from ...features.arc_memory import ArcMemory
from ...mentions.groups import coordinations
from ...pipeline.archive import Arrays
from ...pipeline.finding import hooked
from ...pipeline.graph_training import GraphTraining
from ...pipeline.stages import Found
from ...search.examples import Example, make_example
from . import losses
from .candidates import Doubts, candidates
from .entity_types import TypeTask, common_types
from .hooks import plugin_loss
from .items import Item, Items, all_items
from .layers import in_double, indices
from .loop import Learner
from .network import Network, Reading
from .parses import gold_parse
from .scorer import BoundNetwork, NeuralScorer
from .tuning import rate_share
from .words import Words

_WITHOUT_SYNTAX = 0.15  # the share of steps, so that the model also runs with no parser
_WORDS_ALONE = 0.5  # the same, for speakers and paragraphs, where syntax is never given
_SIDE_WEIGHT = 0.5  # of the losses of syntax and of entity types
_ANY_SCHEME = 0.25
_SCHEME_RATE = 4  # its vector starts at zero, and must outgrow the noise of the words' dropout
_DOCUMENTS_A_STEP = 20
_ENTITY_RATE = 0.004


class Ranking(NamedTuple):
    """What the learner needs to train a ranker, and not a detector alone."""

    graphs: GraphTraining
    loss: str | None  # None for the approach's own
    cost_scaling: float
    memory: ArcMemory


class Step(NamedTuple):
    items: Sequence[Item]
    scheme: str | None
    bare: bool


class CorefLearner(Learner):
    """The detector's and the ranker's losses, summed."""

    def __init__(self, network: Network, corpora: Items, ranking: Ranking | None = None) -> None:
        super().__init__()
        self.network, self.corpora, self.ranking = network, corpora, ranking
        self.scorer = self.entities = None
        if ranking:
            self.scorer = NeuralScorer(network, ranking.graphs.approach, ranking.graphs.features)
            self.entities = ranking.graphs.entity_scorer()
        types = common_types(all_items(corpora)) if ranking else []
        self.types = TypeTask(network.config["width"], types) if types else None
        self.judge: Callable[[], tuple[float, str]] | None = None

    def evaluate(self) -> tuple[float, str] | None:
        return self.judge() if self.judge else None

    def rate_share(self, weight: Tensor) -> float:
        if weight is self.network.reader.schemes:
            return _SCHEME_RATE
        if (above := self.network.layers_above.get(weight)) is None:
            return 1
        return rate_share(above, adapts=bool(self.network.config.get("lora")))

    def decay(self, weight: Tensor) -> float:
        # What pretraining has taught must not fade, nor a vector that few steps move.
        if weight in self.network.layers_above or weight is self.network.reader.schemes:
            return super().decay(weight)
        return float(self.network.config["weight_decay"])

    def schedule(self, random: np.random.RandomState) -> list[Step]:
        """Each corpus gets a share of the steps that grows with the square root of its size."""
        batches = {
            name: [batch for group in groups for batch in _batches(group, random)]
            for name, groups in self.corpora.items()
        }
        total, roots = sum(map(len, batches.values())), sum(len(b) ** 0.5 for b in batches.values())
        steps, bare_share = [], _WORDS_ALONE if self.network.parser else _WITHOUT_SYNTAX
        for name, corpus_batches in batches.items():
            count = max(1, round(total * len(corpus_batches) ** 0.5 / roots))
            rounds = [
                random.permutation(len(corpus_batches))
                for _ in range(math.ceil(count / len(corpus_batches)))
            ]
            for at in np.concatenate(rounds)[:count]:
                scheme = name if random.random() > _ANY_SCHEME else None
                steps.append(Step(corpus_batches[at], scheme, random.random() < bare_share))
        return [steps[at] for at in random.permutation(len(steps))]

    def forward(self, step: Step) -> Tensor:
        network = self.network
        terms, found = [], []
        for item in step.items:
            words = item.bare if step.bare else item.words
            gold = None
            if network.parser:
                gold = gold_parse(item.syntax, words, item.layers, network.parser.inventories)
            encoded = network.vectors(words.document, store=True)
            reading = network.read(words, encoded, step.scheme, gold)
            if reading.loss is not None:
                terms.append(_SIDE_WEIGHT * reading.loss)
            if network.detector:
                terms.append(network.detector.loss(reading.states, words.bounds, item.targets))
            if self.scorer:
                mentions, doubts = self._mentions(item, words, reading)
                reading = reading._replace(doubts=doubts)
                vectors = network.span_vectors(words, reading, mentions)
                if self.types:
                    normed = self.scorer.ranker.norm(vectors.learned)
                    terms.append(_SIDE_WEIGHT * self.types(normed, mentions, item.annotation))
                found.append(Found(item.gold.document, reading.syntax, mentions, vectors))
        if self.scorer:
            terms += self._ranking_losses(step, found)
        return torch.stack(terms).sum() / 300

    def _mentions(self, item: Item, words: Words, reading: Reading) -> tuple[list[Mention], Doubts]:
        """Those that the detector finds, wrong ones too, and the gold ones that it misses."""
        assert self.ranking
        if not self.network.detector:
            return item.mentions, {}
        best, others, doubts = candidates([self.network], words, [reading.states])
        found = [*best, *others]
        if hook := self.ranking.graphs.approach.find_mentions:
            found = hooked(hook, item.syntax, found)
        by_head = official_protocol(item.gold.document).match == "head"
        heads = {mention.head for mention in found} if by_head else set()
        missed = [mention for mention in item.mentions if mention.head not in heads]
        if self.network.config.get("coordinations"):
            found += coordinations(reading.syntax, [*missed, *found])
        return distinct_mentions(words.document, [*missed, *found]), doubts

    def _ranking_losses(self, step: Step, found: Sequence[Found]) -> list[Tensor]:
        assert self.ranking and self.scorer
        graphs, shown = self.ranking.graphs, None
        has_hooks = graphs.approach.pair_features or graphs.approach.arc_features
        if step.bare and has_hooks and not self.network.parser:
            pairs = zip(found, step.items, strict=True)
            shown = [part._replace(syntax=item.words.syntax) for part, item in pairs]
        group = [item.gold for item in step.items]
        instance = graphs.instance(group, found, Counter(), self.ranking.memory, shown)
        bound = self.scorer.bind(instance.describe(graphs.features), found)
        with instance.bound(bound):
            example = make_example(graphs.approach, instance.arcs, Counter())
        terms = [self._arc_loss(instance.features, example, bound)]
        if len(group) == 1:
            entities = instance.graph.gold_entities
            terms.append(self.scorer.ranker.coarse_loss(bound.nodes, entities) / 2)
        return terms

    def _arc_loss(self, features: GraphFeatures, example: Example, bound: BoundNetwork) -> Tensor:
        assert self.ranking
        graphs, name, margin, _ = self.ranking
        scores = bound.logits(example.arcs)
        if self.entities:
            values = in_double(scores.detach()).numpy().ravel()
            columns = self.entities.encode(features)
            vectors = bound.entity_vectors()
            search = self.entities.learn(example, columns, values, margin, _ENTITY_RATE, vectors)
            if module := self.network.entities:
                met = (indices(part, scores) for part in (example.arcs.anaphors, search.met))
                scores = scores + module(bound.nodes, *met)[:, None]
            if name == "hinge":
                return losses.signed(example, scores, search.gradient, margin)
        if name is None:
            return plugin_loss(graphs.approach, example, scores)
        loss = losses.marginal if name == "marginal" else losses.hinge
        return loss(graphs.approach, example, scores, margin)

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
