"""A model that labels text for another to learn from."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby, islice
from math import exp
from typing import Any

import msgspec

from ..corpus import Annotated, Annotation, Document, Entity, Link, Mention
from ..corpus.annotation import as_prediction, predicted_layers
from ..corpus.document import contents_of
from ..corpus.passages import passage, passage_ranges
from ..training.teaching import Labeller
from ..util.cache import Cache, Key
from ..util.errors import PlugcorefError
from ..util.provenance import own_digest
from .model import Model, as_bytes, parts_of, preparer_of

_PASSAGE = 600  # words; a whole book would be a single step of training
_CANDIDATES, _NEGLIGIBLE = 12, 0.001
_AT_ONCE = 32  # passages
_CACHE = Cache("labels")


class _Labels(msgspec.Struct, array_like=True):
    """What a student takes of a prediction, and the cache keeps."""

    entities: list[tuple[tuple[Mention, ...], str | None]]  # with their types
    candidates: tuple[Link, ...]
    changes: dict[str, Any]  # to the document: predicted syntax

    def of(self, document: Document) -> Annotated:
        entities = tuple(Entity(f"e{at}", *own) for at, own in enumerate(self.entities, 1))
        layers: dict[str, Any] = {name: tuple(own) for name, own in self.changes.items()}
        annotation = as_prediction(Annotation(entities, candidates=self.candidates))
        return Annotated(replace(document, **layers), annotation)


class Teacher(Labeller):
    """`name` is how the student's record calls it."""

    def __init__(self, name: str, model: Model) -> None:
        self.name, self._model, self._parts = name, model, parts_of(model)
        if self._parts.takes_gold_mentions or self._parts.spans_documents:
            raise PlugcorefError(
                f"{name} cannot teach: it takes gold mentions, or several documents"
            )

    def passages(self, document: Document) -> list[Document]:
        document = preparer_of(self._model).document(document)
        return [passage(document, nodes) for nodes in passage_ranges(document, _PASSAGE)]

    def labelled(
        self, passages: Iterable[Document], scheme: str, singletons: bool | None
    ) -> Iterator[Annotated]:
        own = scheme if scheme in self._parts.config.schemes else None
        remaining = iter(passages)
        while batch := list(islice(remaining, _AT_ONCE)):
            keys = [Key(self._identity, own, singletons, contents_of(each)) for each in batch]
            stored = [_CACHE.get(key) if self._identity else None for key in keys]
            new = (each for each, data in zip(batch, stored, strict=True) if data is None)
            results = self._predicted(list(new), own, singletons)
            for document, key, data in zip(batch, keys, stored, strict=True):
                if data:
                    yield msgspec.msgpack.decode(data, type=_Labels).of(document)
                    continue
                result = next(results)
                labels = self._labels(result.annotation)
                if self._identity and len(result.document) == len(document):  # it added no zeros
                    _CACHE.put(key, msgspec.msgpack.encode(labels))
                yield labels.of(result.document)

    def _predicted(
        self, passages: Sequence[Document], scheme: str | None, singletons: bool | None
    ) -> Iterator[Annotated]:
        k_best = _CANDIDATES if self._parts.pipeline else 0
        return self._model.predict_all(
            passages, scheme=scheme, singletons=singletons, k_best=k_best
        )

    def _labels(self, annotation: Annotation) -> _Labels:
        pipeline, candidates = self._parts.pipeline, []
        scale = pipeline.scorer.scale if pipeline else 1
        for _, group in groupby(annotation.candidates, lambda link: link.anaphor):
            links = list(group)
            odds = [exp(((link.score or 0) - (links[0].score or 0)) / scale) for link in links]
            candidates += [
                Link(link.anaphor, link.antecedent, probability=own / sum(odds))
                for link, own in zip(links, odds, strict=True)
                if own > _NEGLIGIBLE
            ]
        entities = [(entity.mentions, entity.type) for entity in annotation.entities]
        return _Labels(entities, tuple(candidates), dict(predicted_layers(annotation)))

    @cached_property
    def _identity(self) -> object:
        """None for a model that runs someone's own code or asks a server, which may change."""
        given = self._model._given
        if given.plugins or given.backend or not self._parts.pipeline:
            return None
        digest = hashlib.sha256(as_bytes(self._model)).hexdigest()
        return digest, repr(self._parts.settings), given.is_default, own_digest()
