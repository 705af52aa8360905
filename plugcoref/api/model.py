"""A trained model, whatever its backend."""

from __future__ import annotations

import io
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy, deepcopy
from dataclasses import asdict, replace
from typing import Any, cast
from uuid import uuid4

from ..clusterers.characters.hints import checked_hints
from ..corpus import Annotated, Document, Mention
from ..corpus.annotation import distinct_mentions
from ..errors import PlugcorefError
from ..files import StrPath
from ..pipeline.archive import dump_archive, write_archive
from ..pipeline.choosing import check_options
from ..pipeline.explanation import Explanation
from ..pipeline.history import History, history_in
from ..pipeline.replies import Replies
from ..pipeline.resolver import GraphResolver
from ..pipeline.stages import Remembered, Request, Resolver, Task, request_for
from ..pipeline.stored import Stored
from ..settings import make_settings
from ..syntax.conventions import AUTO
from ..text.descriptions import with_names
from ..text.preparing import Speakers, Text, TextPreparer, preset_mentions
from .pickling import Opening, unpickled

Spans = Iterable[Mention | Sequence[int]]

_END = object()


class Model:
    """A resolver, from `train` or `load`.

    >>> import plugcoref
    >>> model = plugcoref.train("lemma")
    >>> result = model.predict(["Cats", "chase", "cats"], mentions=[(0, 0), (2, 2)])
    >>> [[mention.nodes for mention in entity.mentions] for entity in result.annotation.entities]
    [[(0,), (2,)]]
    """

    def __init__(
        self,
        resolver: Resolver,
        settings: Any,
        config: Mapping[str, Any],
        _opening: Opening | None = None,
    ) -> None:
        self._resolver, self._settings, self._config = resolver, settings, config
        self._opening, self._token = _opening or Opening(None, {}, {}), uuid4().hex
        self._repeated, self._remembered = False, cast("Remembered | None", None)
        self._replies: Replies | None = None
        self._preparer = TextPreparer(
            settings.parser,
            "en" if settings.language == AUTO else settings.language,
            config.get("text_rules", 1),
            english=settings.language == "en",
        )

    def __reduce__(self) -> tuple[Any, ...]:
        contents = json.dumps(dict(self._config)), self._resolver.arrays()
        return unpickled, (self._token, *contents, self._opening.by_name())

    def __copy__(self) -> Model:
        twin = Model(self._resolver, self._settings, self._config, self._opening)
        twin._preparer = self._preparer
        return twin

    @property
    def config(self) -> dict[str, Any]:
        """Everything that the model was trained with."""
        return deepcopy(dict(self._config))

    @property
    def history(self) -> History:
        """The epochs of its training."""
        return history_in(self._config)

    def predict(
        self,
        document: Document | Text,
        *,
        mentions: Spans | None = None,
        mentions_are_gold: bool = False,
        speakers: Speakers | None = None,
        people: Mapping[str, Mapping[str, Any]] | None = None,
        singletons: bool | None = None,
        scheme: str | None = None,
        k_best: int = 0,
    ) -> Annotated:
        """Resolve a document, a string, a list of words, or a list of such lists.

        With `mentions`, those are linked and no others are looked for. They are `Mention`s, or
        pairs: half-open characters of a string, and otherwise first and last words. The result
        names them in `supplied_inputs`, or with `mentions_are_gold` in `gold_inputs`.
        `speakers` has one for each word, sentence, or line of a string, or a list for each
        sentence. `people` gives hints, as in `{"Ann": {"aliases": ["Nan"], "gender": "female"}}`.
        `singletons` keeps unlinked mentions, by default if the training data had them. `scheme`
        names a training corpus to imitate. `k_best` fills the annotation's `candidates`.
        """
        request = self._request(singletons, scheme, k_best, people)
        task = self._task(document, mentions, mentions_are_gold, speakers)
        [result] = self._resolver.resolve([task], request)
        return with_names(result)

    def predict_all(
        self,
        documents: Iterable[Document | Text],
        *,
        mentions: Iterable[Spans | None] | None = None,
        mentions_are_gold: bool = False,
        speakers: Iterable[Speakers | None] | None = None,
        people: Mapping[str, Mapping[str, Any]] | None = None,
        singletons: bool | None = None,
        scheme: str | None = None,
        k_best: int = 0,
    ) -> Iterator[Annotated]:
        """As `predict`, in the order given, and quicker for many short texts.

        `mentions` and `speakers` have an item for each document. Entities span documents if the
        model's scope does.
        """
        if isinstance(documents, str | bytes | Mapping | Document | Annotated):
            kind = type(documents).__name__
            raise PlugcorefError(f"predict_all takes a list of texts or documents, not one {kind}")
        rows = _aligned(documents, mentions=mentions, speakers=speakers)
        tasks = (self._task(text, spans, mentions_are_gold, names) for text, spans, names in rows)
        request = self._request(singletons, scheme, k_best, people)
        return map(with_names, self._resolver.resolve(tasks, request))

    def explain(
        self, document: Document, *, mentions: Spans | None = None, scheme: str | None = None
    ) -> Explanation:
        """The candidates of each decision in one document, and what made their scores."""
        task = self._task(document, mentions, False)
        return self._resolver.explain(task, self._request(None, scheme, 0))

    def save(self, path: StrPath) -> None:
        write_archive(path, self._config, self._resolver.arrays())

    def _request(
        self, singletons: bool | None, scheme: str | None, k_best: int, people: object = None
    ) -> Request:
        if k_best < 0:
            raise PlugcorefError("k_best must be 0 or more")
        request = request_for(self._config, self._settings, singletons, scheme)
        hints = () if people is None else checked_hints(people)
        if hints and not self._resolver.takes_hints:
            raise PlugcorefError("only a model whose clusterer is people takes hints of people")
        request = replace(request, repeated=self._repeated, remembered=self._remembered)
        return replace(request, k_best=k_best, people=hints, replies=self._replies)

    def _task(
        self,
        given: Document | Text,
        mentions: Spans | None,
        gold: bool,
        speakers: Speakers | None = None,
    ) -> Task:
        document = self._preparer.document(given, speakers)
        if mentions is None:
            return Task(document)
        found = preset_mentions(document, mentions, characters=isinstance(given, str))
        return Task(document, distinct_mentions(document, found), gold)


