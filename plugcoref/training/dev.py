"""Scores a model in training on the dev documents, and chooses thresholds there."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from copy import copy
from itertools import product
from statistics import fmean
from typing import NamedTuple

from ..clusterers import AverageLink
from ..corpus import Annotated
from ..corpus.editing import without_empty_nodes
from ..corpus.joining import split_annotation
from ..evaluation import Scores, score
from ..models.base import Request, Task
from ..models.graph_model import GraphModel, setting_name
from ..models.graphs import Found
from ..structures.arcs import Arcs
from ..structures.inference import Floats
from .job import Job

_THRESHOLDS = [step / 20 for step in range(2, 19)]


class _Scored(NamedTuple):
    found: Sequence[Found]
    arcs: Arcs
    scores: Floats


def _request(model: GraphModel, corpus: str) -> Request:
    return model._request(None, corpus if corpus in model._config.get("schemes", ()) else None, 0)


class Dev:
    """`fixed` says that the mentions found are the same for every model that will be scored."""

    def __init__(self, job: Job, *, fixed: bool) -> None:
        self._job, self._fixed = job, fixed
        self._tasks = {
            name: [list(map(self._task, group)) for group in job.groups(corpus)]
            for name, corpus in job.dev.items()
        }
        self._found: dict[str, list[list[Found]]] = {}

    def __bool__(self) -> bool:
        return any(self._tasks.values())

    def _task(self, gold: Annotated) -> Task:
        if self._job.config["mentions"] == "learned":  # empty nodes would give the zeros away
            return Task(without_empty_nodes(gold.document), None)
        return self._job.task(gold)

    def _scored(self, model: GraphModel, name: str) -> Iterator[_Scored]:
        scheme = _request(model, name).scheme
        if not (self._fixed and name in self._found):
            self._found[name] = [[model._find(t, scheme) for t in g] for g in self._tasks[name]]
        return (_Scored(found, *model._scored(found)) for found in self._found[name])

    def _scores(self, model: GraphModel, name: str, scored: Sequence[_Scored]) -> Scores:
        request, response = _request(model, name), list[Annotated]()
        across = model._config["scope"] != "document"
        for number, (found, arcs, scores) in enumerate(scored):
            annotation = model._decided(arcs, scores, request)
            documents = [own.document for own in found]
            if across:
                response += split_annotation(documents, annotation, f"g{number}")
            else:
                response.append(Annotated(documents[0], annotation))
        return score(self._job.dev[name], response, scope="corpus" if across else None)

    def evaluate(self, model: GraphModel) -> tuple[float, str]:
        """The mean CoNLL F1 over corpora, and a line about it. Sets the model's threshold."""
        scored = {name: list(self._scored(model, name)) for name in self._tasks}

        def results(threshold: float | None) -> dict[str, Scores]:
            if threshold is not None:
                model._config["threshold"] = threshold
            return {name: self._scores(model, name, own) for name, own in scored.items()}

        def mean(found: dict[str, Scores]) -> float:
            return fmean(scores.conll for scores in found.values())

        best, note = None, ""
        if model._approach.cluster == AverageLink():
            best = max(_THRESHOLDS, key=lambda threshold: mean(results(threshold)))
            note = f", threshold {best:g}"
        found = results(best)
        gold = ", GOLD mentions" if model._config["mentions"] == "gold" else ""
        parts = (
            f"{name if len(found) > 1 else 'dev'} CoNLL F1 {scores.conll:.2f} "
            f"(mentions {scores['mentions'].f1:.1f}; {scores.protocol}{gold})"
            for name, scores in found.items()
        )
        return mean(found), ", ".join(parts) + note


def choose_other_thresholds(job: Job, model: GraphModel) -> None:
    """A threshold for each easier way of running a cross-document model that the dev data allows.

    Within one story, or among gold mentions, fewer pairs are wrong and a lower one does better.
    """
    if "threshold" not in model._config or model._config["scope"] == "document":
        return
    documents = [gold.document for corpus in job.dev.values() for gold in corpus]
    splits = ["none", "gold"][: 1 + all("subtopic" in own.metadata for own in documents)]
    main, thresholds = model._config["threshold"], {}
    for mentions, subtopics in product({job.config["mentions"], "gold"}, splits):
        variant = copy(job)
        variant.config = job.config | {"mentions": mentions, "subtopics": subtopics}
        Dev(variant, fixed=False).evaluate(model)
        thresholds[setting_name(mentions == "gold", subtopics != "none")] = model._config[
            "threshold"
        ]
    model._config |= {"threshold": main, "thresholds": dict(sorted(thresholds.items()))}
