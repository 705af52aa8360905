"""CoNLL-2012, CoNLL-U and the kinds of JSON, as `Format`s."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ..corpus import Annotated
from . import conll_reader, conllu_reader, crac_json, json_reader, label_studio
from .conll_blocks import BEGIN
from .conll_writer import ConllWriter
from .conllu_writer import ConlluWriter
from .json_writer import CracWriter, JsonWriter

_FIRST_WORD = re.compile(r"(1|0\.1|1-\d+)[ \t]")
_CONLLU_COMMENT = re.compile(r"#\s*(newdoc|sent_id)\b")
_OTHER_COLUMNS = re.compile(
    r"#\s*global\.columns\s*=(?!\s*ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC$)"
    r"|\d.*\s\(EntityID=|#FORMAT=WebAnno|# *(webanno|de\.tudarmstadt)\."
)
_SACR = re.compile(r"\{\w+(:\w+=| \w)")
_ARRAY = re.compile(r"\[\s*(\{|\]$)")


def _first_telling(lines: Sequence[str]) -> str:
    """They may start with comments that say nothing of the format."""
    telling = (
        line for line in lines if line[0] != "#" or BEGIN.match(line) or _CONLLU_COMMENT.match(line)
    )
    return next(telling, "")


class Conll:
    name = "conll"
    extensions = tuple(
        f".{source}conll{year}" for source in ("", "*_") for year in ("", "2012", "2011", "12")
    )
    read = staticmethod(conll_reader.read)
    write = ConllWriter.write

    def sniff(self, lines: Sequence[str]) -> bool:
        return any(map(self.starts_document, lines))

    def starts_document(self, line: str) -> bool:
        return bool(BEGIN.match(line))


class Conllu:
    name = "conllu"
    extensions = (".conllu", ".conll-u")
    read = staticmethod(conllu_reader.read)
    write = ConlluWriter.write

    def sniff(self, lines: Sequence[str]) -> bool:
        line = _first_telling(lines)
        starts = _FIRST_WORD.match(line) or _CONLLU_COMMENT.match(line)
        return bool(starts) and not any(map(_OTHER_COLUMNS.match, lines))

    def read_response(self, lines: Iterator[str], path: str) -> Iterator[Annotated]:
        return conllu_reader.read(lines, path, predicted=True)

    def starts_document(self, line: str) -> bool:
        return bool(conllu_reader.NEWDOC.fullmatch(line))

    def holds_for_file(self, line: str) -> bool:
        return bool(conllu_reader.GLOBAL_ENTITY.match(line))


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
        line = _first_telling(lines)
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


CONLL, CONLLU, JSONL, JSON, CRAC_JSON = Conll(), Conllu(), JsonLines(), Json(), CracJson()
LABEL_STUDIO = LabelStudio()
