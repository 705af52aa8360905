"""Writing a file in the format of its extension."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from ..corpus import Annotated
from ..corpus.document import source_of
from ..corpus.spans import check_mentions
from ..util.errors import PlugcorefError, counted, quote, warn
from ..util.files import StrPath, check_text_name, write_text
from ..util.plugin_errors import mistake, plugin_errors
from .folders import write_folder
from .format import (
    Format,
    extension,
    format_named,
    format_of,
    has_extension,
    installed_formats,
    listed_extensions,
    writes,
    writes_file,
    writes_folder,
)
from .raw_text import TEXT_EXTENSIONS


def write(
    path: StrPath, documents: Iterable[Annotated], *, format: str | None = None
) -> dict[str, int]:
    """Write documents atomically. Returns, and warns of, what the format could not hold.

    The format is `format` ("conll", "conllu", "jsonl", "json", "crac-json", "html", "text", "csv",
    "gexf", "label-studio" or a plugin's name), else that of the extension, else the one that the
    first document was read from. For raw text, .txt is "text": the resolved text. "brat" and
    "webanno" write a folder, which must be new or empty.
    """
    return write_as(path, str(path), documents, format)


def write_as(
    path: StrPath, name: str, documents: Iterable[Annotated], format: str | None
) -> dict[str, int]:
    """As `write`, of a draft that messages call by the `name` that it is going to have."""
    named = format_named(format)
    if format is not None and not writes(named):
        raise PlugcorefError(f"unknown format {format!r}; choose from {', '.join(writable())}")
    if format is None:
        check_name(path)
    if named and writes_folder(named):
        return _told(name, named.name, write_folder(path, named, documents))
    losses, remaining = Counter[str](), iter(documents)
    with write_text(path) as stream:
        first = list(islice(remaining, 1))
        chosen = named or _format_for(path, first)
        if chosen is None and not first:
            return {}
        if chosen is None or not writes_file(chosen):
            raise PlugcorefError(f"end the name in {listed_extensions(writes_file)}", name)
        remaining = chain(first, remaining)
        if hasattr(chosen, "configuration"):
            remaining = iter(whole := list(remaining))
            text, ending = chosen.configuration(whole)
            with write_text(f"{path}{ending}") as beside:
                beside.write(text)
        stream.writelines(pieces_of(chosen, remaining, losses))
    return _told(name, chosen.name, losses)


def _told(name: str, format: str, losses: Counter[str]) -> dict[str, int]:
    if losses := +losses:
        warn(f"{name}: {format} cannot hold {counted(losses)}")
    return dict(losses)


def check_name(path: StrPath) -> None:
    """Any name will do for a document's own format, unless it promises another."""
    check_text_name(path)
    named = format_of(path)
    if not writes_file(named) and (named or extension(path) == ".xml"):
        raise PlugcorefError(f"end the name in {listed_extensions(writes_file)}", str(path))


def _format_for(path: StrPath, first: list[Annotated]) -> Format | None:
    """Of the formats that share an extension, a document keeps its own."""
    source = source_of(first[0].document) if first else None
    own = format_named(source.format) if source else None
    if own and writes_file(own) and has_extension(own, path):
        return own
    if named := format_of(path):
        return named
    was_raw = not source or not writes_file(own) or getattr(source.remainder, "is_raw", False)
    return format_named("text") if first and was_raw and extension(path) in TEXT_EXTENSIONS else own


def writable() -> list[str]:
    return [name for name, format in installed_formats().items() if writes(format)]


def pieces_of(
    format: Format, documents: Iterable[Annotated], losses: Counter[str]
) -> Iterator[str]:
    """Documents may still be in the making, and a failure there is not the format's."""
    failures: list[Exception] = []

    def checked() -> Iterator[Annotated]:
        try:
            for annotated in documents:
                check_mentions(annotated)
                yield annotated
        except Exception as error:
            failures.append(error)

    remaining = checked()
    try:
        with plugin_errors(format.write):
            for piece in format.write(remaining, losses):
                if not isinstance(piece, str):
                    raise mistake(format.write, f"must yield strings, not {quote(piece)}")
                yield piece
        if (left := next(remaining, None)) is not None:
            raise mistake(format.write, f"stopped before the document {left.document.id!r}")
    finally:
        if failures:
            raise failures[0]
