"""One step of training: read documents, find mentions as prediction would, and score their arcs."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import starmap
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ....corpus import Mention
from ....corpus.annotation import distinct_mentions, is_prediction, lacks_heads
from ....evaluation.protocol import official_protocol
from ....features import GraphFeatures
from ....mentions.groups import coordinations
from ....protocols import DocumentMentions, PredictOptions, TrainingData
from ....search.entity_arcs import FixedScores
from ....search.examples import Example, make_example, reads_scores, with_costs_for
from ....search.finding import hooked
from ....state import Arrays
from ..encoder.tuning import rate_share
from ..network.candidates import candidates
from ..network.hooks import plugin_loss
from ..network.network import EncodedMentions, SpanLogProbabilities, WordStates
from ..network.parses import gold_parse
from ..network.tensors import in_double, indices
from ..network.torch_network import TorchNetwork
from ..network.words import Words
from ..scorer import BoundNetwork, NeuralScorer
from . import losses
from .distillation import entity_cross_entropy
from .documents import TrainingCorpora, TrainingDocument, all_documents
from .entity_types import type_loss, type_targets
from .loop import Learner
from .word_losses import detector_loss, parser_loss

_WITHOUT_SYNTAX = 0.15  # the share of steps, so that the model also runs with no parser
_WORDS_ALONE = 0.5  # the same, for speakers and paragraphs, where syntax is never given
_SIDE_WEIGHT = 0.5  # of the losses of syntax and of entity types
_ANY_SCHEME = 0.25
_SCHEME_RATE = 4  # its vector starts at zero, and must outgrow the noise of the words' dropout
_DOCUMENTS_A_STEP = 20
_WORDS_A_STEP = 800  # up to which short documents are packed, since a step has a fixed cost
_FEWEST_STEPS = 600  # in an epoch, that packing aims to leave
_MOST_ROUNDS = 4  # of the gold documents, in an epoch of a teacher's
_ENTITY_RATE = 0.004


class Ranking(NamedTuple):
    """What the learner needs to train a ranker, and not a detector alone."""

    data: TrainingData
    scorer: NeuralScorer
    loss: str | None  # None for the approach's own
    cost_scaling: float


class TrainingStep(NamedTuple):
    """For each graph its documents; the scheme to read them by, and whether with no syntax."""

    graphs: Sequence[Sequence[TrainingDocument]]
    scheme: str | None
    bare: bool


class CorefLearner(Learner):
    """The detector's and the ranker's losses, summed."""

    def __init__(
        self,
        network: TorchNetwork,
        corpora: TrainingCorpora,
        weight_decay: float,
        ranking: Ranking | None = None,
    ) -> None:
        super().__init__()
        self.network, self.corpora, self.ranking = network, corpora, ranking
        self.weights = network.module  # as a submodule
        self.weight_decay = weight_decay
        self.entities = ranking.data.entity_scorer() if ranking else None
        self._knows_heads = not lacks_heads(*(item.gold for item in all_documents(corpora)))
        # A teacher's probabilities mean something to a model that picks one antecedent at a time.
        self._is_soft = bool(
            ranking
            and ranking.loss == "marginal"
            and not (self.entities or ranking.data.approach.labels)
        )
        self.judge: Callable[[], tuple[float, str]] | None = None

    def evaluate(self) -> tuple[float, str] | None:
        return self.judge() if self.judge else None

    def rate_share(self, weight: Tensor) -> float:
        if weight is self.network.word_encoder.schemes:
            return _SCHEME_RATE
        if (above := self.network.layers_above.get(weight)) is None:
            return 1
        return rate_share(above, adapts=bool(self.network.config.encoder.lora_rank))

    def decay(self, weight: Tensor) -> float:
        # What pretraining has taught must not fade, nor a vector that few steps move.
        if weight in self.network.layers_above or weight is self.network.word_encoder.schemes:
            return super().decay(weight)
        return self.weight_decay

    def schedule(self, random: np.random.RandomState) -> list[TrainingStep]:
        """What a model has labelled comes once, and gold often enough to be a quarter of it all."""
        gold, taught = (_of_kind(self.corpora, is_taught) for is_taught in (False, True))
        sizes = [sum(len(item.words) for item in all_documents(own)) for own in (gold, taught)]
        rounds = min(_MOST_ROUNDS, max(1, round(sizes[1] / 3 / sizes[0]))) if gold else 0
        steps = [step for _ in range(rounds) for step in self._balanced(gold, random)]
        for name, groups in taught.items():
            packs = _packed([list(group) for group in groups], _step_size(taught), random)
            steps += [self._step(pack, name, random) for pack in packs]
        return [steps[at] for at in random.permutation(len(steps))]

    def _balanced(
        self, corpora: TrainingCorpora, random: np.random.RandomState
    ) -> list[TrainingStep]:
        """Each corpus gets a share of the steps that grows with the square root of its size."""
        size = _step_size(corpora)
        batches = {
            name: _packed(
                [part for group in groups for part in _batches(group, random)], size, random
            )
            for name, groups in corpora.items()
        }
        total, roots = sum(map(len, batches.values())), sum(len(b) ** 0.5 for b in batches.values())
        steps = []
        for name, corpus_batches in batches.items():
            count = max(1, round(total * len(corpus_batches) ** 0.5 / roots))
            rounds = [
                random.permutation(len(corpus_batches))
                for _ in range(math.ceil(count / len(corpus_batches)))
            ]
            chosen = np.concatenate(rounds)[:count]
            steps += [self._step(corpus_batches[at], name, random) for at in chosen]
        return steps

    def _step(
        self, graphs: Sequence[Sequence[TrainingDocument]], name: str, random: np.random.RandomState
    ) -> TrainingStep:
        scheme = name if random.random() > _ANY_SCHEME else None
        bare_share = _WORDS_ALONE if self.network.parser else _WITHOUT_SYNTAX
        return TrainingStep(graphs, scheme, random.random() < bare_share)

    def forward(self, step: TrainingStep) -> Tensor:
        terms = [term for items in step.graphs for term in self._losses(items, step)]
        return torch.stack(terms).sum() / 300

    def _losses(self, items: Sequence[TrainingDocument], step: TrainingStep) -> list[Tensor]:
        network, options = self.network, PredictOptions(scheme_name=step.scheme, repeated=True)
        terms, found = [], []
        for item in items:
            words = item.bare if step.bare else item.words
            read = network.read(words, options)
            if network.parser and read.parse_scores:
                gold = gold_parse(item.syntax, words, item.layers, network.parser.inventories)
                terms.append(_SIDE_WEIGHT * parser_loss(read.parse_scores, gold))
            if network.detector:
                targets = (
                    item.targets._replace(spans=[]) if self._learns_heads(item) else item.targets
                )
                terms.append(detector_loss(network.detector, read.states, words.bounds, targets))
            if network.ranker:
                mentions, probabilities = self._mentions(item, words, read, step.scheme)
                vectors = network.span_vectors(
                    words, read._replace(span_probabilities=probabilities), mentions
                )
                if network.entity_types:
                    right = type_targets(network.entity_types, mentions, item.annotation)
                    terms.append(_SIDE_WEIGHT * type_loss(network.type_scores(vectors), right))
                found.append(
                    DocumentMentions(
                        item.gold.document, read.syntax, mentions, EncodedMentions(vectors)
                    )
                )
        return terms + self._ranking_losses(items, found, step.bare) if network.ranker else terms

    def _learns_heads(self, item: TrainingDocument) -> bool:
        """Whether its heads are only guessed, and those that other corpora teach are better."""
        return self._knows_heads and lacks_heads(item.gold)

    def _mentions(
        self, item: TrainingDocument, words: Words, read: WordStates, scheme: str | None
    ) -> tuple[list[Mention], SpanLogProbabilities]:
        """Those that the detector finds, wrong ones too, and the gold ones that it misses."""
        assert self.ranking
        if not (self.network.detector and (detector := self.network.config.detector)):
            return item.mentions, {}
        gold = item.mentions
        with torch.no_grad():
            best, others, probabilities = candidates([self.network], words, [read.states], scheme)
            if gold and self._learns_heads(item):
                headed = self.network.detector.with_heads(
                    read.states, [words.span(m)[:2] for m in gold]
                )
                gold = list(starmap(words.mention, headed))
        found = [*best, *others]
        if hook := self.ranking.data.approach.find_mentions:
            found = hooked(hook, item.syntax, found)
        by_head = official_protocol(item.gold.document).match == "head" and not lacks_heads(
            item.gold
        )
        heads = {mention.head for mention in found} if by_head else set()
        missed = [mention for mention in gold if mention.head not in heads]
        if detector.coordinations:
            found += coordinations(read.syntax, [*missed, *found])
        return distinct_mentions(words.document, [*missed, *found]), probabilities

    def _ranking_losses(
        self, items: Sequence[TrainingDocument], found: Sequence[DocumentMentions], bare: bool
    ) -> list[Tensor]:
        assert self.ranking and self.network.ranker
        data, shown = self.ranking.data, None
        has_hooks = data.approach.pair_features or data.approach.arc_features
        if bare and has_hooks and not self.network.parser:
            pairs = zip(found, items, strict=True)
            shown = [part._replace(syntax=item.words.syntax) for part, item in pairs]
        example, bound = data.example(
            [item.gold for item in items], found, self.ranking.scorer, shown
        )
        assert isinstance(bound, BoundNetwork)
        scores = bound.logits(example.by_label.arcs)
        costed = self._with_costs(example.by_label, scores)
        terms = [self._arc_loss(example.features, costed, bound, scores)]
        candidates = items[0].gold.annotation.candidates
        if self._is_soft and candidates and candidates[0].probability and len(example.arcs):
            terms = [terms[0] / 2, entity_cross_entropy(example.by_label, scores, candidates) / 2]
        if len(items) == 1:
            graph = example.features.graph
            terms.append(losses.coarse(self.network.ranker, bound.nodes, graph) / 2)
        return terms

    def _with_costs(self, example: Example, scores: Tensor) -> Example:
        assert self.ranking
        if not reads_scores((approach := self.ranking.data.approach).cost):
            return example  # and a GPU need not be waited for
        return with_costs_for(approach, example, in_double(scores.detach()).numpy())

    def _arc_loss(
        self, features: GraphFeatures, example: Example, bound: BoundNetwork, scores: Tensor
    ) -> Tensor:
        assert self.ranking
        data, _, name, margin = self.ranking
        if self.entities:
            values = in_double(scores.detach()).numpy()
            fixed = FixedScores(values, bound.score, bound.entity_vectors())
            inputs = self.entities.encode(features)
            space = self.entities.learn(example, inputs, fixed, margin, _ENTITY_RATE)
            arcs, rows = space.final()
            if arcs is not example.arcs:  # the search has offered others
                example, scores = make_example(data.approach, arcs, Counter()), bound.logits(arcs)
                example = self._with_costs(example, scores)
            if module := self.network.entities:
                met = (indices(part, scores) for part in (arcs.anaphors, space.rows["met"][rows]))
                scores = scores + module(bound.nodes, *met)[:, None]
            if name == "hinge":
                return losses.signed(example, scores, space.rows["gradient"][rows], margin)
        if name is None:
            return plugin_loss(data.approach, example, scores)
        loss = losses.marginal if name == "marginal" else losses.hinge
        return loss(data.approach, example, scores, margin)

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


def _of_kind(corpora: TrainingCorpora, is_taught: bool) -> TrainingCorpora:
    chosen = {
        name: [group for group in groups if is_prediction(group[0].gold.annotation) == is_taught]
        for name, groups in corpora.items()
    }
    return {name: groups for name, groups in chosen.items() if groups}


def _step_size(corpora: TrainingCorpora) -> int:
    words = sum(len(item.words) for item in all_documents(corpora))
    return min(_WORDS_A_STEP, words // _FEWEST_STEPS)


def _batches(
    group: Sequence[TrainingDocument], random: np.random.RandomState
) -> list[list[TrainingDocument]]:
    """A large group in random parts, which keep a topic's documents together."""
    order = sorted(
        random.permutation(len(group)).tolist(),
        key=lambda at: group[at].gold.document.metadata.get("topic", ""),
    )
    parts = np.array_split(order, math.ceil(len(group) / _DOCUMENTS_A_STEP))
    return [[group[at] for at in part] for part in parts]


def _packed(
    graphs: Sequence[list[TrainingDocument]], size: int, random: np.random.RandomState
) -> list[list[list[TrainingDocument]]]:
    """In random packs of at most `size` words. A longer graph is a pack by itself."""
    packs, room = list[list[list[TrainingDocument]]](), 0
    for at in random.permutation(len(graphs)):
        words = sum(len(item.words) for item in graphs[at])
        if words > room:
            packs.append([])
            room = size
        packs[-1].append(graphs[at])
        room -= words
    return packs
