"""CoNLL-2012, CoNLL-U and JSON Lines, as `Format`s."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ..corpus import Annotated
from . import conll_reader, conllu_reader, jsonl
from .conll_writer import ConllWriter
from .conllu_writer import ConlluWriter

_FIRST_WORD = re.compile(r"(1|0\.1|1-\d+)[ \t]")
_CONLLU_COMMENT = re.compile(r"#\s*(newdoc|sent_id)\b")


def _first_telling(lines: Sequence[str]) -> str:
    """All three may start with comments that say nothing of the format."""
    telling = (
        line
        for line in lines
        if line[0] != "#" or conll_reader.BEGIN.match(line) or _CONLLU_COMMENT.match(line)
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
        return self.starts_document(_first_telling(lines))

    def starts_document(self, line: str) -> bool:
        return bool(conll_reader.BEGIN.match(line))


class Conllu:
    name = "conllu"
    extensions = (".conllu", ".conll-u")
    read = staticmethod(conllu_reader.read)
    write = ConlluWriter.write

    def sniff(self, lines: Sequence[str]) -> bool:
        line = _first_telling(lines)
        return bool(_FIRST_WORD.match(line) or _CONLLU_COMMENT.match(line))

    def starts_document(self, line: str) -> bool:
        return bool(conllu_reader.NEWDOC.fullmatch(line))

    def holds_for_file(self, line: str) -> bool:
        return bool(conllu_reader.GLOBAL_ENTITY.match(line))


class JsonLines:
    name = "jsonl"
    extensions = (".jsonl", ".json", ".jsonlines", ".ndjson")
    write = jsonl.JsonlWriter.write

    def sniff(self, lines: Sequence[str]) -> bool:
        return _first_telling(lines).startswith("{")

    def read(self, lines: Iterator[str], path: str) -> Iterator[Annotated]:
        return jsonl.read(lines, path, predicted=False)

    def read_response(self, lines: Iterator[str], path: str) -> Iterator[Annotated]:
        return jsonl.read(lines, path, predicted=True)

    def starts_document(self, line: str) -> bool:
        return bool(line)


CONLL, CONLLU, JSONL = Conll(), Conllu(), JsonLines()
