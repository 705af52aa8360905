"""Reading on past a bad document, in the formats that say where each document starts."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator

from ..blame import blame
from ..corpus import Annotated
from ..corpus.document import location_of
from ..errors import PlugcorefError
from ..files import read_lines
from .format import UnfinishedDocument
from .reading import read_as, sniffed


def read_past_errors(path: str) -> Iterator[Annotated | PlugcorefError]:
    """After an error, read the file again with that document and those already done blanked out."""
    format, lines = sniffed(read_lines(path), path)
    holds_for_file = getattr(format, "holds_for_file", lambda line: False)
    blanked: set[int] = set()  # documents, by their number among `starts`
    starts: list[int] = []
    while format is not None:
        done = []  # each document's first line, where its reader says
        try:
            for annotated in read_as(format, lines, path):
                done.append(location_of(annotated.document, 0)[1])
                yield annotated
            return
        except PlugcorefError as error:
            if error.line is None or error.path != path or not hasattr(format, "starts_document"):
                raise
            starts = starts or _document_starts(format.starts_document, path, error)
            bad = bisect_right(starts, error.line - isinstance(error, UnfinishedDocument))
            if bad in blanked:
                raise
            waiting = (at for at in range(1, len(starts) + 1) if at not in blanked)
            blanked |= {bad, *(bisect_right(starts, at) if at else next(waiting, 0) for at in done)}
            yield error
            if blanked >= set(range(1, len(starts) + 1)):
                return
        lines = (
            line if bisect_right(starts, number) not in blanked or holds_for_file(line) else ""
            for number, line in enumerate(read_lines(path), 1)
        )


def _document_starts(
    is_start: Callable[[str], bool], path: str, error: PlugcorefError
) -> list[int]:
    try:
        lines = [line.strip(" \t\ufeff") for line in read_lines(path)]
    except PlugcorefError:
        raise error from None
    with blame(is_start):
        return [number for number, line in enumerate(lines, 1) if is_start(line)]
