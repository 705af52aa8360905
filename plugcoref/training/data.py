"""The `TrainingData` that backends and finders are given."""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property
from itertools import chain, takewhile, tee
from typing import Any, cast

from ..corpus import Annotated
from ..corpus.document import contents_of
from ..corpus.grouping import annotated_groups
from ..corpus.scheme import Scheme
from ..features.arc_memory import ArcMemory
from ..features.weights import unpack
from ..history import Epoch, EpochLog
from ..modelfile.config import DecisionConfig
from ..pipeline.finding import find, task_of
from ..pipeline.instance import fixed_scores, scores_of
from ..pipeline.pipeline import Pipeline
from ..plugins.backends import GOLD
from ..protocols import (
    ArcScorer,
    DevScore,
    DocumentMentions,
    GraphScorer,
    MentionFinder,
    PredictOptions,
    Trained,
    TrainedFinder,
    TrainingData,
    TrainingExample,
)
from ..search.entities import EntityScorer
from ..search.examples import with_costs_for
from ..settings import other_relation
from ..state import section
from ..util.errors import PlugcorefError, warn
from ..util.garbage import paused_for_each
from ..util.plugin_errors import mistake, plugin_errors
from ..util.provenance import bodies_of, files_digest
from ..util.settings import make_settings, recorded_settings
from .dev import DevScorer
from .examples import ExampleMaker, Group
from .plan import TrainingPlan
from .preparation import prepared

_ENTITY_EPOCHS, _ENTITY_RATE, _ENTITY_MARGIN = 3, 0.004, 0.25


