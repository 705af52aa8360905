"""A trained model, whatever its backend."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import asdict, replace
from functools import cached_property
from itertools import groupby, starmap
from types import ModuleType
from typing import Any, NamedTuple
from uuid import uuid4

from ..corpus import Annotated, Document, Mention
from ..corpus.annotation import distinct_mentions
from ..corpus.document import is_raw
from ..corpus.given_inputs import Task
from ..corpus.hints import checked_hints
from ..data import MULTILINGUAL, model_file
from ..history import History
from ..lang.installed import check_code
from ..modelfile.archive import archive_bytes, read_archive, write_archive
from ..modelfile.config import ModelConfig, as_json
from ..pipeline.explanation import Explanation
from ..pipeline.loading import LoadOptions
from ..pipeline.parts import ModelParts
from ..pipeline.schemes import languages_of, scheme_by_language, scheme_by_name
from ..plugins.backends import check_options
from ..protocols import PredictOptions
from ..rewriting.naming import with_names
from ..syntax.conventions import AUTO
from ..text.preparing import Speakers, Text, TextPreparer, as_document, preset_mentions
from ..text.recognition import language_of, sample_of
from ..util.errors import PlugcorefError, PlugcorefWarning, warn
from ..util.files import StrPath
from ..util.settings import make_settings
from .restoring import restore

Spans = Iterable[Mention | Sequence[int]]

_END = object()


class Model:
    """Finds the entities of documents and texts. `train` and `load` make one.

    >>> import plugcoref
    >>> model = plugcoref.train("lemma")
    >>> result = model.predict(["Cats", "chase", "cats"], mentions=[(0, 0), (2, 2)])
    >>> [[mention.nodes for mention in entity.mentions] for entity in result.annotation.entities]
    [[(0,), (2,)]]
    """

    def __init__(self, parts: ModelParts, given: LoadOptions) -> None:
        self._parts, self._given, self._token = parts, given, uuid4().hex
        self._run_options: Mapping[str, Any] = {}  # fields of PredictOptions
        text, settings = parts.config.text, parts.settings
        language = given.settings.get("language") or text.language
        self._preparer = TextPreparer(
            settings.parser,
            language,
            is_structured=text.layout == "structured",
            languages=languages_of(parts.config.schemes),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        given = LoadOptions(
            _reference(self._given.backend),
            by_name(self._given.plugins),
            dict(self._given.settings),
            self._given.is_default,
        )
        return _unpickled, (self._token, as_bytes(self), given)

    def __copy__(self) -> Model:
        twin = object.__new__(Model)
        vars(twin).update(vars(self), _token=uuid4().hex)
        return twin

    @property
    def config(self) -> dict[str, Any]:
        """Everything that the model was trained with, as its file has it: a section a component."""
        return dict(as_json(self._parts.config))

    @property
    def history(self) -> History:
        """The epochs of its training."""
        return self._parts.config.history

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
        language: str | None = None,
        k_best: int = 0,
    ) -> Annotated:
        """Find the entities of one text.

        Args:
            document: A `Document`, a string, a list of words, or a list of such lists.
            mentions: These are linked, and no others are looked for. They are `Mention`s, or
                pairs: half-open characters of a string, and otherwise first and last words. The
                result names them in `supplied_inputs`.
            mentions_are_gold: The result names them in `gold_inputs` instead.
            speakers: One for each word, sentence, or line of a string, or a list for each sentence.
            people: Hints, as in `{"Ann": {"aliases": ["Nan"], "gender": "female"}}`.
            singletons: Whether unlinked mentions are kept; by default, if the training data's were.
            scheme: The name of a training corpus to imitate. By default, the one that its file is
                named after, or else the model's default, or else that of its language.
            language: The text's ISO 639 code. By default, a multilingual model recognises it.
            k_best: How many of each mention's antecedents go into the annotation's `candidates`.
        """
        [result] = self.predict_all(
            [document],
            mentions=[mentions],
            mentions_are_gold=mentions_are_gold,
            speakers=[speakers],
            people=people,
            singletons=singletons,
            scheme=scheme,
            language=language,
            k_best=k_best,
        )
        return result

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
        language: str | None = None,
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
        self._options(singletons, scheme, k_best, people)  # a mistake shows before any is read
        if language:
            check_code(language)

        def prepared(
            text: Document | Text, spans: Spans | None, names: Speakers | None
        ) -> _Prepared:
            model = self if scheme or people else self._model_for(text, language)
            task = model._task(text, spans, mentions_are_gold, names, language)
            return _Prepared(model, scheme or model._scheme_for(task.document), task)

        def results() -> Iterator[Annotated]:
            for (model, name), run in groupby(starmap(prepared, rows), lambda each: each[:2]):
                options = model._options(singletons, name, k_best, people)
                yield from model._parts.resolver.resolve((each.task for each in run), options)

        return map(with_names, results())

    def explain(
        self, document: Document, *, mentions: Spans | None = None, scheme: str | None = None
    ) -> Explanation:
        """The candidates of each decision in one document, and what made their scores."""
        return next(self.explain_all([document], mentions=[mentions], scheme=scheme))

    def explain_all(
        self,
        documents: Iterable[Document],
        *,
        mentions: Iterable[Spans | None] | None = None,
        scheme: str | None = None,
    ) -> Iterator[Explanation]:
        """As `explain`, with one for each document, or each group that is resolved together."""
        if (pipeline := self._parts.pipeline) is None:
            raise PlugcorefError("this model scores no candidates, so it has nothing to explain")
        tasks = [self._task(d, spans, False) for d, spans in _aligned(documents, mentions=mentions)]
        if self._parts.spans_documents:
            yield from pipeline.explain(tasks, self._options(None, scheme, 0))
            return
        for at, task in enumerate(tasks):
            options = self._options(None, scheme or self._scheme_for(task.document), 0)
            [explanation] = pipeline.explain([task], options)
            explanation.starts = {at: 0}
            yield explanation

    def save(self, path: StrPath) -> None:
        """Write the model's file, which `load` opens."""
        write_archive(path, self._parts.file())

    def _model_for(self, text: Document | Text, language: str | None) -> Model:
        """Where no model was named, the multilingual one takes a text that is not in English."""
        if not self._given.is_default:
            return self
        document, code = as_document(text), language or self._given.settings.get("language")
        if code in (None, AUTO, "xx"):
            start = (
                self._preparer.sample(document.text or "")
                if is_raw(document)
                else sample_of(document)
            )
            code = language_of(start)
        if code == "en":
            return self
        warn(f"the model {MULTILINGUAL} resolves the text that is in the language {code!r}")
        return self._multilingual

    @cached_property
    def _multilingual(self) -> Model:
        given = self._given._replace(is_default=False)
        return Model(restore(read_archive(model_file(MULTILINGUAL), ModelConfig), given), given)

    def _scheme_for(self, document: Document) -> str | None:
        parts = self._parts
        if self._given.settings.get("scheme") or parts.spans_documents:
            return None
        named = scheme_by_name(document, parts.config.schemes) or parts.settings.scheme
        return named or scheme_by_language(document, parts.config.schemes)

    def _options(
        self, singletons: bool | None, scheme: str | None, k_best: int, people: object = None
    ) -> PredictOptions:
        if k_best < 0:
            raise PlugcorefError("k_best must be 0 or more")
        options, hints = (
            self._parts.options(scheme),
            () if people is None else checked_hints(people),
        )
        if singletons is not None:
            options = replace(options, scheme=replace(options.scheme, singletons=singletons))
        return replace(options, k_best=k_best, people=hints, **self._run_options)

    def _task(
        self,
        given: Document | Text,
        mentions: Spans | None,
        gold: bool,
        speakers: Speakers | None = None,
        language: str | None = None,
    ) -> Task:
        document = self._preparer.document(given, speakers, language)
        if mentions is None:
            return Task(document)
        found = preset_mentions(document, mentions, characters=isinstance(given, str))
        return Task(document, distinct_mentions(document, found), gold)


