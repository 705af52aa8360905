"""The training corpora, which stream from their files until a backend needs them whole."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache

from ..corpus import Annotated, Mention
from ..corpus.annotation import map_mentions, shares_ids
from ..corpus.document import location_of, source_of
from ..corpus.scheme import Scheme
from ..syntax import Syntax
from ..text.recognition import language_of, sample_of
from ..util.errors import PlugcorefError
from .partial import annotated_parts
from .teaching import Teaching

_NAMED_FILES = 10
_FEW_GAPS, _FEW_SINGLETONS = 0.001, 0.1  # of mentions and entities; fewer are accidents
_FEW_ZEROS = 0.01  # of the mentions, as English has zeros in ellipsis
_SAMPLE = 2000  # characters by which a corpus's language is recognised


class Corpora:
    """Annotated documents by the name of their corpus."""

    def __init__(
        self,
        corpora: Mapping[str, Iterable[Annotated]],
        *,
        across: bool,
        teaching: Teaching | None = None,
    ) -> None:
        """`across` says that entities may span documents."""
        self._teaching = teaching
        self.names, self._across, self._is_spent = list(corpora), across, False
        self._votes = {name: Counter[bool]() for name in corpora}
        self._gaps = {name: Counter[bool]() for name in corpora}
        self._singletons = {name: Counter[bool]() for name in corpora}
        self._zeros = {name: Counter[bool]() for name in corpora}
        self._samples, self._languages = dict.fromkeys(corpora, ""), cache(language_of)
        self._paths: dict[str | None, None] = {}
        self._corpora: Mapping[str, Iterable[Annotated]] = {
            name: _with_real_heads(self._noted(name, self._whole(name, corpus)), self._votes[name])
            for name, corpus in corpora.items()
        }

    def _whole(self, name: str, corpus: Iterable[Annotated]) -> Iterator[Annotated]:
        """Its own documents, and then those that a teacher labels in their way."""
        gold = None
        for gold in annotated_parts(corpus, "training"):
            yield gold
        if self._teaching:
            source = gold and source_of(gold.document)
            singletons = self.scheme(name).singletons if gold else None
            yield from self._teaching.labelled(name, singletons, source.format if source else None)

    def _noted(self, name: str, corpus: Iterable[Annotated]) -> Iterator[Annotated]:
        spanning = Counter[str]()  # the sizes of entities whose ids hold beyond one document
        for gold in corpus:
            sizes = {entity.id: len(entity.mentions) for entity in gold.annotation.entities}
            if self._across and shares_ids(gold.annotation):
                spanning.update(sizes)
            else:
                self._singletons[name].update(size == 1 for size in sizes.values())
            self._paths[location_of(gold.document)[0]] = None
            mentions = [m for entity in gold.annotation.entities for m in entity.mentions]
            self._zeros[name].update(
                mention.head in gold.document.empty_nodes for mention in mentions
            )
            if len(self._samples[name]) < _SAMPLE:
                self._samples[name] += f" {sample_of(gold.document)}"
            if gold.document.heads is not None:
                self._gaps[name].update(len(mention.parts) > 1 for mention in mentions)
            yield gold
        self._singletons[name].update(size == 1 for size in spanning.values())

    @property
    def files(self) -> list[str]:
        """The names of those that have been read, without their folders, which may be private."""
        names = [os.path.basename(path) for path in self._paths if path]
        rest = len(names) - _NAMED_FILES
        return names[:_NAMED_FILES] + [f"and {rest:,} more"] * (rest > 0)

    def once(self) -> Mapping[str, Iterable[Annotated]]:
        """For the last pass over them, unless they are in memory."""
        self._is_spent = not all(isinstance(corpus, list) for corpus in self._corpora.values())
        return self._corpora

    def in_memory(self) -> dict[str, list[Annotated]]:
        if self._is_spent:
            raise PlugcorefError("call documents() before examples(), which streams them")
        self._corpora = corpora = {name: list(corpus) for name, corpus in self._corpora.items()}
        return corpora

    def scheme(self, *names: str) -> Scheme:
        """How the named corpora, or else all, are annotated, as far as they have been read."""
        votes, gaps, singletons, zeros = (
            [of[name] for name in names or of]
            for of in (self._votes, self._gaps, self._singletons, self._zeros)
        )
        alone, entities = (
            sum(own[True] for own in singletons),
            sum(own.total() for own in singletons),
        )
        return Scheme(
            singletons=alone > _FEW_SINGLETONS * entities if entities else self._across,
            first_word_heads=all(own[True] > own[False] for own in votes),
            gaps=all(own[True] > _FEW_GAPS * own.total() for own in gaps),
            zeros=any(own[True] > _FEW_ZEROS * own.total() for own in zeros),
        )

    def language(self, name: str) -> str | None:
        return self._languages(self._samples[name]) if self._samples[name] else None


def _with_real_heads(corpus: Iterable[Annotated], votes: Counter[bool]) -> Iterator[Annotated]:
    """Some corpora converted to CorefUD call every mention's first word its head.

    Training needs the real heads. Predictions follow the corpus, or no head would match its key's,
    so `votes` counts the documents that have first words for heads, and those that do not.
    """
    for gold in corpus:
        document, annotation = gold
        mentions = (m for entity in annotation.entities for m in entity.mentions)
        if document.heads is None or not all(m.head == m.first for m in mentions):
            votes[False] += 1
            yield gold
            continue
        syntax = Syntax(document)
        real = map_mentions(annotation, lambda m: Mention(m.nodes, syntax.head_of(m.nodes)))  # noqa: B023
        votes[True] += real != annotation
        yield Annotated(document, replace(real, cross_document=shares_ids(annotation)))