def _aligned(documents: Iterable[Any], **lists: Iterable[Any] | None) -> Iterator[list[Any]]:
    """Each document with its item of each of the lists, or with None where there is no list."""
    remaining = {name: iter(items) for name, items in lists.items() if items is not None}
    for document in documents:
        row = {name: next(items, _END) for name, items in remaining.items()}
        for name in (name for name, item in row.items() if item is _END):
            raise PlugcorefError(f"there are more documents than lists of {name}")
        yield [document, *map(row.get, lists)]
    for name in (name for name, items in remaining.items() if next(items, _END) is not _END):
        raise PlugcorefError(f"there are more lists of {name} than documents")


# What the commands need of a model, and users do not.


def prepare(model: Model) -> int:
    """Fail now if `predict` would on any document. Returns how many it can take at once."""
    return model._resolver.prepare()


def as_bytes(model: Model) -> bytes:
    dump_archive(stream := io.BytesIO(), model._config, model._resolver.arrays())
    return stream.getvalue()


def stored_of(model: Model) -> Stored:
    """As its file would give it back."""
    return Stored(json.loads(json.dumps(dict(model._config))), model._resolver.arrays())


def adds_zeros(model: Model) -> bool:
    return isinstance(model._resolver, GraphResolver) and model._resolver.finder.adds_zeros


def reads_ahead(model: Model) -> bool:
    return model._resolver.reads_ahead


def check_people(model: Model, people: object) -> None:
    model._request(None, None, 0, people)


def spans_documents(model: Model) -> bool:
    return getattr(model._settings, "scope", "document") != "document"


def remembering(model: Model, remembered: Remembered) -> Model:
    """The same model, for documents that other models will be given too."""
    twin = copy(model)
    twin._repeated, twin._remembered = True, remembered
    return twin


def keeping_replies(model: Model, replies: Replies | None) -> Model:
    """The same model, for a run that can be resumed."""
    twin = copy(model)
    twin._replies = replies
    return twin


def variant_of(model: Model, **options: Any) -> Model:
    """The same weights with other settings, for one of several runs over the same documents."""
    cls = type(model._settings)
    check_options(options, [cls], model._config["backend"], at_load=True)
    variant = copy(model)
    variant._settings = make_settings(cls, asdict(model._settings) | options)
    variant._opening = model._opening._replace(options={**model._opening.options, **options})
    variant._repeated = True
    return variant
