"""Runs a model over tasks in this process, in others, or on a Dask cluster; results keep order."""

from __future__ import annotations

import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from ..api import Model
from ..api.model import prepare, reads_ahead
from ..cache import Key
from ..corpus import Annotated
from ..corpus.document import document_error
from ..errors import FatalError, PlugcorefError, warn
from ..extras import require
from ..pipeline.stages import Task
from ..processes import process_pool
from .journal import Journal
from .records import from_record, to_record
from .working import Outcome, Recipe, attempt, work

Submit = Callable[[Task], Callable[[], Outcome]]  # starts a task, and gives a way to wait for it

_BATCH = 200  # documents


class _Batches:
    """Gives the model all the tasks that are started at once. They are waited for in order."""

    def __init__(self, model: Model, keywords: Mapping[str, Any]) -> None:
        self._model, self._keywords = model, keywords
        self._started, self._outcomes = list[Task](), iter(list[Outcome]())

    def submit(self, task: Task) -> Callable[[], Outcome]:
        self._started.append(task)
        return self._wait

    def _wait(self) -> Outcome:
        if outcome := next(self._outcomes, None):
            return outcome
        self._outcomes, self._started = self._run(deque(self._started)), []
        return next(self._outcomes)

    def _run(self, tasks: deque[Task]) -> Iterator[Outcome]:
        documents, mentions = [task.document for task in tasks], [task.mentions for task in tasks]
        with suppress(PlugcorefError):  # then each is tried alone, which shows whose error it is
            for result in self._model.predict_all(documents, mentions=mentions, **self._keywords):
                yield Outcome(to_record(tasks.popleft().document, result), [], {})
        yield from (attempt(self._model, self._keywords, task) for task in tasks)


_recipes: list[Recipe] = []


def _start_process(recipe: Recipe) -> None:
    _recipes.append(recipe)


def _work_in_process(task: Task) -> Outcome:
    return work(_recipes[0], task)


@contextmanager
def here(model: Model, keywords: Mapping[str, Any]) -> Iterator[tuple[Submit, int]]:
    """Each of these gives a way to start tasks, and how many to keep started."""
    threads = prepare(model)
    if reads_ahead(model):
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
def processes(recipe: Recipe, jobs: int) -> Iterator[tuple[Submit, int]]:
    with process_pool(jobs, _start_process, recipe) as pool:
        yield (lambda task: pool.submit(_work_in_process, task).result), 4 * jobs


def _same(recipe: Recipe) -> Recipe:
    return recipe


@contextmanager
def cluster(recipe: Recipe, address: str) -> Iterator[tuple[Submit, int]]:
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
        shared = client.submit(_same, recipe, key=f"model-{recipe.token}")

        def submit(task: Task) -> Callable[[], Outcome]:
            future = client.submit(partial(work, task=task), shared, pure=False)

            def wait() -> Outcome:
                try:
                    return future.result()  # type: ignore[no-any-return]
                except distributed.KilledWorker:
                    died = document_error(task.document, "every worker that took it died")
                    return Outcome(died, [], {})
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

    def finish(task: Task, key: Key, wait: Callable[[], Outcome]) -> Annotated | PlugcorefError:
        result, notes, code = wait()
        journal.note(code)
        for note in notes:
            warn(note)
        if isinstance(result, PlugcorefError):
            return result
        journal.add(key, result)
        return from_record(task.document, result)

    for task in tasks:
        if isinstance(task, PlugcorefError):
            started.append(partial(lambda error: error, task))
        elif record := journal.get(key := journal.key(task)):
            started.append(partial(from_record, task.document, record))
        else:
            started.append(partial(finish, task, key, submit(task)))
        if len(started) >= ahead:
            yield started.popleft()()
    while started:
        yield started.popleft()()
