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
from ...corpus.given_inputs import Task, with_inputs
from ...formats.tagged_documents import annotate
from ...protocols import PredictOptions, WholeResolver
from ...state import State
from ...util.errors import FatalError, PlugcorefError, counted, warn
from ...util.extras import require
from ...util.replies import Replies
from .config import LlmConfig
from .prompts import Prompt, Prompting, Session
from .settings import LlmSettings


class Generator(Protocol):
    """What answers prompts: a local language model or an endpoint."""

    def answer(
        self, turn: Prompt, prompting: Prompting, repairs: Counter[str], replies: Replies | None
    ) -> str:
        """It copies most of the turn's text. One that is paid for is kept in `replies`."""


class LlmResolver(WholeResolver):
    """Asks a language model, here or at an endpoint, for each prompt of a document."""

    def __init__(self, state: State[LlmConfig], settings: LlmSettings) -> None:
        self._state, self._config, self._settings = state, state.config, settings

    def state(self) -> State[LlmConfig]:
        return self._state

    def prompting(self, settings: LlmSettings) -> Prompting:
        config = self._config
        return Prompting.of(settings, config.template, zeros=config.zeros, examples=config.examples)

    @cached_property
    def _generator(self) -> Generator:
        settings = self._settings
        if settings.endpoint:
            require("llm", "an endpoint", "openai")
            from .endpoint import EndpointGenerator

            return EndpointGenerator(settings.endpoint, str(settings.encoder), settings.timeout)
        if self._config.remote:
            # A model file must not decide where a user's text is sent.
            raise PlugcorefError("the model was made for an endpoint: give -endpoint URL again")
        require("llm", "a local language model")
        from .local import LocalGenerator

        revision = (
            self._config.encoder_revision if settings.encoder == self._config.encoder else None
        )
        return LocalGenerator(settings, self._state.arrays, revision)

    def prepare(self) -> int:
        self._generator  # noqa: B018
        return self._settings.concurrency if self._settings.endpoint else 1

    def resolve(self, tasks: Iterable[Task], options: PredictOptions) -> Iterator[Annotated]:
        threads = self.prepare()
        if threads == 1:
            yield from (self._resolve(task, options) for task in tasks)
            return
        pool, running = ThreadPoolExecutor(threads), deque[Future[Annotated]]()
        try:
            for task in tasks:
                running.append(pool.submit(self._resolve, task, options))
                if len(running) > 2 * threads:
                    yield running.popleft().result()
            yield from (future.result() for future in running)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _resolve(self, task: Task, options: PredictOptions) -> Annotated:
        if task.mentions is not None or options.k_best:
            raise PlugcorefError(
                "the llm backend takes no preset mentions, and ranks no candidates"
            )
        if options.people:
            raise FatalError("the llm backend takes no hints of people")
        prompting, repairs = self.prompting(options.settings), Counter[str]()
        session = Session(task.document, prompting)
        for turn in session.turns():
            try:
                answer = self._generator.answer(turn, prompting, repairs, options.replies)
            except FatalError:
                raise
            except PlugcorefError as error:
                raise document_error(task.document, error.cause) from None
            session.accept(turn, answer, repairs)
        sizes = Counter(mark.entity for mark in session.marks)
        document, annotation = annotate(task.document, session.marks)
        if not options.scheme.singletons and 1 in sizes.values():
            linked = tuple(entity for entity in annotation.entities if len(entity.mentions) > 1)
            annotation = replace(annotation, entities=linked)
        if +repairs:
            warn(f"document {document.id!r}: repaired {counted(repairs)}")
        return with_inputs(Annotated(document, annotation), task, annotation.mentions)