class TrainingSet(TrainingData):
    """The documents, examples and dev scores of one training. The protocol describes it."""

    def __init__(self, plan: TrainingPlan) -> None:
        self.plan, self.maker, self.log = plan, ExampleMaker(plan), EpochLog(plan.callback)
        self.approach, self.settings, self.given = plan.assembly.approach, plan.settings, plan.given
        self.conventions, self.progress, self.dev = plan.conventions, plan.progress, plan.dev
        self.checkpoint, self.counts, self.features = (
            plan.checkpoint,
            self.maker.counts,
            self.maker.features,
        )
        self.initial = plan.start.initial(plan.backend, "backend") if plan.start else None
        self.dev_scorer = DevScorer(plan)
        self.has_used_jobs = self.has_evaluated = False
        self._examples: Iterator[TrainingExample] | None = None
        self._memory, self._epochs = ArcMemory(), 0

    @cached_property
    def finder(self) -> TrainedFinder:
        """The one that `-mentions` names, which is trained when it is first needed."""
        owner, start = self.plan.finder, self.plan.start
        assert owner
        data = copy(self)
        data.log, data.initial = EpochLog(), start.initial(owner, "finder") if start else None
        inherited = owner.plugin.inherited_settings(data.initial.settings) if data.initial else {}
        settings: Any = make_settings(owner.Settings, {**inherited, **self.given})
        with plugin_errors(fit := owner.plugin.fit):
            trained = fit(data, settings)
        if not (isinstance(trained, TrainedFinder) and isinstance(trained.finder, MentionFinder)):
            raise mistake(fit, "must return a TrainedFinder of a plugcoref.MentionFinder")
        for_training = trained.for_training or trained.finder
        return TrainedFinder(trained.finder, for_training, trained.settings or settings)

    def documents(self) -> Mapping[str, Sequence[Annotated]]:
        return self.plan.corpora.in_memory()

    def scheme(self, corpus: str) -> Scheme:
        return self.plan.corpora.scheme(corpus)

    def mentions(self, gold: Annotated) -> DocumentMentions:
        options = PredictOptions(
            settings=self.settings, repeated=True, mention_cache=self.plan.mention_cache
        )
        task, finder = task_of(gold, self.settings.mentions == GOLD), self.finder.for_training
        assert finder
        found = find(task, finder, self.approach.find_mentions, self.conventions, options)
        return found._replace(encoding=None)

    def examples(
        self,
        mentions: Callable[[Annotated], DocumentMentions] | None = None,
        templates: str = "default",
    ) -> Iterator[TrainingExample]:
        if mentions:
            return self._made(self._groups(mentions), templates, self._memory)
        if self._examples is None:
            self._examples = self._made(self._found_groups(self.finder.finder), templates, None)
        self._examples, examples = tee(self._examples)
        return examples

    def _made(
        self,
        groups: Iterable[tuple[Group, Sequence[DocumentMentions]]],
        templates: str,
        memory: ArcMemory | None,
    ) -> Iterator[TrainingExample]:
        for example in paused_for_each(self.maker.examples(groups, templates, memory)):
            self.features = self.maker.features
            yield example
        if memory is None:  # or these are not the mentions that will be trained on
            self.maker.report()

    def _groups(
        self, mentions: Callable[[Annotated], DocumentMentions]
    ) -> Iterator[tuple[Group, list[DocumentMentions]]]:
        for corpus in self.plan.corpora.once().values():
            groups = annotated_groups(corpus, self.settings.scope, self.settings.subtopics)
            for group in self.progress.bar(groups, "Reading"):
                yield group, list(map(mentions, group))

    def _found_groups(
        self, finder: MentionFinder
    ) -> Iterator[tuple[Group, list[DocumentMentions]]]:
        plan, is_alone = self.plan, self.settings.scope == "document"
        if not (plan.jobs > 1 and finder.is_fixed and is_alone) or self.approach.find_mentions:
            yield from self._groups(self.mentions)
            return
        self.has_used_jobs = True
        documents = chain.from_iterable(plan.corpora.once().values())
        tasks = ((gold, task_of(gold, self.settings.mentions == GOLD)) for gold in documents)
        results = prepared(tasks, finder, self.conventions, plan.jobs)
        for gold, found in self.progress.bar(results, "Reading"):
            yield [gold], [found or self.mentions(gold)]

    def example(
        self,
        group: Sequence[Annotated],
        mentions: Sequence[DocumentMentions],
        scorer: ArcScorer,
        shown: Sequence[DocumentMentions] | None = None,
    ) -> tuple[TrainingExample, GraphScorer]:
        instance = self.maker.instance(group, mentions, Counter(), self._memory, shown)
        bound = scorer.bind(instance.describe(self.features), mentions)
        with instance.bound(bound):
            return self.maker.example(instance, Counter()), bound

    def entity_scorer(self) -> EntityScorer | None:
        if not self.approach.build_entities:
            return None
        templates, arc_features = self.maker.entity_templates, self.maker.features.arc_features
        scorer = EntityScorer(self.approach, templates, arc_features=arc_features)
        if (start := self.plan.start) and (stored := start.pipeline.entities):
            arrays = section("entities", start.file.arrays)
            scorer.weights.array[:] = unpack(stored.hash_bits, arrays).array
        return scorer

    def epochs(self, count: int) -> Iterator[int]:
        self._epochs = count
        return takewhile(lambda _: not self.log.is_stopped, range(1, count + 1))

    def end_epoch(
        self,
        trained: Trained | None,
        *,
        loss: float | None = None,
        updates: int | None = None,
        note: str = "",
    ) -> Epoch:
        result = self.evaluate(trained) if trained and self.dev else None
        loss, updates = (
            None if loss is None else float(loss),
            None if updates is None else int(updates),
        )
        epoch = Epoch(len(self.log.epochs) + 1, loss, updates, result.conll if result else None)
        parts = [
            "" if loss is None else f"loss {loss:.3f}",
            "" if updates is None else f"{updates:,} updates",
            note,
            result.line if result else "",
        ]
        title = f"Epoch {epoch.number}" + f"/{self._epochs}" * bool(self._epochs)
        self.progress.say(f"{title}: {', '.join(filter(None, parts))}".removesuffix(": "))
        self.log.add(epoch)
        return epoch

    def evaluate(self, trained: Trained, schemes: Collection[str | None] | None = None) -> DevScore:
        self.has_evaluated, pipeline = True, self.pipeline(trained)
        return self.dev_scorer.evaluate(pipeline, schemes, is_fixed=trained.finder is None)

    def pipeline(self, trained: Trained) -> Pipeline:
        scorer, finder = cast("ArcScorer", trained.scorer), trained.finder or self.finder.finder
        shares = {}
        if (relation := other_relation(self.settings)) and self.counts["mentions"]:
            shares[relation] = self.counts[f"{relation} anaphors"] / self.counts["mentions"]
        return Pipeline(
            approach=self.approach,
            conventions=self.maker.conventions(),
            features=self.features,
            finder=finder,
            scorer=scorer,
            entities=trained.entities or self._entities_on_top(scorer),
            anaphoricity=self.plan.anaphoricity,
            requires=self.maker.requires(scorer, finder),
            decisions=DecisionConfig(thresholds=shares),
        )

    def _entities_on_top(self, scorer: ArcScorer) -> EntityScorer | None:
        """The weights of entity features, which add to a backend's finished scores."""
        if not self.approach.build_entities or self.approach.score_arcs:
            return self.entity_scorer()
        examples, entities, scored = list(self.examples()), self.entity_scorer(), []
        assert entities
        for example in examples:
            bound = scorer.bind(example.features, example.mentions)
            scores = scores_of(bound, example.arcs, self.approach)
            own = with_costs_for(self.approach, example.by_label, scores)
            fixed = fixed_scores(bound, scores, self.approach)
            scored.append((own, entities.encode(example.features), fixed))
        for inputs in scored * _ENTITY_EPOCHS:
            entities.learn(*inputs, _ENTITY_MARGIN, _ENTITY_RATE)
        return entities.averaged()

    def fingerprint(self) -> str:
        settings, start = recorded_settings(self.settings), self.plan.start
        run: list[object] = [
            settings,
            self.plan.assembly.names,
            self.features.templates,
            list(self.dev),
        ]
        run += [files_digest(settings.values()), bodies_of(vars(self.approach))]
        digest = hashlib.sha256(json.dumps(run, sort_keys=True).encode())
        for array in start.file.arrays.values() if start else ():
            digest.update(array.tobytes())
        for corpus in (*self.documents().values(), *self.dev.values()):
            digest.update(b"\0")
            for document, annotation in corpus:
                digest.update(repr((contents_of(document), annotation.entities)).encode())
        return digest.hexdigest()

    def warn_unused(self, names: Iterable[str], reason: str) -> None:
        for name in (name for name in names if name in self.given):
            warn(f"{name} has no effect, since {reason}")

    def plugin_error(self, cause: str, word: str) -> PlugcorefError:
        return self.plan.assembly.mistake(cause, word)
