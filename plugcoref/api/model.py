"""A trained model, whatever its backend."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy, deepcopy
from dataclasses import asdict, replace
from itertools import chain, repeat
from typing import Any

from ..corpus import Annotated, Document, Mention
from ..corpus.annotation import distinct_mentions
from ..errors import PlugcorefError
from ..files import StrPath
from ..pipeline.archive import write_archive
from ..pipeline.choosing import check_options
from ..pipeline.explanation import Explanation
from ..pipeline.stages import Request, Resolver, Task, request_for
from ..settings import make_settings
from ..syntax.conventions import AUTO
from ..text.preparing import Text, TextPreparer, preset_mentions

Spans = Iterable[Mention | Sequence[int]]


class Model:
    """A resolver, from `train` or `load`.

    >>> import plugcoref
    >>> model = plugcoref.train("lemma")
    >>> result = model.predict(["Cats", "chase", "cats"], mentions=[(0, 0), (2, 2)])
    >>> [[mention.nodes for mention in entity.mentions] for entity in result.annotation.entities]
    [[(0,), (2,)]]
    """

    def __init__(self, resolver: Resolver, settings: Any, config: Mapping[str, Any]) -> None:
        self._resolver, self._settings, self._config = resolver, settings, config
        self._repeated = False
        tokenizer = "en" if settings.language == AUTO else settings.language
        self._preparer = TextPreparer(settings.parser, tokenizer)

    @property
    def config(self) -> dict[str, Any]:
        """Everything that the model was trained with."""
        return deepcopy(dict(self._config))

    def predict(
        self,
        document: Document | Text,
        *,
        mentions: Spans | None = None,
        mentions_are_gold: bool = False,
        speakers: Sequence[str] | None = None,
        singletons: bool | None = None,
        scheme: str | None = None,
        k_best: int = 0,
    ) -> Annotated:
        """Resolve a document, a string, a list of words, or a list of such lists.

        With `mentions`, those are linked and no others are looked for. They are `Mention`s, or
        pairs: half-open characters of a string, and otherwise first and last words. The result
        names them in `supplied_inputs`, or with `mentions_are_gold` in `gold_inputs`.
        `speakers` has one for each word, sentence, or line of a string. `singletons` keeps
        unlinked mentions, by default if the training data had them. `scheme` names a training
        corpus to imitate. `k_best` fills the annotation's `candidates`.
        """
        request = self._request(singletons, scheme, k_best)
        task = self._task(document, mentions, mentions_are_gold, speakers)
        [result] = self._resolver.resolve([task], request)
        return result

    def predict_all(
        self,
        documents: Iterable[Document | Text],
        *,
        mentions: Iterable[Spans | None] | None = None,
        mentions_are_gold: bool = False,
        singletons: bool | None = None,
        scheme: str | None = None,
        k_best: int = 0,
    ) -> Iterator[Annotated]:
        """As `predict`, in the order given. Entities span documents if the model's scope does."""
        given = repeat(None) if mentions is None else chain(mentions, _too_few_mentions())
        tasks = map(self._task, documents, given, repeat(mentions_are_gold))
        return self._resolver.resolve(tasks, self._request(singletons, scheme, k_best))

    def explain(
        self, document: Document, *, mentions: Spans | None = None, scheme: str | None = None
    ) -> Explanation:
        """The candidates of each decision in one document, and what made their scores."""
        task = self._task(document, mentions, False)
        return self._resolver.explain(task, self._request(None, scheme, 0))

    def save(self, path: StrPath) -> None:
        write_archive(path, self._config, self._resolver.arrays())

    def _request(self, singletons: bool | None, scheme: str | None, k_best: int) -> Request:
        if k_best < 0:
            raise PlugcorefError("k_best must be 0 or more")
        request = request_for(self._config, self._settings, singletons, scheme)
        return replace(request, k_best=k_best, repeated=self._repeated)

    def _task(
        self,
        given: Document | Text,
        mentions: Spans | None,
        gold: bool,
        speakers: Sequence[str] | None = None,
    ) -> Task:
        document = self._preparer.document(given, speakers)
        if mentions is None:
            return Task(document)
        found = preset_mentions(document, mentions, characters=isinstance(given, str))
        return Task(document, distinct_mentions(document, found), gold)


def _too_few_mentions() -> Iterator[None]:
    yield from ()
    raise PlugcorefError("there are more documents than lists of mentions")


# What the commands need of a model, and users do not.


def prepare(model: Model) -> int:
    """Fail now if `predict` would on any document. Returns how many it can take at once."""
    return model._resolver.prepare()


def spans_documents(model: Model) -> bool:
    return getattr(model._settings, "scope", "document") != "document"


def variant_of(model: Model, **options: Any) -> Model:
    """The same weights with other settings, for one of several runs over the same documents."""
    cls = type(model._settings)
    check_options(options, [cls], model._config["backend"], at_load=True)
    variant = copy(model)
    variant._settings = make_settings(cls, asdict(model._settings) | options)
    variant._repeated = True
    return variant
