"""What the built-in writers share: counting what the format cannot hold, and a last check."""

from __future__ import annotations

import re
from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator
from typing import Any, ClassVar

from ..corpus import Annotated, Annotation, Document
from ..corpus.annotation import Verbatim, count_links, verbatim_of
from ..corpus.document import document_error, is_raw, source_of
from ..util.errors import PlugcorefError
from .conllu_relations import LINKS

_LAYER_NAMES = {
    "lemmas": "lemmas",
    "upos": "UPOS tags",
    "xpos": "part-of-speech tags",
    "feats": "morphological features",
    "heads": "dependency trees",
    "deps": "enhanced dependencies",
    "misc": "MISC attributes",
    "parse": "constituency trees",
    "names": "name tags",
    "speakers": "speakers",
    "addressees": "addressees",
    "paragraph_starts": "paragraph breaks",
    "offsets": "character offsets",
}
_METADATA_NAMES = {"genre": "genres", "topic": "topics", "subtopic": "subtopics"}
_BREAKS = re.compile(r"[\t\r\n\0\ufeff]")


class Writer:
    """Turns documents into text, one at a time, remembering the ids that it has used."""

    format: ClassVar[str]
    layers: ClassVar[frozenset[str]]
    read: ClassVar[Any] = None  # the format's reader, where it could refuse what is written

    def __init__(self, losses: Counter[str]) -> None:
        self.losses = losses

    @classmethod
    def write(cls, documents: Iterable[Annotated], losses: Counter[str]) -> Iterator[str]:
        return map(cls(losses).render, documents)

    def render(self, annotated: Annotated) -> str:
        document, annotation = annotated
        if is_raw(document) and "text" not in self.layers:
            cause = f"it is raw text, and {self.format} needs words; plugcoref-predict splits it"
            raise document_error(document, cause)
        if is_foreign := self._remainder(document) is None:
            self._count_layers(document)
        if (verbatim := verbatim_of(annotation)) and verbatim.format != self.format:
            self.losses.update(verbatim.extras)
        if annotation.cross_document and "entity_ids" not in self.layers and is_foreign:
            self.losses["documents' mark that their entity ids hold across documents"] += 1
        if "annotated_sentences" not in self.layers and annotation.annotated_sentences:
            self.losses["documents' marks of what is annotated"] += 1
        if "relations" not in self.layers:
            self.losses[LINKS] += count_links(annotation.relations)
        text = self._render(document, annotation)
        if is_foreign and (read := type(self).read):
            try:
                deque(read(text.split("\n"), ""), maxlen=0)
            except PlugcorefError as error:
                cause = f"as {self.format} it could not be read again: {error.cause}"
                raise document_error(document, cause) from None
        return text

    def _count_layers(self, document: Document) -> None:
        count_layers(document, self.layers, self.losses)

    def _render(self, document: Document, annotation: Annotation) -> str:
        raise NotImplementedError

    def _remainder(self, document: Document) -> Any:
        """What the reader of this same format kept for its writer."""
        source = source_of(document)
        return source.remainder if source and source.format == self.format else None

    def _verbatim(self, annotated: Annotated) -> Verbatim | None:
        verbatim = verbatim_of(annotated.annotation)
        return verbatim if verbatim and verbatim.format == self.format else None

    def _cell(self, value: str, blank: str = "_") -> str:
        """A value that is safe as one column of one line."""
        safe = _BREAKS.sub(" ", value).strip(" ") or blank
        self.losses["values that are empty or hold line breaks or tabs (altered)"] += safe != value
        return safe


def count_layers(document: Document, kept: Collection[str], losses: Counter[str]) -> None:
    """Those that a format cannot hold."""
    # Without trees, enhanced dependencies only say where the zeros are.
    placed = ["paragraph_starts", *["deps"] * (document.heads is None)]
    for layer, name in _LAYER_NAMES.items():
        in_text = layer in placed and "text" in kept and document.text
        if layer not in kept and getattr(document, layer) and not in_text:
            losses[f"documents' {name}"] += 1
    for key, name in _METADATA_NAMES.items():
        losses[f"documents' {name}"] += key in document.metadata and key not in kept
    if (source := source_of(document)) and source.remainder:
        losses.update(source.remainder.contents())
