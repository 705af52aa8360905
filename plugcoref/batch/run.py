"""One run of a model over the documents of some files."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, replace
from typing import Any

from ..api.model import Model, parts_of, with_run_options
from ..corpus import Annotated
from ..corpus.given_inputs import Task
from ..formats.inputs import read_inputs
from ..util.errors import EndpointChanged, PlugcorefError, warn
from ..util.progress import Progress
from ..util.provenance import follows_plugins, loaded_code
from ..util.replies import Replies
from . import workers
from .journal import Journal
from .working import WorkerSpec, worker_spec

_SHORT_RUN = 3  # seconds


@dataclass(frozen=True, kw_only=True)
class BatchRun:
    model: Model
    model_paths: Sequence[str]
    options: Mapping[str, Any]  # that the model was opened with
    keywords: Mapping[str, Any]  # of `Model.predict`
    output: str  # by which a stopped run is known again
    any_name: bool = False  # as in `read_inputs`
    jobs: int = 1
    scheduler: str | None = None

    def results(
        self, files: Sequence[str], stack: ExitStack, progress: Progress
    ) -> Iterator[Annotated | PlugcorefError]:
        """In the input's order, with an error in place of each bad document.

        The work done is kept for a rerun, unless `stack` closes with no error.
        """
        gold = self.keywords["mentions_are_gold"]
        tasks = (
            item
            if isinstance(item, PlugcorefError)
            else Task(item.document, item.annotation.mentions if gold else None)
            for item in read_inputs(files, gold_mentions=gold, any_name=self.any_name)
        )
        if parts_of(self.model).spans_documents:
            yield from self._together(list(tasks))
            return
        spec = worker_spec(self.model, self.model_paths, self.options, self.keywords)
        is_here = self.jobs == 1 and not self.scheduler
        # A plugin's files are noted before they can change, and an endpoint's replies at once.
        may_wait = is_here and parts_of(self.model).pipeline and not follows_plugins()
        journal = Journal(self.output, spec.name, _SHORT_RUN if may_wait else 0)
        # What another model has said must not be resumed either.
        stack.push(lambda error, *_: journal.close(finished=error in (None, EndpointChanged)))
        pool = stack.enter_context(self._pool(spec, journal.replies))
        yield from workers.run(tasks, *pool, journal)
        if journal.reused:
            progress.say(f"Resumed: {journal.reused} documents were done by an earlier run")

    def _together(
        self, tasks: Sequence[Task | PlugcorefError]
    ) -> Iterator[Annotated | PlugcorefError]:
        if self.jobs > 1 or self.scheduler:
            warn("entities span documents, so one process resolves them all")
        yield from (task for task in tasks if isinstance(task, PlugcorefError))
        good = [task for task in tasks if not isinstance(task, PlugcorefError)]
        documents, mentions = [task.document for task in good], [task.mentions for task in good]
        yield from self.model.predict_all(documents, mentions=mentions, **self.keywords)

    def _pool(
        self, spec: WorkerSpec, replies: Replies | None
    ) -> AbstractContextManager[tuple[workers.Submit, int]]:
        if self.scheduler:  # on whose machines nobody would remove the replies
            return workers.cluster(replace(spec, code=loaded_code()), self.scheduler)
        if self.jobs > 1:
            return workers.processes(replace(spec, replies=replies, code=loaded_code()), self.jobs)
        return workers.here(with_run_options(self.model, replies=replies), self.keywords)
