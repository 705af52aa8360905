"""What the built-in writers share: counting what the format cannot hold."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

from ..corpus import Annotated, Annotation, Document
from ..corpus.annotation import Verbatim, verbatim_of
from ..corpus.document import source_of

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
_BREAKS = re.compile(r"[\t\r\n\0\ufeff]")


class Writer:
    """Turns documents into text, one at a time, remembering the ids that it has used."""

    format: ClassVar[str]
    layers: ClassVar[frozenset[str]]

    def __init__(self, losses: Counter[str]) -> None:
        self.losses = losses

    @classmethod
    def write(cls, documents: Iterable[Annotated], losses: Counter[str]) -> Iterator[str]:
        return map(cls(losses).render, documents)

    def render(self, annotated: Annotated) -> str:
        document, annotation = annotated
        if self._remainder(document) is None:
            for layer, name in _LAYER_NAMES.items():
                in_text = layer == "paragraph_starts" and "text" in self.layers and document.text
                if layer not in self.layers and getattr(document, layer) and not in_text:
                    self.losses[f"documents' {name}"] += 1
            if (source := source_of(document)) and source.remainder:
                self.losses.update(source.remainder.contents())
        if (verbatim := verbatim_of(annotation)) and verbatim.format != self.format:
            self.losses.update(verbatim.extras)
        return self._render(document, annotation)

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
