"""Writes CoNLL-2012."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from ..corpus import Annotated, Annotation, Document, Entity, Mention
from ..corpus.annotation import is_prediction
from ..corpus.editing import word_positions
from .brackets import Stretch, nowhere, render, unambiguous
from .conll_cells import parse_entities
from .conll_reader import ConllRemainder, read
from .flat import flat_entities
from .naming import inputs_notes, plain_name
from .sentence_marks import comment_for
from .writer import Writer


def header(document: Document) -> str:
    """How CoNLL and cort's antecedent files name a document."""
    name = plain_name(document.metadata.get("name", document.id))
    return f"({name}); part {int(document.metadata.get('part', 0)):03d}"


class ConllWriter(Writer):
    format = "conll"
    layers = frozenset(("lemmas", "xpos", "parse", "names", "speakers", "annotated_sentences"))
    read = staticmethod(read)

    def __init__(self, losses: Counter[str]) -> None:
        super().__init__(losses)
        self._shared_numbers: dict[str | int, int] = {}

    @classmethod
    def write(cls, documents: Iterable[Annotated], losses: Counter[str]) -> Iterator[str]:
        writer = cls(losses)
        for shared, group in groupby(documents, key=writer._shared_header):
            if shared is None:
                yield from map(writer.render, group)
                continue
            for at, annotated in enumerate(group):
                start = [*inputs_notes(annotated.annotation), f"#begin document {shared}\n"]
                yield "\n".join(start) * (at == 0) + writer.render(annotated)
            yield "#end document\n"

    def _shared_header(self, annotated: Annotated) -> str | None:
        remainder: ConllRemainder | None = self._remainder(annotated.document)
        return remainder.shared_header if remainder else None

    def _render(self, document: Document, annotation: Annotation) -> str:
        annotated = Annotated(document, annotation)
        verbatim = self._verbatim(annotated)
        cells = verbatim.cells if verbatim else self._cells(annotated)
        remainder: ConllRemainder | None = self._remainder(document)
        template = remainder.template if remainder else "".join(self._template(document))
        blank = remainder.blank_cell if remainder else "-"
        pieces = template.split("\0")
        positions = word_positions(document) if annotation.annotated_sentences else ()
        for start, mark in zip(
            document.sentence_starts, annotation.annotated_sentences, strict=False
        ):
            *before, row = pieces[positions[start]].split("\n")
            pieces[positions[start]] = "\n".join([*before, *comment_for(mark), row])
        if self._shared_header(annotated) is None:
            # Before the header, where the reference scorer does not count it as a word.
            pieces[0] = "\n".join([*inputs_notes(annotation), pieces[0]])
        joined = [blank] * (2 * len(pieces) - 1)
        joined[::2] = pieces
        for node, cell in cells.items():
            if node + 1 < len(pieces):
                joined[2 * node + 1] = cell
        return "".join(joined)

    def _cells(self, annotated: Annotated) -> dict[int, str]:
        entities = flat_entities(annotated, self.losses)
        if not is_prediction(annotated.annotation):  # whose types, like its names, are a by-product
            self.losses["entity types"] += sum(entity.type is not None for entity in entities)
        shared = annotated.annotation.cross_document
        in_one_block = shared or self._shared_header(annotated) is not None
        numbers = self._shared_numbers if in_one_block else {}
        keep_ids = not in_one_block and all(entity.id.isdecimal() for entity in entities)
        stretches: list[Stretch] = []
        for entity in entities:
            key = entity.id if shared else len(numbers)
            label = entity.id if keep_ids else str(numbers.setdefault(key, len(numbers)))
            stretches += _stretches(label, unambiguous(entity.mentions, _read_back, self.losses))
        return render(stretches, "|")

    def _template(self, document: Document) -> Iterator[str]:
        def value(layer: Sequence[str] | None, node: int) -> str:
            return self._cell(layer[node]) if layer and layer[node] not in ("", "_") else "-"

        name = plain_name(document.metadata.get("name", document.id)).replace(" ", "_")
        name = name.lstrip("#") or "_"
        part = document.metadata.get("part", "0")
        yield f"#begin document {header(document)}\n"
        for sentence in document.sentences:
            words = [node for node in sentence if node not in document.empty_nodes]
            for index, node in enumerate(words):
                columns = (
                    *(name, part, str(index), self._cell(document.words[node])),
                    *(value(layer, node) for layer in (document.xpos, document.parse)),
                    *(value(document.lemmas, node), "-", "-", value(document.speakers, node)),
                    _name_bracket(document.names, node),
                )
                yield "\t".join(columns) + "\t\0\n"
            yield "\n"
        yield "#end document\n"


def _name_bracket(names: Sequence[str] | None, node: int) -> str:
    if names is None or names[node] == "O":
        return "*"
    opens = names[node].startswith(("B-", "S-")) or node == 0 or names[node - 1] == "O"
    closes = node + 1 == len(names) or not names[node + 1].startswith(("I-", "E-"))
    if opens:
        return f"({names[node][2:]}{')' if closes else '*'}"
    return "*)" if closes else "*"


def _stretches(label: str, mentions: Iterable[Mention]) -> list[Stretch]:
    return [Stretch(mention.first, mention.last, label, label) for mention in mentions]


def _read_back(mentions: list[Mention]) -> tuple[Entity, ...]:
    return parse_entities(render(_stretches("0", mentions), "|"), nowhere)
