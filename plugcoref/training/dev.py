"""Scores a model in training on the dev documents, and chooses its thresholds there."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import product
from statistics import fmean
from typing import Any, NamedTuple

from ..corpus import Annotated
from ..corpus.annotation import lacks_heads
from ..corpus.editing import without_empty_nodes
from ..corpus.given_inputs import Task
from ..corpus.grouping import annotated_groups
from ..corpus.joining import split_annotation
from ..evaluation import Scores, score
from ..features.arc_memory import ArcMemory
from ..graph.arrays import Floats
from ..pipeline.calibration import fit_calibration, judged_links
from ..pipeline.finding import task_of
from ..pipeline.instance import Instance
from ..pipeline.pipeline import Pipeline, protocol_name, usual_calibration, wants_threshold
from ..plugins.backends import GOLD
from ..protocols import DevScore, DocumentMentions, Encoding, PredictOptions
from ..settings import other_relation
from .plan import TrainingPlan, default_scheme, named_schemes

_THRESHOLDS = [step / 20 for step in range(2, 19)]


class _ScoredGraph(NamedTuple):
    found: Sequence[DocumentMentions]
    instance: Instance
    scores: Floats


class DevScorer:
    """Keeps the dev documents' graphs from one epoch to the next, where they stay the same."""

    def __init__(self, plan: TrainingPlan) -> None:
        self._plan, self._settings, self._memory = plan, plan.settings, ArcMemory()
        self._has_probabilities = False  # whether the clusterer has given any
        self._kept: dict[str, list[_ScoredGraph]] = {}

    def evaluate(
        self,
        pipeline: Pipeline,
        only: Collection[str | None] | None = None,
        *,
        is_fixed: bool = False,
    ) -> DevScore:
        """`only` has the schemes to score. `is_fixed` says that the finder is always the same."""
        schemes = {name: self._options(name).scheme_name for name in self._plan.dev}
        schemes = {name: own for name, own in schemes.items() if only is None or own in only}
        scored = {name: self._scored(pipeline, name, is_fixed) for name in schemes}

        relation = other_relation(self._settings)

        def results(threshold: float | None) -> dict[str, Scores]:
            return {n: self._scores(pipeline, n, graphs, threshold) for n, graphs in scored.items()}

        def mean(found: dict[str, Scores]) -> float:
            return fmean(
                scores[relation].f1 if relation else scores.conll for scores in found.values()
            )

        best, note = None, ""
        if wants_threshold(pipeline.approach):
            best = max(_THRESHOLDS, key=lambda threshold: mean(results(threshold)))
            note = f", threshold {best:g}"
        found = results(best)
        gold = ", GOLD mentions" if self._settings.mentions == GOLD else ""
        parts = (
            f"{name if len(found) > 1 else 'dev'} "
            f"{relation or 'CoNLL'} F1 {mean({name: scores}):.2f} "
            f"(mentions {scores['mentions'].f1:.1f}; {scores.protocol}{gold})"
            for name, scores in found.items()
        )
        by_scheme = {}
        for scheme in dict.fromkeys(schemes.values()):
            own = {name: scores for name, scores in found.items() if schemes[name] == scheme}
            by_scheme[scheme] = mean(own), fmean(scores["zero"].f1 for scores in own.values())
        return DevScore(mean(found), ", ".join(parts) + note, by_scheme, best)

    def tuned(self, pipeline: Pipeline, *, says: bool) -> Pipeline:
        """With the thresholds and the calibration that its clusterer takes. `says` its score."""

        def with_decisions(**changes: Any) -> Pipeline:
            return replace(pipeline, decisions=replace(pipeline.decisions, **changes))

        if not self._plan.dev:
            return with_decisions(calibration=usual_calibration(pipeline.scorer))
        threshold = None
        if says or wants_threshold(pipeline.approach):
            result = self.evaluate(pipeline)
            threshold = result.threshold
            if says:
                self._plan.progress.say(result.line)
        pipeline = with_decisions(threshold=threshold)
        if self._settings.scope == "document":
            return with_decisions(calibration=self._calibration(pipeline))
        return (
            pipeline
            if threshold is None
            else with_decisions(thresholds=self._other_thresholds(pipeline))
        )

    def _other_thresholds(self, pipeline: Pipeline) -> dict[str, float]:
        """One for each easier way of running a cross-document model that the dev data allows.

        Within one story, or among gold mentions, fewer pairs are wrong and a lower one does better.
        """
        documents = (gold.document for corpus in self._plan.dev.values() for gold in corpus)
        splits = ["none", *["gold"] * all("subtopic" in each.metadata for each in documents)]
        thresholds = {}
        for mentions, subtopics in product({self._settings.mentions, GOLD}, splits):
            settings = replace(self._settings, mentions=mentions, subtopics=subtopics)
            best = DevScorer(replace(self._plan, settings=settings)).evaluate(pipeline).threshold
            assert best is not None
            thresholds[protocol_name(mentions == GOLD, subtopics != "none")] = best
        return dict(sorted(thresholds.items()))

    def _calibration(self, pipeline: Pipeline) -> tuple[float, float] | None:
        if not self._has_probabilities:
            return None
        pairs = (
            (key, result)
            for name, keys in self._plan.dev.items()
            for key in keys
            for result in pipeline.resolve([self._task(pipeline, key)], self._options(name))
        )
        judged = list(judged_links(pairs))
        return fit_calibration(judged) if judged else None

    def _options(self, corpus: str) -> PredictOptions:
        schemes = named_schemes(self._plan)
        name = corpus if corpus in schemes else self._settings.scheme
        return PredictOptions(
            settings=self._settings,
            scheme=schemes[name] if name else default_scheme(self._plan),
            scheme_name=name,
            repeated=True,
            mention_cache=self._plan.mention_cache,
        )

    def _task(self, pipeline: Pipeline, gold: Annotated) -> Task:
        task = task_of(gold, self._settings.mentions == GOLD)
        if task.mentions is None and "zeros" in pipeline.finder.provides:
            return Task(without_empty_nodes(gold.document))  # which would give the zeros away
        return task

    def _scored(self, pipeline: Pipeline, name: str, is_fixed: bool) -> list[_ScoredGraph]:
        graphs = [graph[:2] for graph in self._kept.get(name, ())] or self._found(pipeline, name)
        scored = [
            _ScoredGraph(found, each, each.score(pipeline.scorer, found)) for found, each in graphs
        ]
        is_fixed &= not isinstance(pipeline.scorer, Encoding)
        if is_fixed and not any(graph.instance.is_pruned for graph in scored):
            self._kept[name] = scored
        return scored

    def _found(
        self, pipeline: Pipeline, name: str
    ) -> Iterator[tuple[Sequence[DocumentMentions], Instance]]:
        options, settings = self._options(name), self._settings
        for group in annotated_groups(self._plan.dev[name], settings.scope, settings.subtopics):
            found = [pipeline.find(self._task(pipeline, gold), options) for gold in group]
            yield found, pipeline.instance(found, self._memory)

    def _scores(
        self, pipeline: Pipeline, name: str, scored: Sequence[_ScoredGraph], threshold: float | None
    ) -> Scores:
        options, response = self._options(name), list[Annotated]()
        across = self._settings.scope != "document"
        for number, (found, instance, scores) in enumerate(scored):
            annotation = pipeline.decide(instance, scores, options, threshold)
            self._has_probabilities |= any(link.probability for link in annotation.links[:1])
            documents = [part.document for part in found]
            if across:
                response += split_annotation(documents, annotation, f"g{number}")
            else:
                response.append(Annotated(documents[0], annotation))
        key = self._plan.dev[name]
        match = "exact" if key and lacks_heads(*key) else None
        return score(key, response, match=match, scope="corpus" if across else None)
