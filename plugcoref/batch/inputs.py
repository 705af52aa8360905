"""The documents to predict: corpus files and raw text, with an error in place of each bad one."""

from __future__ import annotations

import os
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from ..corpus import Annotated, Annotation
from ..errors import PlugcorefError, warn
from ..files import read_chunks, read_lines
from ..formats import WRITERS, extension, format_of, read_from_lines, visible_files
from ..formats.conll_reader import BEGIN
from ..formats.conllu_reader import GLOBAL_ENTITY, NEWDOC
from ..formats.naming import default_id
from ..text.preparing import raw_document

_TEXT_EXTENSIONS = (".txt", ".text", ".md")
_CORPUS_LINE = re.compile(
    r'#\s*(begin document|newdoc|sent_id)\b|1(\t[^\t]+){9}$|\{.*"(sentences|tokens)"'
)


def files_of(paths: Sequence[str]) -> list[str]:
    files = []
    for path in paths:
        if not os.path.exists(path):
            raise PlugcorefError("cannot read it: No such file or directory", path)
        if not os.path.isdir(path):
            files.append(path)
            continue
        inside = visible_files(Path(path))
        known = [f for f in inside if format_of(f) in WRITERS or extension(f) in _TEXT_EXTENSIONS]
        if not known:
            raise PlugcorefError("the folder has no CoNLL, CoNLL-U, JSON Lines or text file", path)
        corpus = [file for file in known if format_of(file)]
        # Beside corpus files, these are notes about them.
        notes = [f for f in known if corpus and f.name.upper().startswith(("README", "LICEN"))]
        if skipped := sorted(file.name for file in {*inside} - {*known} | {*notes}):
            warn(f"{path}: skipped {len(skipped)} files: {', '.join(skipped[:5])}")
        files += [str(file) for file in known if file not in notes]
    return files


def read_inputs(files: Iterable[str]) -> Iterator[Annotated | PlugcorefError]:
    for path in files:
        try:
            if _is_raw_text(path):
                text = "".join(read_chunks(path, translate_newlines=False))
                yield Annotated(raw_document(text, default_id(path, 1)), Annotation())
            else:
                yield from _read_past_errors(path)
        except PlugcorefError as error:
            yield error


def _is_raw_text(path: str) -> bool:
    if extension(path) not in _TEXT_EXTENSIONS:
        return False
    return not any(
        _CORPUS_LINE.match(line.lstrip("\ufeff")) for line in islice(read_lines(path), 50)
    )


def _read_past_errors(path: str) -> Iterator[Annotated | PlugcorefError]:
    """After an error, read the file again with that document and those already done blanked out."""
    blanked: set[int] = set()  # documents, by their number among `starts`
    starts: list[int] = []

    def kept(number: int, line: str) -> bool:
        return bisect_right(starts, number) not in blanked or bool(GLOBAL_ENTITY.match(line))

    while True:
        lines = read_lines(path)
        if blanked:
            lines = (line if kept(number, line) else "" for number, line in enumerate(lines, 1))
        done = []
        try:
            for annotated in read_from_lines(lines, path, predicted=False):
                done.append(annotated.document._place(0)[1] or 0)
                yield annotated
            return
        except PlugcorefError as error:
            if error.line is None or "unknown format" in error.cause:
                raise
            starts = starts or _document_starts(path, error)
            # A missing end is noticed on the next document's first line.
            bad = bisect_right(starts, error.line - ("has no '#end" in error.cause))
            if bad in blanked:
                raise
            blanked |= {bad, *(bisect_right(starts, line) for line in done)}
            yield error
            if blanked >= set(range(1, len(starts) + 1)):
                return


def _document_starts(path: str, error: PlugcorefError) -> list[int]:
    try:
        lines = [line.strip(" \t\ufeff") for line in read_lines(path)]
    except PlugcorefError:
        raise error from None
    json = next(filter(None, lines), "").startswith("{")
    return [
        number
        for number, line in enumerate(lines, 1)
        if (line if json else BEGIN.match(line) or NEWDOC.fullmatch(line))
    ]
