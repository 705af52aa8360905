"""Reading by content and writing by extension."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, repeat
from pathlib import Path

from ..corpus import Annotated
from ..errors import PlugcorefError, counted, quote, warn
from ..files import StrPath, read_lines, write_text
from . import conll_reader, conllu_reader, jsonl
from .conll_writer import ConllWriter
from .conllu_writer import ConlluWriter
from .writer import Writer

Paths = StrPath | Iterable[StrPath]
Documents = StrPath | Annotated | Iterable[StrPath | Annotated]

WRITERS: dict[str, type[Writer]] = {
    "conll": ConllWriter,
    "conllu": ConlluWriter,
    "jsonl": jsonl.JsonlWriter,
}
_EXTENSIONS = {
    "conllu": re.compile(r"\.conll-?u"),
    "conll": re.compile(r"\.(\w*_)?conll(2012|2011|12)?"),
    "jsonl": re.compile(r"\.json(l|lines)?|\.ndjson"),
    "html": re.compile(r"\.html?"),
}
_FIRST_WORD = re.compile(r"(1|0\.1|1-\d+)[ \t]")


def read(paths: Paths, *, predicted: bool = False) -> Iterator[Annotated]:
    """The documents of files or folders, one at a time, each with its annotation.

    Where a JSON line has both `clusters` and `predicted_clusters`, `predicted` picks the latter.
    """
    for path in [paths] if isinstance(paths, str | os.PathLike) else paths:
        if os.path.isdir(path):
            yield from _read_folder(Path(path), predicted)
        else:
            yield from read_from_lines(read_lines(path), str(path), predicted)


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
    seen: list[Iterable[str]] = []
    last = 0
    for number, line in enumerate(lines, 1):
        text = line.strip(" \t\ufeff")
        if not text:
            continue
        seen += [repeat("", number - last - 1), [line]]
        last = number
        if conll_reader.BEGIN.match(text):
            return conll_reader.read(chain(*seen, lines), path)
        if text[0] == "{":
            return jsonl.read(chain(*seen, lines), path, predicted)
        if _FIRST_WORD.match(text) or re.match(r"#\s*(newdoc|sent_id)\b", text):
            return conllu_reader.read(chain(*seen, lines), path)
        if text[0] != "#":
            cause = f"{quote(text)} starts neither CoNLL-2012 ('#begin document'), CoNLL-U"
            raise PlugcorefError(f"unknown format: {cause} nor JSON Lines", path, number)
    if seen:
        raise PlugcorefError("unknown format: the file has only comments", path, last)
    return iter(())


def visible_files(folder: Path) -> list[Path]:
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not any(p.startswith(".") for p in path.relative_to(folder).parts)
    ]


def _read_folder(folder: Path, predicted: bool) -> Iterator[Annotated]:
    files, skipped = visible_files(folder), []
    for path in files:
        try:
            documents = read_from_lines(read_lines(path), str(path), predicted)
        except PlugcorefError:
            if format_of(path) in WRITERS:  # named as a corpus file, so it is a broken one
                raise
            skipped.append(path.name)
            continue
        yield from documents
    if len(skipped) == len(files):
        raise PlugcorefError("the folder has no CoNLL, CoNLL-U or JSON Lines file", str(folder))
    if skipped:
        names = ", ".join(skipped[:5]) + (", …" if len(skipped) > 5 else "")
        warn(f"{folder}: skipped {len(skipped)} files in no corpus format: {names}")


def extension(path: StrPath) -> str:
    return Path(str(path).lower().removesuffix(".gz")).suffix


def format_of(path: StrPath) -> str | None:
    """The format that a file's extension names."""
    return next(
        (name for name, ends in _EXTENSIONS.items() if ends.fullmatch(extension(path))), None
    )


def write(
    path: StrPath, documents: Iterable[Annotated], *, format: str | None = None
) -> dict[str, int]:
    """Write documents atomically. Returns, and warns of, what the format could not hold.

    The format is `format` ("conll", "conllu", "jsonl" or "html"), else that of the
    extension, else the one that the first document was read from.
    """
    if format not in (None, *_EXTENSIONS):
        raise PlugcorefError(f"unknown format {format!r}; choose from {', '.join(_EXTENSIONS)}")
    format = format or format_of(path)
    if format == "html":
        with write_text(path) as stream:
            stream.write(render_page(documents))
        return {}
    writer, losses = None, Counter[str]()
    with write_text(path) as stream:
        for annotated in documents:
            if writer is None:
                source = annotated.document._source
                format = format or (source.format if source else None)
                if format not in WRITERS:
                    raise PlugcorefError(
                        "end the name in .conll, .conllu, .jsonl or .html", str(path)
                    )
                writer = WRITERS[format]()
                losses = writer.losses
            stream.write(writer.render(annotated))
    if losses := +losses:
        warn(f"{path}: {format} cannot hold {counted(losses)}")
    return dict(losses)


def render_page(documents: Iterable[Annotated]) -> str:
    """The report's package draws pages. As a plugin, it need not be imported here."""
    from importlib.metadata import entry_points

    return str(entry_points(group="plugcoref.pages")["html"].load()(documents))
