"""Trains one system with one seed and predicts with it, in this process or in several."""

from __future__ import annotations

import time
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ..api.model import adds_zeros, remembering
from ..api.pickling import by_name
from ..api.training import Plan
from ..batch.records import Record, to_record
from ..corpus.editing import without_empty_nodes
from ..errors import PlugcorefError, PlugcorefWarning
from ..pipeline.choosing import GOLD
from ..pipeline.stages import Remembered
from ..processes import process_pool
from ..provenance import Code, loaded_code
from .splits import Data


class Job(NamedTuple):
    system: str
    arguments: Mapping[str, Any]  # of `train`, with the seed
    data: int  # which of the experiment's
    fold: int | None


class Outcome(NamedTuple):
    records: list[Record]
    history: list[dict[str, Any]]
    seconds: float
    warnings: list[str]
    code: Code


class Runner:
    """Its runs share the mentions and attributes of their documents."""

    def __init__(self, data: Sequence[Data]) -> None:
        self._data = data
        self._remembered: Remembered = {}

    def run(self, job: Job) -> Outcome:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("default", PlugcorefWarning)
            try:
                result = self._run(job)
            except PlugcorefError as error:
                cause = f"{error.cause} (in the system {job.system!r})"
                raise PlugcorefError(cause, error.path, error.line) from error
        said = [str(w.message) for w in caught if w.category is PlugcorefWarning]
        for other in (w for w in caught if w.category is not PlugcorefWarning):
            warnings.warn_explicit(other.message, other.category, other.filename, other.lineno)
        return Outcome(*result, said, loaded_code())

    def _run(self, job: Job) -> tuple[list[Record], list[dict[str, Any]], float]:
        training, shown, key = self._data[job.data].split(job.fold)
        started = time.process_time()
        model = Plan(job.arguments, training, shown or None).run(remembered=self._remembered)
        seconds, config = time.process_time() - started, model.config
        documents, mentions = [gold.document for gold in key], None
        if config["mentions"] == GOLD:
            mentions = [gold.annotation.mentions for gold in key]
        elif adds_zeros(model):  # which empty nodes would give away
            documents = list(map(without_empty_nodes, documents))
        response = remembering(model, self._remembered).predict_all(
            documents, mentions=mentions, mentions_are_gold=True
        )
        records = [to_record(g.document, result) for g, result in zip(key, response, strict=True)]
        return records, config.get("history", []), seconds


def outcomes(
    jobs: Sequence[Job], data: Sequence[Data], processes: int
) -> Iterator[tuple[int, Outcome]]:
    """Each with its job's position, as they finish."""
    if min(processes, len(jobs)) <= 1:
        yield from enumerate(map(Runner(data).run, jobs))
        return
    import loky

    with process_pool(min(processes, len(jobs)), _start, data) as pool:
        portable = (job._replace(arguments=by_name(job.arguments)) for job in jobs)
        futures = {pool.submit(_work, job): at for at, job in enumerate(portable)}
        yield from ((futures[future], future.result()) for future in loky.as_completed(futures))


_runners: list[Runner] = []


def _start(data: Sequence[Data]) -> None:
    _runners.append(Runner(data))


def _work(job: Job) -> Outcome:
    return _runners[0].run(job)
