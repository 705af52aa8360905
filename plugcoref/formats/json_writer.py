"""Writes JSON documents: `sentences`, and `clusters` of inclusive spans."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ..corpus import Annotated, Annotation, Document, Entity
from ..corpus.annotation import is_prediction, verbatim_of
from ..corpus.document import document_error, is_raw, source_of
from ..corpus.editing import word_nodes
from ..util.files import MAX_LINE_CHARACTERS
from . import crac_json, sentence_marks
from .flat import EMPTY_NODES, ZEROS, flat_entities
from .json_details import link_objects, quotation_objects, relation_objects
from .json_reader import BESIDE, COREFERENCE, DETAILS, METADATA, JsonRemainder
from .naming import inputs_of
from .writer import Writer


class JsonWriter(Writer):
    """Each document is a line."""

    format = "json"
    layers = frozenset(("speakers", "addressees", "offsets", "text", "entity_ids", *METADATA)) | {
        sentence_marks.FIELD,
        "relations",
    }

    @classmethod
    def write_array(cls, documents: Iterable[Annotated], losses: Counter[str]) -> Iterator[str]:
        separator = "\n"
        yield "["
        for line in cls.write(documents, losses):
            yield separator + line.removesuffix("\n")
            separator = ",\n"
        yield "\n]\n"

    def _remainder(self, document: Document) -> JsonRemainder | None:
        remainder = (source := source_of(document)) and source.remainder
        return remainder if isinstance(remainder, JsonRemainder) else None

    def _render(self, document: Document, annotation: Annotation) -> str:
        remainder = self._remainder(document)
        record = dict(remainder.fields) if remainder else {}
        own = remainder.unread if remainder else ()

        def beside_own(fields: dict[str, Any]) -> dict[str, Any]:
            return {BESIDE * (k in own and k in DETAILS) + k: v for k, v in fields.items()}

        if not remainder or (remainder.is_raw and not is_raw(document)):
            made = beside_own(_document_fields(document))
            record |= {k: v for k, v in made.items() if record.get(k) in (None, "", [])}
        self.losses.update(remainder.dropped if remainder else ())
        coreference = beside_own(self._coreference(document, annotation))
        verbatim = verbatim_of(annotation)
        if verbatim and verbatim.format == self.format:
            coreference = verbatim.layout | coreference
        stale = (k for k, v in record.items() if v is None and k not in (*coreference, *own))
        for key in [k for k in stale if k in COREFERENCE or k.removeprefix(BESIDE) in DETAILS]:
            del record[key]
            self.losses[f'"{key}" fields, which describe other clusters'] += not verbatim
        return self._line(document, record | coreference)

    @staticmethod
    def _line(document: Document, record: dict[str, Any]) -> str:
        line = json.dumps(record, ensure_ascii=False)
        if len(line) >= MAX_LINE_CHARACTERS:
            cause = f"its line would be longer than the limit of {MAX_LINE_CHARACTERS:,} characters"
            raise document_error(document, cause)
        return line + "\n"

    def _coreference(self, document: Document, annotation: Annotation) -> dict[str, Any]:
        annotated, losses = Annotated(document, annotation), Counter[str]()
        entities = flat_entities(annotated, losses)
        clusters = [[[m.first, m.last] for m in entity.mentions] for entity in entities]
        fields: dict[str, Any] = {} if is_raw(document) else {"clusters": clusters}
        if annotation.cross_document:
            fields["entity_ids"] = [entity.id for entity in entities]
        fields |= inputs_of(annotation)
        if marks := annotation.annotated_sentences:
            remainder, remaining = self._remainder(document), iter(marks)
            sentences = remainder and remainder.fields.get("sentences")  # some may be empty
            fields[sentence_marks.FIELD] = (
                [next(remaining) if own else None for own in sentences] if sentences else marks
            )
        if document.offsets is not None and document.text is not None:
            fields["char_clusters"] = _char_clusters(annotated, entities, losses)
        self.losses.update(losses)
        # Each line of a prediction has these two, even that of an empty document.
        if annotation.links or is_prediction(annotation):
            fields["antecedents"] = link_objects(document, annotation.links)
        if annotation.candidates:
            fields["candidates"] = link_objects(document, annotation.candidates)
        if any(entity.name for entity in entities) or is_prediction(annotation):
            fields["entity_names"] = [entity.name for entity in entities]
        if any(entity.type for entity in entities):
            fields["entity_types"] = [entity.type for entity in entities]
        if any(entity.aliases for entity in entities):
            fields["entity_aliases"] = [entity.aliases for entity in entities]
        if annotation.relations:
            fields["anaphoric_relations"] = relation_objects(annotated, self.losses)
        if annotation.quotations:
            fields["quotations"] = quotation_objects(document, annotation, entities)
        return fields


def _char_clusters(
    annotated: Annotated, written: Sequence[Entity], losses: Counter[str]
) -> list[list[tuple[int, int]]]:
    """Unlike `clusters`, they hold the zeros of their entities, as empty ranges."""
    document, annotation = annotated
    assert document.offsets is not None
    offsets, empty = [document.offsets[node] for node in word_nodes(document)], document.empty_nodes
    zeros = {
        entity.id: [
            document.offsets[m.first] for m in entity.mentions if all(n in empty for n in m.nodes)
        ]
        for entity in (annotation.entities if empty else ())
    }
    clusters = []
    for entity in written:
        spans, own = (
            [(offsets[m.first][0], offsets[m.last][1]) for m in entity.mentions],
            zeros.get(entity.id, []),
        )
        clusters.append(sorted(spans + own, key=lambda span: span[0]) if own else spans)
        losses.subtract({ZEROS: len(own), EMPTY_NODES: len(own)})
    return clusters


def _document_fields(document: Document) -> dict[str, Any]:
    sentences = [
        [n for n in nodes if n not in document.empty_nodes] for nodes in document.sentences
    ]
    record: dict[str, Any] = {"doc_key": document.id}
    record |= {key: document.metadata[key] for key in METADATA if key in document.metadata}
    if is_raw(document):
        return record | {"text": document.text}
    record["sentences"] = [[document.words[node] for node in nodes] for nodes in sentences]
    speakers = document.speakers or ("",) * len(document)
    record["speakers"] = [[speakers[node] or "-" for node in nodes] for nodes in sentences]
    if addressees := document.addressees:
        record["addressees"] = [[addressees[node] or "-" for node in nodes] for nodes in sentences]
    if document.offsets is not None and document.text is not None:
        record["text"] = document.text
        record["offsets"] = [document.offsets[node] for nodes in sentences for node in nodes]
    return record


class CracWriter(JsonWriter):
    format = crac_json.NAME
    layers = frozenset()

    def _remainder(self, document: Document) -> None:
        return None

    def _count_layers(self, document: Document) -> None:
        if (source := source_of(document)) and source.format == self.format:
            self.losses.update(source.remainder.contents())
        else:
            super()._count_layers(document)
            self.losses["documents' sentence boundaries"] += len(document.sentence_starts) > 1

    def _render(self, document: Document, annotation: Annotation) -> str:
        return self._line(
            document, crac_json.to_record(Annotated(document, annotation), self.losses)
        )
