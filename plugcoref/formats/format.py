"""What a file format is, and which are installed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any, Protocol, cast

from ..corpus import Annotated
from ..util.errors import PlugcorefError, either
from ..util.files import StrPath
from ..util.plugin_errors import mistake
from ..util.registry import load_all, resolve

# Several formats share .json, and entry points come in no order of ours.
_USUAL = {".conll": "conll", ".conllu": "conllu", ".jsonl": "jsonl", ".json": "jsonl"}


class Format(Protocol):
    """A file format: a module or object in the entry point group `plugcoref.formats`.

    One that is only read lacks `write`, and one that is only written lacks `sniff` and `read`.
    docs/formats.md has the optional parts, and examples/plugin_package a whole format.
    """

    name: str
    extensions: Sequence[str]
    """In lower case, with the dot; * stands for any characters."""

    def sniff(self, lines: Sequence[str]) -> bool:
        """Whether a file is of this format, given its first lines that are not blank."""

    def read(self, lines: Iterator[str], path: str) -> Iterator[Annotated]:
        """A bad line is a `PlugcorefError(cause, path, line)`."""

    def write(self, documents: Iterable[Annotated], losses: Counter[str]) -> Iterable[str]:
        """The file's text in pieces. It counts in `losses` what the format cannot hold."""


class UnknownFormat(PlugcorefError):
    """No installed format reads the file."""


def as_format(plugin: Any) -> Format:
    extensions = getattr(plugin, "extensions", None)
    if not isinstance(getattr(plugin, "name", None), str):
        raise mistake(plugin, "needs a name", "a format")
    if not isinstance(extensions, list | tuple) or not all(
        isinstance(ending, str) and ending.startswith(".") and ending == ending.lower()
        for ending in extensions
    ):
        raise mistake(plugin, 'needs extensions in lower case, such as [".tsv"]', "a format")
    if reads(plugin) != hasattr(plugin, "sniff") or not (reads(plugin) or writes(plugin)):
        raise mistake(plugin, "needs sniff and read, or write, or all three", "a format")
    return cast("Format", plugin)


def reads(format: Format | None) -> bool:
    return hasattr(format, "read")


def writes(format: Format | None) -> bool:
    return hasattr(format, "write") or writes_folder(format)


def writes_folder(format: Format | None) -> bool:
    return hasattr(format, "write_files")


def writes_file(format: Format | None) -> bool:
    return hasattr(format, "write")


@cache
def installed_formats() -> dict[str, Format]:
    """By their names, the built-in ones first."""
    return load_all("formats", as_format, "name")


def format_named(name: str | None) -> Format | None:
    """A usual one is found without importing the others."""
    if name in _USUAL.values():
        return as_format(resolve(str(name), "formats"))
    return installed_formats().get(name) if name else None


def likeliest_formats(path: StrPath) -> Iterator[Format]:
    """All of them, and first those that have the file's extension."""
    if usual := format_named(_USUAL.get(extension(path))):
        yield usual
    others = (format for format in installed_formats().values() if format is not usual)
    yield from sorted(others, key=lambda format: not has_extension(format, path))


def extension(path: StrPath) -> str:
    return Path(str(path).lower().removesuffix(".gz")).suffix


def has_extension(format: Format, path: StrPath) -> bool:
    return any(fnmatchcase(extension(path), pattern) for pattern in format.extensions)


def format_of(path: StrPath) -> Format | None:
    """The format that a file's extension names; of several, the usual or a written one."""
    if usual := format_named(_USUAL.get(extension(path))):
        return usual
    named = [format for format in installed_formats().values() if has_extension(format, path)]
    return max(named, key=writes_file, default=None)


def listed_extensions(able: Callable[[Format], bool]) -> str:
    """The usual extension of each format that `reads` or `writes`, for a message."""
    formats = filter(able, installed_formats().values())
    return either(dict.fromkeys(usual for format in formats for usual in format.extensions[:1]))
