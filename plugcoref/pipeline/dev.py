"""Scores a model in training on the dev documents, and chooses thresholds there."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from statistics import fmean
from typing import Any, NamedTuple

from ..corpus import Annotated
from ..corpus.editing import without_empty_nodes
from ..corpus.joining import split_annotation
from ..evaluation import Scores, score
from ..features.arc_memory import ArcMemory
from ..graph.arcs import Floats
from .calibration import fit_calibration, judged_links
from .choosing import GOLD
from .graph_training import GraphTraining, task_of
from .grouping import annotated_groups
from .instance import Instance
from .resolver import GraphResolver, protocol_name, wants_threshold
from .stages import Found, Request, Task, request_for

_THRESHOLDS = [step / 20 for step in range(2, 19)]


class DevResult(NamedTuple):
    conll: float  # the mean over corpora
    line: str
    resolver: GraphResolver  # with the threshold that gave it
    zeros: float = 0  # their F1, as a mean over the corpora


class _Graph(NamedTuple):
    found: Sequence[Found]
    instance: Instance


class Dev:
    """`fixed` says that the mentions and arcs are the same for every model that will be scored."""

    def __init__(self, graphs: GraphTraining, *, fixed: bool, settings: Any = None) -> None:
        self._graphs, self._fixed = graphs, fixed
        self._settings = graphs.settings if settings is None else settings
        self._keys = graphs.training.dev
        self._kept: dict[str, list[_Graph]] = {}
        self._memory = ArcMemory()

    def __bool__(self) -> bool:
        return any(self._keys.values())

    def evaluate(self, resolver: GraphResolver) -> DevResult:
        scored = {name: list(self._scored(resolver, name)) for name in self._keys}

        def results(threshold: float | None) -> dict[str, Scores]:
            return {
                name: self._scores(resolver, name, graphs, threshold)
                for name, graphs in scored.items()
            }

        def mean(found: dict[str, Scores]) -> float:
            return fmean(scores.conll for scores in found.values())

        best, note = None, ""
        if wants_threshold(resolver.approach):
            best = max(_THRESHOLDS, key=lambda threshold: mean(results(threshold)))
            note = f", threshold {best:g}"
        found = results(best)
        gold = ", GOLD mentions" if self._settings.mentions == GOLD else ""
        parts = (
            f"{name if len(found) > 1 else 'dev'} CoNLL F1 {scores.conll:.2f} "
            f"(mentions {scores['mentions'].f1:.1f}; {scores.protocol}{gold})"
            for name, scores in found.items()
        )
        zeros = fmean(scores["zero"].f1 for scores in found.values())
        line = ", ".join(parts) + note
        return DevResult(mean(found), line, replace(resolver, threshold=best), zeros)

    def with_other_thresholds(self, resolver: GraphResolver) -> GraphResolver:
        """One for each easier way of running a cross-document model that the dev data allows.

        Within one story, or among gold mentions, fewer pairs are wrong and a lower one does better.
        """
        if resolver.threshold is None or self._settings.scope == "document":
            return resolver
        documents = [gold.document for corpus in self._keys.values() for gold in corpus]
        splits = ["none", "gold"][
            : 1 + all("subtopic" in document.metadata for document in documents)
        ]
        thresholds = {}
        for mentions, subtopics in product({self._settings.mentions, GOLD}, splits):
            settings = replace(self._settings, mentions=mentions, subtopics=subtopics)
            tuned = Dev(self._graphs, fixed=False, settings=settings).evaluate(resolver).resolver
            assert tuned.threshold is not None
            thresholds[protocol_name(mentions == GOLD, subtopics != "none")] = tuned.threshold
        return replace(resolver, thresholds=dict(sorted(thresholds.items())))

    def with_calibration(self, resolver: GraphResolver) -> GraphResolver:
        """Where the clusterer gives its links probabilities."""
        if not resolver.takes_hints or self._settings.scope != "document":
            return resolver
        pairs = (
            (key, result)
            for name, keys in self._keys.items()
            for key in keys
            for result in resolver.resolve([self._task(resolver, key)], self._request(name))
        )
        judged = list(judged_links(pairs))
        return replace(resolver, calibration=fit_calibration(judged)) if judged else resolver

    def _request(self, corpus: str) -> Request:
        summary = self._graphs.summary
        scheme = corpus if corpus in summary.get("schemes", ()) else None
        request = request_for(summary, self._settings, None, scheme)
        return replace(request, repeated=True, remembered=self._graphs.training.remembered)

    def _task(self, resolver: GraphResolver, gold: Annotated) -> Task:
        task = task_of(gold, self._settings.mentions == GOLD)
        if task.mentions is None and resolver.finder.adds_zeros:  # empty nodes would give them away
            return Task(without_empty_nodes(gold.document))
        return task

    def _scored(self, resolver: GraphResolver, name: str) -> Iterator[tuple[_Graph, Floats]]:
        graphs: Iterable[_Graph] = self._kept.get(name) or self._found(resolver, name)
        if self._fixed:
            graphs = self._kept[name] = list(graphs)
        return ((graph, graph.instance.score(resolver.scorer, graph.found)) for graph in graphs)

    def _found(self, resolver: GraphResolver, name: str) -> Iterator[_Graph]:
        request, settings = self._request(name), self._settings
        for group in annotated_groups(self._keys[name], settings.scope, settings.subtopics):
            found = [resolver.find(self._task(resolver, gold), request) for gold in group]
            yield _Graph(found, resolver.instance(found, self._memory))

    def _scores(
        self,
        resolver: GraphResolver,
        name: str,
        scored: Sequence[tuple[_Graph, Floats]],
        threshold: float | None,
    ) -> Scores:
        request, response = self._request(name), list[Annotated]()
        across = self._settings.scope != "document"
        for number, ((found, instance), scores) in enumerate(scored):
            annotation = resolver.decide(instance, scores, request, threshold)
            documents = [part.document for part in found]
            if across:
                response += split_annotation(documents, annotation, f"g{number}")
            else:
                response.append(Annotated(documents[0], annotation))
        return score(self._keys[name], response, scope="corpus" if across else None)
