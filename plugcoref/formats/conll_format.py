"""CoNLL-2012, as a `Format`."""

from __future__ import annotations

from collections.abc import Sequence

from . import conll_reader
from .conll_blocks import BEGIN
from .conll_writer import ConllWriter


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


CONLL = Conll()
