"""Reading files and folders. The format is told from the content."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from itertools import chain, count, repeat
from operator import itemgetter
from pathlib import Path

from ..corpus import Annotated, Source
from ..corpus.document import source_of, with_source
from ..corpus.spans import check_mentions, check_nesting
from ..util.errors import PlugcorefError, either, quote, warn
from ..util.files import StrPath, read_lines
from ..util.plugin_errors import mistake, plugin_errors
from .format import (
    Format,
    UnknownFormat,
    format_of,
    installed_formats,
    likeliest_formats,
    listed_extensions,
    reads,
)
from .naming import distinct_names, renamed
from .notes import with_warnings
from .unread_formats import hint_for

Paths = StrPath | Iterable[StrPath]
Documents = StrPath | Annotated | Iterable[StrPath | Annotated]

_SNIFFED_LINES, _SNIFFED_CHARACTERS = 50, 1 << 16
_READ_THROUGH = {".txt": ".ann", ".tokens": ".entities"}
_BRAT_CONFIGURATION = ("annotation.conf", "visual.conf", "tools.conf", "kb_shortcuts.conf")


def read(paths: Paths, *, predicted: bool = False) -> Iterator[Annotated]:
    """The documents of files or folders, one at a time, each with its annotation.

    Where a JSON line has both `clusters` and `predicted_clusters`, `predicted` picks the latter.
    """
    given = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    folders = {path: visible_files(Path(path)) for path in given if os.path.isdir(path)}
    names = distinct_names(str(file) for path in given for file in folders.get(path, [path]))
    for path in given:
        if path in folders:
            documents = _read_folder(Path(path), folders[path], predicted)
        else:
            documents = read_from_lines(read_lines(path), str(path), predicted)
        yield from (renamed(annotated, names) for annotated in documents)


def read_documents(documents: Documents, *, predicted: bool = False) -> Iterator[Annotated]:
    """As `read`, for arguments that may be documents already."""
    for item in [documents] if isinstance(documents, str | os.PathLike | Annotated) else documents:
        if isinstance(item, Annotated):
            yield item
        elif isinstance(item, str | os.PathLike):
            yield from read(item, predicted=predicted)
        else:
            raise PlugcorefError(f"expected a path or an Annotated, not {type(item).__name__}")


def read_from_lines(lines: Iterator[str], path: str, predicted: bool) -> Iterator[Annotated]:
    """An unknown format is an error at once, and any other only when its document is reached."""
    format, lines = sniffed(lines, path)
    return (
        iter(()) if format is None else with_warnings(read_as(format, lines, path, predicted), path)
    )


def sniffed(lines: Iterator[str], path: str) -> tuple[Format | None, Iterator[str]]:
    """The format, which is None for a blank file, and the lines from their start again."""
    start, lines = _look_ahead(lines)
    if not start:
        named = format_of(path)
        return named if getattr(named, "may_be_blank", False) else None, lines
    for format in filter(reads, likeliest_formats(path)):
        with plugin_errors(format.sniff):
            if format.sniff(list(start.values())):
                return format, lines
    if hint := hint_for(list(start.values())):
        raise UnknownFormat(f"unknown format: {hint}", path, min(start))
    number = next((number for number, text in start.items() if text[0] != "#"), None)
    if number is None:
        raise UnknownFormat("unknown format: the file has only comments", path, max(start))
    names = either(name for name, format in installed_formats().items() if reads(format))
    cause = f"unknown format: {quote(start[number])} is not the start of {names}"
    raise UnknownFormat(cause, path, number)


def _look_ahead(lines: Iterator[str]) -> tuple[dict[int, str], Iterator[str]]:
    """By number, the first lines that are not blank, up to at least one that is no comment."""
    start: dict[int, str] = {}
    seen: list[Iterable[str]] = []
    number = last = size = 0
    for number, line in enumerate(lines, 1):
        if text := line.strip(" \t\ufeff"):
            seen += [repeat("", number - last - 1), [line]]
            start[number], last, size = text, number, size + len(text)
            if text[0] != "#" and (len(start) >= _SNIFFED_LINES or size > _SNIFFED_CHARACTERS):
                break
    else:
        seen.append(repeat("", number - last))
    return start, chain(*seen, lines)


def read_as(
    format: Format, lines: Iterator[str], path: str, predicted: bool = False
) -> Iterator[Annotated]:
    """Holds a plugin's documents to what the built-in readers make sure of."""
    read = getattr(format, "read_response", format.read) if predicted else format.read
    lines_read = count()
    counted_lines = map(itemgetter(0), zip(lines, lines_read, strict=False))
    try:
        with plugin_errors(read):
            for annotated in read(counted_lines, path):
                if not isinstance(annotated, Annotated):
                    raise mistake(read, f"must yield Annotated values, not {quote(annotated)}")
                if source_of(annotated.document) is None:
                    check_mentions(annotated)
                    document = with_source(annotated.document, Source(format.name, path, None))
                    annotated = annotated._replace(document=document)
                else:
                    mentions = (m for e in annotated.annotation.entities for m in e.mentions)
                    check_nesting(annotated.document, [(m.first, m.last) for m in mentions])
                yield annotated
    except PlugcorefError as error:
        if error.path == path:
            raise
        cause = f"{error.cause} (in reading line {next(lines_read)} of {path})"
        raise PlugcorefError(cause, error.path, error.line) from error


def visible_files(folder: Path) -> list[Path]:
    """Without the texts of standoff annotation, which are read through that."""
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not any(p.startswith(".") for p in path.relative_to(folder).parts)
        if not is_standoff_text(path)
    ]


def is_standoff_text(path: Path) -> bool:
    """Or the configuration of brat's folder."""
    if path.name in _BRAT_CONFIGURATION:
        return True
    return path.suffix in _READ_THROUGH and path.with_suffix(_READ_THROUGH[path.suffix]).is_file()


def is_corpus_file(path: Path) -> bool:
    """By its name, or else by its content."""
    try:
        return reads(format_of(path) or sniffed(read_lines(path), str(path))[0])
    except PlugcorefError:
        return False


def _read_folder(folder: Path, files: list[Path], predicted: bool) -> Iterator[Annotated]:
    skipped = []
    for path in files:
        try:
            documents = read_from_lines(read_lines(path), str(path), predicted)
        except PlugcorefError:
            if reads(format_of(path)):  # named as a corpus file, so it is a broken one
                raise
            skipped.append(path.name)
            continue
        yield from documents
    if len(skipped) == len(files):
        raise PlugcorefError(f"the folder has no {listed_extensions(reads)} file", str(folder))
    if skipped:
        names = ", ".join(skipped[:5]) + (", …" if len(skipped) > 5 else "")
        warn(f"{folder}: skipped {len(skipped)} files in no corpus format: {names}")
