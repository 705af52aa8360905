"""The resolver that asks a language model."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from typing import Protocol

from ...corpus import Annotated
from ...corpus.document import document_error
from ...errors import FatalError, PlugcorefError, counted, warn
from ...extras import require
from ...formats.tagged_documents import annotate
from ...pipeline.archive import Arrays
from ...pipeline.given_inputs import with_inputs
from ...pipeline.loading import Loading
from ...pipeline.replies import Replies
from ...pipeline.stages import Request, Resolver, Task
from .prompts import Prompting, Session, Turn
from .settings import Settings, warn_of_idle_options


class Generator(Protocol):
    def answer(
        self, turn: Turn, prompting: Prompting, repairs: Counter[str], replies: Replies | None
    ) -> str:
        """It copies most of the turn's text. One that is paid for is kept in `replies`."""


class LlmResolver(Resolver):
    """`remote` says that the model was made for an endpoint."""

    def __init__(
        self,
        settings: Settings,
        prompting: Prompting,
        adapter: Arrays,
        remote: bool,
        revision: str | None,
    ) -> None:
        self._settings, self._prompting = settings, prompting
        self._adapter, self._remote, self._revision = adapter, remote, revision

    @cached_property
    def _generator(self) -> Generator:
        settings = self._settings
        if settings.endpoint:
            require("llm", "an endpoint", "openai")
            from .endpoint import EndpointGenerator

            return EndpointGenerator(settings.endpoint, str(settings.encoder), settings.timeout)
        if self._remote:
            # A model file must not decide where a user's text is sent.
            raise PlugcorefError("the model was made for an endpoint: give -endpoint URL again")
        require("llm", "a local language model")
        from .local import LocalGenerator

        return LocalGenerator(settings, self._adapter, self._revision)

    def prepare(self) -> int:
        self._generator  # noqa: B018
        return self._settings.concurrency if self._settings.endpoint else 1

    def resolve(self, tasks: Iterable[Task], request: Request) -> Iterator[Annotated]:
        threads = self.prepare()
        if threads == 1:
            yield from (self._resolve(task, request) for task in tasks)
            return
        pool, running = ThreadPoolExecutor(threads), deque[Future[Annotated]]()
        try:
            for task in tasks:
                running.append(pool.submit(self._resolve, task, request))
                if len(running) > 2 * threads:
                    yield running.popleft().result()
            yield from (future.result() for future in running)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def arrays(self) -> Arrays:
        return self._adapter

    def _resolve(self, task: Task, request: Request) -> Annotated:
        if task.mentions is not None or request.k_best:
            raise PlugcorefError(
                "the llm backend takes no preset mentions, and ranks no candidates"
            )
        trained, repairs = self._prompting, Counter[str]()
        prompting = Prompting.of(
            request.settings, trained.template, zeros=trained.zeros, examples=trained.examples
        )
        session = Session(task.document, prompting)
        for turn in session.turns():
            try:
                answer = self._generator.answer(turn, prompting, repairs, request.replies)
            except FatalError:
                raise
            except PlugcorefError as error:
                raise document_error(task.document, error.cause) from None
            session.accept(turn, answer, repairs)
        sizes = Counter(mark.entity for mark in session.marks)
        document, annotation = annotate(task.document, session.marks)
        if not request.singletons and 1 in sizes.values():
            linked = tuple(entity for entity in annotation.entities if len(entity.mentions) > 1)
            annotation = replace(annotation, entities=linked)
        if +repairs:
            warn(f"document {document.id!r}: repaired {counted(repairs)}")
        return with_inputs(Annotated(document, annotation), task, annotation.mentions)


def restore_resolver(loading: Loading) -> LlmResolver:
    stored, settings = loading.stored, loading.settings
    stored.expect(encoder=str)
    warn_of_idle_options(settings, loading.options)
    if settings.endpoint and stored.arrays and "encoder" not in loading.options:
        warn(f"the endpoint runs its own {settings.encoder!r}, without this model's fine-tuning")
    prompting = Prompting.of(
        settings,
        stored.value("template", str),
        zeros=stored.value("zeros", bool),
        examples=stored.value("examples", list[dict[str, str]]),
    )
    is_own = settings.encoder == stored.config["encoder"]
    revision = stored.value("encoder_revision", str, None) if is_own else None
    return LlmResolver(settings, prompting, stored.arrays, stored.value("remote", bool), revision)
