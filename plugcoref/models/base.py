"""What every backend's model can do."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import repeat
from typing import TYPE_CHECKING, Any, NamedTuple

from ..corpus import Annotated, Document, Mention
from ..corpus.annotation import distinct_mentions
from ..errors import PlugcorefError
from ..files import StrPath
from ..options import LOCAL_OPTIONS
from ..text.preparing import Text, TextPreparer, preset_mentions
from .archive import Arrays, write_archive
from .grouping import groups_of

if TYPE_CHECKING:
    from .explanation import Explanation

Spans = Iterable[Mention | Sequence[int]]


class Task(NamedTuple):
    """A document to resolve, and its mentions if they are not to be looked for."""

    document: Document
    mentions: list[Mention] | None


class Request(NamedTuple):
    singletons: bool
    scheme: str | None = None
    k_best: int = 0
    first_word_heads: bool = False
    threshold: float | None = None


class Model:
    """A resolver, from `train` or `load`."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        self._config = dict(config)
        self._local: dict[str, Any] = {}  # settings of this run, which `save` leaves out
        self._preparer: TextPreparer | None = None

    @property
    def config(self) -> dict[str, Any]:
        """Everything that the model was trained with."""
        return deepcopy(self._config)

    def predict(
        self,
        document: Document | Text,
        *,
        mentions: Spans | None = None,
        speakers: Sequence[str] | None = None,
        singletons: bool | None = None,
        scheme: str | None = None,
        k_best: int = 0,
    ) -> Annotated:
        """Resolve a document, a string, a list of words, or a list of such lists.

        With `mentions`, those are linked and no others are looked for; the result's `gold_inputs`
        says so. They are `Mention`s, or pairs: half-open characters of a string, and otherwise
        first and last words. `speakers` has one for each word, sentence, or line of a string.
        `singletons` keeps unlinked mentions, by default if the training data had them. `scheme`
        names a training corpus to imitate. `k_best` fills the annotation's `candidates`.
        """
        request = self._request(singletons, scheme, k_best)
        return next(self._run([self._task(document, mentions, speakers)], request))

    def predict_all(
        self,
        documents: Iterable[Document | Text],
        *,
        mentions: Iterable[Spans] | None = None,
        singletons: bool | None = None,
        scheme: str | None = None,
        k_best: int = 0,
    ) -> Iterator[Annotated]:
        """As `predict`, in the order given. Entities span documents if the model's scope does."""
        given = repeat(None) if mentions is None else mentions
        tasks = map(self._task, documents, given)
        return self._run(tasks, self._request(singletons, scheme, k_best))

    def explain(
        self, document: Document, *, mentions: Spans | None = None, scheme: str | None = None
    ) -> Explanation:
        """The candidates of each decision in one document, and what made their scores."""
        return self._explain(self._task(document, mentions), self._request(None, scheme, 0))

    def save(self, path: StrPath) -> None:
        write_archive(path, self._config, self._arrays())

    @property
    def _threads(self) -> int:
        """How many documents it can work on at once."""
        return 1

    def _ready(self) -> None:
        """Load now what would be loaded with the first document, and fail if it cannot be."""

    def _setting(self, name: str, default: Any = None) -> Any:
        value = self._local.get(name, None if name in LOCAL_OPTIONS else self._config.get(name))
        return default if value is None else value

    def _request(self, singletons: bool | None, scheme: str | None, k_best: int) -> Request:
        schemes, scheme = self._config.get("schemes", {}), scheme or self._setting("scheme")
        if scheme is not None and scheme not in schemes:
            known = f"choose from {', '.join(schemes)}" if schemes else "it has only one"
            raise PlugcorefError(f"the model has no scheme {scheme!r}; {known}")
        if k_best < 0:
            raise PlugcorefError("k_best must be 0 or more")
        habits = schemes.get(scheme, self._config)
        singletons = habits["singletons"] if singletons is None else singletons
        return Request(singletons, scheme, k_best, habits.get("first_word_heads", False))

    def _task(
        self, given: Document | Text, mentions: Spans | None, speakers: Sequence[str] | None = None
    ) -> Task:
        if self._preparer is None:
            self._preparer = TextPreparer(self._setting("parser"), self._setting("language", "en"))
        document = self._preparer.document(given, speakers)
        if mentions is None:
            return Task(document, None)
        found = preset_mentions(document, mentions, characters=isinstance(given, str))
        return Task(document, distinct_mentions(document, found))

    def _run(self, tasks: Iterable[Task], request: Request) -> Iterator[Annotated]:
        scope, subtopics = self._setting("scope", "document"), self._setting("subtopics")
        if scope == "document":
            yield from (self._one(task, request) for task in tasks)
            return
        tasks = list(tasks)
        results: dict[int, Annotated] = {}
        groups = groups_of([task.document for task in tasks], scope, subtopics)
        for number, members in enumerate(groups, 1):
            resolved = self._resolve_together([tasks[at] for at in members], request, f"g{number}")
            results.update(zip(members, resolved, strict=True))
        for at, task in enumerate(tasks):
            yield _admitting(results[at], task, ("subtopics",) if subtopics == "gold" else ())

    def _one(self, task: Task, request: Request) -> Annotated:
        return _admitting(self._resolve(task, request), task, ())

    def _resolve(self, task: Task, request: Request) -> Annotated:
        raise NotImplementedError

    def _resolve_together(self, tasks: list[Task], request: Request, name: str) -> list[Annotated]:
        raise NotImplementedError

    def _explain(self, task: Task, request: Request) -> Explanation:
        raise PlugcorefError("this model scores no candidates, so it has nothing to explain")

    def _arrays(self) -> Arrays:
        raise NotImplementedError


def _admitting(result: Annotated, task: Task, others: tuple[str, ...]) -> Annotated:
    given = others if task.mentions is None else ("mentions", *others)
    return result._replace(annotation=replace(result.annotation, gold_inputs=given))
