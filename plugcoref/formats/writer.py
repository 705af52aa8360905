"""What the writers of all formats share: counting what the format cannot hold."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any, ClassVar

from ..corpus import Annotated, Annotation, Document
from ..corpus.annotation import Verbatim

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

    def __init__(self) -> None:
        self.losses = Counter[str]()

    def render(self, annotated: Annotated) -> str:
        document, annotation = annotated
        for mention in (m for entity in annotation.entities for m in entity.mentions):
            nodes = mention.nodes
            inside = bool(nodes) and nodes[0] >= 0 and nodes[-1] < len(document)
            if (
                not inside
                or list(nodes) != sorted(set(nodes))
                or mention.head not in (None, *nodes)
            ):
                raise document._error(f"{mention} is not ascending nodes of it, with their head")
        if self._remainder(document) is None:
            for layer, name in _LAYER_NAMES.items():
                in_text = layer == "paragraph_starts" and "text" in self.layers and document.text
                if layer not in self.layers and getattr(document, layer) and not in_text:
                    self.losses[f"documents' {name}"] += 1
            if document._source and document._source.remainder:
                self.losses.update(document._source.remainder.contents())
        if annotation._verbatim and self._verbatim(annotated) is None:
            self.losses.update(annotation._verbatim.extras)
        return self._render(document, annotation)

    def _render(self, document: Document, annotation: Annotation) -> str:
        raise NotImplementedError

    def _remainder(self, document: Document) -> Any:
        """What the reader of this same format kept for its writer."""
        source = document._source
        return source.remainder if source and source.format == self.format else None

    def _verbatim(self, annotated: Annotated) -> Verbatim | None:
        verbatim = annotated.annotation._verbatim
        return verbatim if verbatim and verbatim.format == self.format else None

    def _cell(self, value: str, blank: str = "_") -> str:
        """A value that is safe as one column of one line."""
        safe = _BREAKS.sub(" ", value).strip(" ") or blank
        self.losses["values that are empty or hold line breaks or tabs (altered)"] += safe != value
        return safe