class _Prepared(NamedTuple):
    model: Model
    scheme: str | None
    task: Task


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


_latest: dict[str, Model] = {}


def _unpickled(token: str, data: bytes, given: LoadOptions) -> Model:
    """A pool sends the model again with each chunk of work, and an encoder is slow to load."""
    if token not in _latest:
        _latest.clear()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", PlugcorefWarning)  # the original has given them
            _latest[token] = Model(restore(read_archive(data, ModelConfig), given), given)
    return _latest[token]


def by_name(plugins: Mapping[str, Any]) -> dict[str, Any]:
    """With a path or an import name for each module, since modules do not pickle."""
    return {role: _reference(plugin) for role, plugin in plugins.items()}


def _reference(plugin: object) -> object:
    if not isinstance(plugin, ModuleType):
        return plugin
    is_in_package = bool(plugin.__package__) or not plugin.__file__
    return plugin.__name__ if is_in_package else plugin.__file__


# What the commands need of a model, and users do not.


def parts_of(model: Model) -> ModelParts:
    return model._parts


def preparer_of(model: Model) -> TextPreparer:
    return model._preparer


def as_bytes(model: Model) -> bytes:
    return archive_bytes(model._parts.file())


def is_default(model: Model) -> bool:
    return model._given.is_default


def from_bytes(data: bytes, arguments: Mapping[str, Any], is_default: bool = False) -> Model:
    """As `load`, from a file's contents and its other arguments."""
    given = LoadOptions.of(arguments)._replace(is_default=is_default)
    return Model(restore(read_archive(data, ModelConfig), given), given)


def with_run_options(model: Model, **options: Any) -> Model:
    """The same model, with these fields in the `PredictOptions` of each call."""
    twin = copy(model)
    twin._run_options = options
    return twin


def variant_of(model: Model, **changes: Any) -> Model:
    """The same weights with other settings, for one of several runs over the same documents."""
    parts, variant = model._parts, with_run_options(model, repeated=True)
    check_options(changes, [cls := type(parts.settings)], parts.config.backend.name, at_load=True)
    variant._parts = replace(parts, settings=make_settings(cls, asdict(parts.settings) | changes))
    variant._given = model._given._replace(settings={**model._given.settings, **changes})
    return variant
