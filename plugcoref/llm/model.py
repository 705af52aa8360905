"""The resolver that asks a language model."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from threading import Lock
from typing import Any, Protocol

from ..corpus import Annotated
from ..errors import PlugcorefError, counted, warn
from ..extras import require
from ..formats.tagged_documents import annotate
from ..models.archive import Arrays
from ..models.base import Model, Request, Task
from .prompts import Session, Settings, Turn


class Generator(Protocol):
    def answer(self, turn: Turn, settings: Settings, repairs: Counter[str]) -> str: ...


class LlmModel(Model):
    def __init__(self, config: Mapping[str, Any], adapter: Arrays) -> None:
        super().__init__(config)
        self._adapter = adapter
        self._repairs = Counter[str]()
        self._lock = Lock()
        if not isinstance(config["template"], str):
            raise ValueError("template")

    @cached_property
    def _generator(self) -> Generator:
        name = self._setting("encoder")
        if url := self._setting("endpoint"):
            from .endpoint import EndpointGenerator

            if self._adapter and "encoder" not in self._local:
                warn(f"the endpoint runs its own {name!r}, without this model's fine-tuning")
            return EndpointGenerator(url, name, self._setting("timeout", 120))
        if self._config["remote"]:
            # A model file must not decide where a user's text is sent.
            raise PlugcorefError("the model was made for an endpoint: give -endpoint URL again")
        require("llm", "a local language model")
        from .local import LocalGenerator

        return LocalGenerator(name, self._config | self._local, self._adapter)

    def _ready(self) -> None:
        self._generator  # noqa: B018

    def _resolve(self, task: Task, request: Request) -> Annotated:
        if task.mentions is not None or request.k_best:
            raise PlugcorefError(
                "the llm backend takes no preset mentions, and ranks no candidates"
            )
        settings, repairs = Settings.of(self._config | self._local), Counter[str]()
        session = Session(task.document, settings)
        for turn in session.turns():
            session.accept(turn, self._generator.answer(turn, settings, repairs), repairs)
        sizes = Counter(mark.entity for mark in session.marks)
        document, annotation = annotate(task.document, session.marks)
        if not request.singletons and 1 in sizes.values():
            linked = tuple(entity for entity in annotation.entities if len(entity.mentions) > 1)
            annotation = replace(annotation, entities=linked)
        with self._lock:
            self._repairs += repairs
        if +repairs:
            warn(f"document {document.id!r}: repaired {counted(repairs)}")
        return Annotated(document, annotation)

    @property
    def _threads(self) -> int:
        return self._setting("concurrency", 4) if self._setting("endpoint") else 1

    def _run(self, tasks: Iterable[Task], request: Request) -> Iterator[Annotated]:
        self._ready()
        if self._threads == 1:
            yield from (self._resolve(task, request) for task in tasks)
            return
        pool, running = ThreadPoolExecutor(self._threads), deque[Future[Annotated]]()
        try:
            for task in tasks:
                running.append(pool.submit(self._resolve, task, request))
                if len(running) > 2 * self._threads:
                    yield running.popleft().result()
            yield from (future.result() for future in running)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _arrays(self) -> Arrays:
        return self._adapter
