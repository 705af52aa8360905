"""Runs a model over tasks in this process, in others, or on a Dask cluster; results keep order."""

from __future__ import annotations

import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from ..api.model import Model, parts_of
from ..corpus import Annotated
from ..corpus.document import document_error
from ..corpus.given_inputs import Task
from ..util.errors import FatalError, PlugcorefError, warn
from ..util.extras import require
from ..util.processes import process_pool, shared_value
from .journal import Journal
from .records import from_record
from .working import WorkerSpec, WorkResult, attempt, work

Submit = Callable[[Task], Callable[[], WorkResult]]  # starts a task, and gives a way to wait for it

_BATCH = 200  # documents


class _Batches:
    """Gives the model all the tasks that are started at once. They are waited for in order."""

    def __init__(self, model: Model, keywords: Mapping[str, Any]) -> None:
        self._model, self._keywords = model, keywords
        self._started, self._outcomes = list[Task](), iter(list[WorkResult]())

    def submit(self, task: Task) -> Callable[[], WorkResult]:
        self._started.append(task)
        return self._wait

    def _wait(self) -> WorkResult:
        if outcome := next(self._outcomes, None):
            return outcome
        self._outcomes, self._started = self._run(deque(self._started)), []
        return next(self._outcomes)

    def _run(self, tasks: deque[Task]) -> Iterator[WorkResult]:
        documents, mentions = [task.document for task in tasks], [task.mentions for task in tasks]
        with suppress(PlugcorefError):  # then each is tried alone, which shows whose error it is
            for result in self._model.predict_all(documents, mentions=mentions, **self._keywords):
                tasks.popleft()
                yield WorkResult(result, [], {})
        yield from (attempt(self._model, self._keywords, task) for task in tasks)


def _work_in_process(task: Task) -> WorkResult:
    return work(shared_value(), task)


@contextmanager
def here(model: Model, keywords: Mapping[str, Any]) -> Iterator[tuple[Submit, int]]:
    """Each of these gives a way to start tasks, and how many to keep started."""
    threads = parts_of(model).resolver.prepare()
    if parts_of(model).reads_ahead:
        yield _Batches(model, keywords).submit, _BATCH
        return
    if threads == 1:
        yield (lambda task: partial(attempt, model, keywords, task)), 1
        return
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(threads)
    try:
        yield (lambda task: pool.submit(attempt, model, keywords, task).result), 2 * threads
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


@contextmanager
def processes(spec: WorkerSpec, jobs: int) -> Iterator[tuple[Submit, int]]:
    with process_pool(jobs, spec) as pool:
        yield (lambda task: pool.submit(_work_in_process, task).result), 4 * jobs


def _same(spec: WorkerSpec) -> WorkerSpec:
    return spec


@contextmanager
def cluster(spec: WorkerSpec, address: str) -> Iterator[tuple[Submit, int]]:
    require("cluster", "-scheduler")
    import distributed

    client: Any
    try:
        client = distributed.Client(address, timeout=15, set_as_default=False)
    except (OSError, ValueError) as error:
        raise PlugcorefError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client, warnings.catch_warnings():
        _check_installed(client, address)
        warnings.filterwarnings("ignore", "Sending large graph")
        # A task, and not scattered data, so that it outlives the workers that hold it.
        shared = client.submit(_same, spec, key=f"model-{spec.token}")

        def submit(task: Task) -> Callable[[], WorkResult]:
            future = client.submit(partial(work, task=task), shared, pure=False)

            def wait() -> WorkResult:
                try:
                    return future.result()  # type: ignore[no-any-return]
                except distributed.KilledWorker:
                    died = document_error(task.document, "every worker that took it died")
                    return WorkResult(died, [], {})
                except ImportError as error:
                    raise FatalError(f"a worker lacks a package: {error}", address) from None

            return wait

        yield submit, 4 * max(8, sum(client.nthreads().values()))


def _check_installed(client: Any, address: str) -> None:
    def has_plugcoref() -> bool:  # nested, so that it is sent whole and not by its name
        from importlib.util import find_spec

        return find_spec("plugcoref") is not None

    found = {"the scheduler": client.run_on_scheduler(has_plugcoref)}
    found |= {f"the worker {name}": has for name, has in client.run(has_plugcoref).items()}
    for lacking in (name for name, has in found.items() if not has):
        cause = f"{lacking} lacks plugcoref; install it for the scheduler and every worker"
        raise FatalError(cause, address)


def run(
    tasks: Iterable[Task | PlugcorefError], submit: Submit, ahead: int, journal: Journal
) -> Iterator[Annotated | PlugcorefError]:
    started = deque[Callable[[], Annotated | PlugcorefError]]()

    def finish(task: Task, wait: Callable[[], WorkResult]) -> Annotated | PlugcorefError:
        result, notes, code = wait()
        journal.note(code)
        for note in notes:
            warn(note)
        if isinstance(result, PlugcorefError):
            return result
        journal.add(task, result)
        return result if isinstance(result, Annotated) else from_record(task.document, result)

    for task in tasks:
        if isinstance(task, PlugcorefError):
            started.append(partial(lambda error: error, task))
        elif record := journal.get(task):
            started.append(partial(from_record, task.document, record))
        else:
            started.append(partial(finish, task, submit(task)))
        if len(started) >= ahead:
            yield started.popleft()()
    while started:
        yield started.popleft()()
