"""Writes CoNLL-2012."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from ..corpus import Annotated, Annotation, Document, Entity, Mention
from .brackets import Stretch, nowhere, render, unambiguous
from .conll_reader import Remainder, parse_entities
from .flat import flat_entities
from .naming import inputs_notes
from .writer import Writer


def header(document: Document) -> str:
    """How CoNLL and cort's antecedent files name a document."""
    name = " ".join(document.metadata.get("name", document.id).split())
    return f"({name}); part {int(document.metadata.get('part', 0)):03d}"


class ConllWriter(Writer):
    format = "conll"
    layers = frozenset(("lemmas", "xpos", "parse", "names", "speakers"))

    def __init__(self, losses: Counter[str]) -> None:
        super().__init__(losses)
        self._shared_numbers: dict[str, int] = {}

    def _render(self, document: Document, annotation: Annotation) -> str:
        annotated = Annotated(document, annotation)
        verbatim = self._verbatim(annotated)
        cells = verbatim.cells if verbatim else self._cells(annotated)
        remainder: Remainder | None = self._remainder(document)
        template = remainder.template if remainder else "".join(self._template(document))
        blank = remainder.blank_cell if remainder else "-"
        pieces = template.split("\0")
        # Before the header, where the reference scorer does not count it as a word.
        pieces[0] = "\n".join([*inputs_notes(annotation), pieces[0]])
        return "".join(p + cells.get(at, blank) for at, p in enumerate(pieces[:-1])) + pieces[-1]

    def _cells(self, annotated: Annotated) -> dict[int, str]:
        entities = flat_entities(annotated, self.losses)
        shared = annotated.annotation.cross_document
        numbers = self._shared_numbers if shared else {}
        keep_ids = not shared and all(entity.id.isdecimal() for entity in entities)
        stretches: list[Stretch] = []
        for entity in entities:
            label = entity.id if keep_ids else str(numbers.setdefault(entity.id, len(numbers)))
            stretches += _stretches(label, unambiguous(entity.mentions, _read_back, self.losses))
        return render(stretches, "|")

    def _template(self, document: Document) -> Iterator[str]:
        def value(layer: Sequence[str] | None, node: int) -> str:
            return self._cell(layer[node]) if layer and layer[node] not in ("", "_") else "-"

        name = "_".join(document.metadata.get("name", document.id).split()).lstrip("#") or "_"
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
