"""The kinds of JSON, as `Format`s."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ..corpus import Annotated
from . import crac_json, json_reader, label_studio
from .conllu_format import first_telling
from .json_writer import CracWriter, JsonWriter

_SACR = re.compile(r"\{\w+(:\w+=| \w)")
_ARRAY = re.compile(r"\[\s*(\{|\]$)")


def _is_spread(lines: Sequence[str]) -> bool:
    """Whether the first JSON value is an array, or an object that goes on past its line."""
    if lines[0].startswith("{") and not _SACR.match(lines[0]):
        return not lines[0].endswith("}") and len(lines) > 1 and not lines[1].startswith("{")
    return bool(_ARRAY.match(" ".join(lines[:2])))


class JsonLines:
    name = "jsonl"
    extensions = (".jsonl", ".json", ".jsonlines", ".ndjson")
    read = staticmethod(json_reader.read_lines)
    write = JsonWriter.write

    def sniff(self, lines: Sequence[str]) -> bool:
        line = first_telling(lines)
        return line.startswith("{") and not (_is_spread(lines) or _SACR.match(line))

    def read_response(self, lines: Iterator[str], path: str) -> Iterator[Annotated]:
        return json_reader.read_lines(lines, path, predicted=True)

    def starts_document(self, line: str) -> bool:
        return bool(line)


class Json:
    name = "json"
    extensions = (".json",)
    read = staticmethod(json_reader.read_whole)
    write = JsonWriter.write_array

    def sniff(self, lines: Sequence[str]) -> bool:
        return _is_spread(lines)

    def read_response(self, lines: Iterator[str], path: str) -> Iterator[Annotated]:
        return json_reader.read_whole(lines, path, predicted=True)


class CracJson(Json):
    """Every JSON reader knows such a document by its fields."""

    name = crac_json.NAME
    write = CracWriter.write_array


class LabelStudio(Json):
    name = label_studio.NAME
    write = staticmethod(label_studio.write)
    configuration = staticmethod(label_studio.configuration)


JSONL, JSON, CRAC_JSON, LABEL_STUDIO = JsonLines(), Json(), CracJson(), LabelStudio()
