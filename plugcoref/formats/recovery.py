"""Reading on past a bad document, in the formats that say where each document starts."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ..corpus import Annotated
from ..corpus.document import location_of, source_of, with_source
from ..util.errors import PlugcorefError
from ..util.files import read_lines
from ..util.plugin_errors import plugin_errors
from .format import Format
from .naming import default_id
from .reading import read_as, sniffed

_Lines = list[tuple[int, str]]  # each with its number in the file


def read_past_errors(path: str) -> Iterator[Annotated | PlugcorefError]:
    """From the first error on, each document is read as if it were a file of its own."""
    format, lines = sniffed(read_lines(path), path)
    if format is None:
        return
    done, last_line = 0, None
    try:
        for annotated in read_as(format, lines, path):
            done, last_line = done + 1, location_of(annotated.document, 0)[1]
            yield annotated
        return
    except PlugcorefError as error:
        if error.line is None or error.path != path or not hasattr(format, "starts_document"):
            rest = f"; the {done} documents before it were read, and none after it" * bool(done)
            raise PlugcorefError(error.cause + rest, error.path, error.line) from error
        first_error = _bare(error)
    has_failed = False
    for position, (start, part) in enumerate(_parts(format, path), 1):
        if start > last_line if last_line else position > done:
            for item in _read_part(format, part, path, position):
                has_failed |= isinstance(item, PlugcorefError)
                yield item
    if not has_failed:  # no document is wrong by itself
        yield first_error


def _parts(format: Any, path: str) -> Iterator[tuple[int, _Lines]]:
    """The line on which each document starts, and its lines after those that hold for the file."""
    holds_for_file = getattr(format, "holds_for_file", lambda line: False)
    shared: dict[str, int] = {}
    start, part = 0, list[tuple[int, str]]()
    for number, line in enumerate(read_lines(path), 1):
        text = line.strip(" \t\ufeff")
        with plugin_errors(format.starts_document):
            starts, holds = format.starts_document(text), holds_for_file(text)
        if starts:
            if not start and _has_content(part, holds_for_file):  # a document that is not declared
                start = part[0][0]
            if start:
                yield start, part
                part = [(at, kept) for kept, at in shared.items()]
            start = number
        part.append((number, line))
        if holds:
            shared.pop(line, None)
            shared[line] = number
    yield start or 1, part


def _has_content(part: _Lines, holds_for_file: Any) -> bool:
    texts = (line.strip(" \t\ufeff") for _, line in part)
    return any(text and text[0] != "#" and not holds_for_file(text) for text in texts)


def _read_part(
    format: Format, part: _Lines, path: str, position: int
) -> Iterator[Annotated | PlugcorefError]:
    def line_in_file(line: int) -> int:
        return part[min(line, len(part)) - 1][0]

    try:
        for document, annotation in read_as(format, (line for _, line in part), path):
            source = source_of(document)
            assert source
            source = replace(
                source,
                line=source.line and line_in_file(source.line),
                node_lines=list(map(line_in_file, source.node_lines)),
                passed_over=[(what, line_in_file(line)) for what, line in source.passed_over],
            )
            if "unnamed" in document.metadata and document.id == default_id(path, 1):
                document = replace(document, id=default_id(path, position))
            yield Annotated(with_source(document, source), annotation)
    except PlugcorefError as error:
        if error.path != path:
            raise
        yield PlugcorefError(error.cause, path, line_in_file(error.line or 1))


def _bare(error: PlugcorefError) -> PlugcorefError:
    """Without its traceback, whose frames would hold on to the reader's data."""
    return PlugcorefError(error.cause, error.path, error.line)
