"""Unlabelled text that joins the training corpora, once a teacher has labelled it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

from ..corpus import Annotated, Document, Source
from ..corpus.document import source_of, with_source
from ..util.errors import PlugcorefError, warn
from ..util.progress import Progress


class Labeller(Protocol):
    name: str

    def passages(self, document: Document) -> list[Document]:
        """Split into words, and short enough to be one step of training each."""

    def labelled(
        self, passages: Iterable[Document], scheme: str, singletons: bool | None
    ) -> Iterator[Annotated]:
        """Each is marked as a prediction, and its `candidates` have their probabilities."""


@dataclass(frozen=True)
class Teaching:
    """`texts` are by the corpus that they join, where None is the default one."""

    teacher: Labeller
    texts: Mapping[str | None, Iterable[Document]]
    dev: Sequence[Document] = ()
    parsed: Callable[[Document], Document] = lambda document: document  # by the student's parser
    progress: Progress = Progress()  # noqa: RUF009

    def placed(self, corpora: Sequence[str], default: str) -> Teaching:
        """With the default corpus named."""
        for name in self.texts.keys() - {None, *corpora}:
            known = ", ".join(corpora)
            raise PlugcorefError(f"the unlabelled texts {name!r} join no corpus; there is {known}")
        if {None, default} <= self.texts.keys():
            raise PlugcorefError(f"name all the unlabelled texts of {default!r}, or none of them")
        return replace(self, texts={name or default: own for name, own in self.texts.items()})

    def labelled(
        self, corpus: str, singletons: bool | None, format: str | None
    ) -> Iterator[Annotated]:
        """As the corpus is annotated. Its `format` says how mentions are matched."""
        if corpus not in self.texts:
            return
        passages = [part for text in self.texts[corpus] for part in self._passages(text)]
        if not passages:
            raise PlugcorefError("the unlabelled input has no text")
        size = f"{len(passages):,} passages, {sum(map(len, passages)):,} words"
        self.progress.say(f"Labelling {size}: {self.teacher.name}")
        shown = self.progress.bar(passages, "Labelling")
        for document, annotation in self.teacher.labelled(shown, corpus, singletons):
            own = source_of(document) or Source("text", f"labels by {self.teacher.name}", None)
            yield Annotated(
                with_source(document, replace(own, format=format or own.format)), annotation
            )

    def _passages(self, text: Document) -> list[Document]:
        passages = self.teacher.passages(text)
        if _letters(*passages) in self._dev_letters:
            warn(f"the unlabelled {text.id!r} is left out, since it is a dev document")
            return []
        return list(map(self.parsed, passages))

    @cached_property
    def _dev_letters(self) -> frozenset[str]:
        return frozenset(map(_letters, self.dev))


def _letters(*parts: Document) -> str:
    """The same however a text is split into words."""
    words = (w for part in parts for at, w in enumerate(part.words) if at not in part.empty_nodes)
    return "".join(filter(str.isalnum, "".join(words)))
