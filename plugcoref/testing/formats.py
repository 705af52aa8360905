"""The suite for a format: what it writes, it must recognise and read back."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from warnings import catch_warnings

from ..corpus import Annotated
from ..formats.conll_format import CONLL
from ..formats.conllu_format import CONLLU
from ..formats.folders import write_folder
from ..formats.format import Format, as_format, reads, writes, writes_folder
from ..formats.json_formats import JSONL
from ..formats.reading import read, read_as
from ..formats.skeleton import on_skeletons
from ..formats.writing import pieces_of
from ..plugins.assembly import find_plugin
from ..util.errors import PlugcorefError, counted
from ..util.plugin_errors import mistake, plugin_errors

_WRITTEN = "what write gives"


def check_format(spec: object, corpus: Sequence[Annotated]) -> list[str]:
    format = as_format(find_plugin(spec, "formats"))
    checked = [f"the format {format.name!r} has its parts"]
    if reads(format):
        _check_claims(format, corpus)
        checked.append("it claims no file of the built-in formats")
    if not writes(format):
        return checked
    losses = Counter[str]()
    with TemporaryDirectory() as scratch:
        back = _written_and_read(format, corpus, losses, Path(scratch, "folder"))
    if back is None:
        return [*checked, "it writes text"]
    if all(own.document.text for own in back) and len(back) == len(corpus):  # split in its own way
        with suppress(PlugcorefError), catch_warnings(action="ignore"):
            back = list(on_skeletons(back, corpus, _WRITTEN))
    if [own.document.words for own in back] != [own.document.words for own in corpus]:
        raise mistake(
            format.read, "does not give back the words of the documents that were written"
        )
    if list(map(_entities, back)) != list(map(_entities, corpus)):
        if not +losses:
            raise mistake(format.read, "gives back other entities, and write counted no losses")
        return [*checked, f"it reads back its words, and counts its losses: {counted(losses)}"]
    return [*checked, "it reads back the words and entities that it writes"]


def _written_and_read(
    format: Format, corpus: Sequence[Annotated], losses: Counter[str], folder: Path
) -> list[Annotated] | None:
    if writes_folder(format):
        losses.update(write_folder(folder, format, corpus))
        return list(read(folder)) if reads(format) else None
    lines = _lines(format, corpus, losses)
    if not any(lines):
        raise mistake(format.write, "writes nothing")
    if not reads(format):
        return None
    if not _is_claimed(format, lines):
        raise mistake(format.sniff, "does not recognise what write gives")
    try:
        return list(read_as(format, iter(lines), _WRITTEN))
    except PlugcorefError as error:
        raise (
            mistake(format.read, f"refuses {error}") if error.path == _WRITTEN else error
        ) from None


def _check_claims(format: Format, corpus: Sequence[Annotated]) -> None:
    for other in map(as_format, (CONLL, CONLLU, JSONL)):
        if format.name != other.name and _is_claimed(format, _lines(other, corpus, Counter())):
            raise mistake(format.sniff, f"takes a {other.name} file for its own")


def _lines(format: Format, corpus: Sequence[Annotated], losses: Counter[str]) -> list[str]:
    return "".join(pieces_of(format, corpus, losses)).removesuffix("\n").split("\n")


def _is_claimed(format: Format, lines: Sequence[str]) -> bool:
    with plugin_errors(format.sniff):
        return bool(format.sniff([line.strip() for line in lines if line.strip()][:50]))


def _entities(annotated: Annotated) -> set[frozenset[tuple[int, ...]]]:
    return {frozenset(m.nodes for m in e.mentions) for e in annotated.annotation.entities}
