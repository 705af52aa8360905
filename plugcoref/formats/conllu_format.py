"""CoNLL-U, as a `Format`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ..corpus import Annotated
from . import conllu_reader
from .conll_blocks import BEGIN
from .conllu_writer import ConlluWriter

_FIRST_WORD = re.compile(r"(1|0\.1|1-\d+)[ \t]")
_CONLLU_COMMENT = re.compile(r"#\s*(newdoc|sent_id)\b")
_OTHER_COLUMNS = re.compile(
    r"#\s*global\.columns\s*=(?!\s*ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC$)"
    r"|\d.*\s\(EntityID=|#FORMAT=WebAnno|# *(webanno|de\.tudarmstadt)\."
)


def first_telling(lines: Sequence[str]) -> str:
    """They may start with comments that say nothing of the format."""
    telling = (
        line for line in lines if line[0] != "#" or BEGIN.match(line) or _CONLLU_COMMENT.match(line)
    )
    return next(telling, "")


class Conllu:
    name = "conllu"
    extensions = (".conllu", ".conll-u")
    read = staticmethod(conllu_reader.read)
    write = ConlluWriter.write

    def sniff(self, lines: Sequence[str]) -> bool:
        line = first_telling(lines)
        starts = _FIRST_WORD.match(line) or _CONLLU_COMMENT.match(line)
        return bool(starts) and not any(map(_OTHER_COLUMNS.match, lines))

    def read_response(self, lines: Iterator[str], path: str) -> Iterator[Annotated]:
        return conllu_reader.read(lines, path, predicted=True)

    def starts_document(self, line: str) -> bool:
        return bool(conllu_reader.NEWDOC.fullmatch(line))

    def holds_for_file(self, line: str) -> bool:
        return bool(conllu_reader.GLOBAL_ENTITY.match(line))


CONLLU = Conllu()
