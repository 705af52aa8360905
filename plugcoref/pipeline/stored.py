"""A model file's contents, read so that what is missing or of the wrong type is named."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import starmap
from types import UnionType
from typing import Any, get_args, get_origin

from ..errors import PlugcorefError, damaged, quote
from ..files import StrPath
from ..lang.installed import language_at
from ..syntax import Conventions
from ..syntax.conventions import ATTRIBUTE_VERSION, AUTO
from .archive import Arrays, section

_REQUIRED: Any = object()


@dataclass(frozen=True)
class Stored:
    config: Mapping[str, Any]
    arrays: Arrays

    def value(self, name: str, kind: Any, default: Any = _REQUIRED) -> Any:
        """`kind` is a type such as `int`, `list[str]` or `dict[str, float] | None`."""
        if name not in self.config and default is not _REQUIRED:
            return default
        if name not in self.config:
            raise damaged(f"its configuration lacks {name!r}")
        if not _is_a(self.config[name], kind):
            raise damaged(f"its {name!r} is {quote(self.config[name])}")
        return self.config[name]

    def expect(self, **kinds: Any) -> None:
        for name, kind in kinds.items():
            self.value(name, kind)

    def part(self, name: str, prefix: str) -> Stored:
        """A configuration inside this one, with the arrays that have `prefix`."""
        return Stored(self.value(name, dict), section(prefix, self.arrays))

    def conventions(self) -> Conventions:
        """How the model read its training documents."""
        version = self.value("attribute_version", int)
        if version > ATTRIBUTE_VERSION:
            raise PlugcorefError(
                f"the model reads attributes of version {version}; upgrade plugcoref"
            )
        known = starmap(language_at, self.value("languages", dict[str, int]).items())
        conventions = Conventions(None, tuple(known), version)
        conventions = conventions.usually(self.value("usual_language", str, None))
        if self.value("recognises_language", bool, False):
            return conventions
        code = self.value("language", str)
        # A plugin that was installed after the training must not change what the model reads.
        return conventions.choosing(code, installed={})


def conventions_config(conventions: Conventions) -> dict[str, Any]:
    """What `Stored.conventions` reads."""
    return {
        "attribute_version": conventions.attribute_version,
        "language": conventions.language.code if conventions.language else AUTO,
        "languages": {language.code: language.version for language in conventions.known},
        **({"usual_language": conventions.usual.code} if conventions.usual else {}),
    }


def _is_a(value: object, kind: Any) -> bool:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is UnionType:
        return any(_is_a(value, part) for part in parts)
    if origin is list:
        return isinstance(value, list) and all(_is_a(item, parts[0]) for item in value)
    if origin is dict:
        return isinstance(value, dict) and all(_is_a(item, parts[1]) for item in value.values())
    return isinstance(value, int | float if kind is float else kind)


@contextmanager
def about_file(path: StrPath) -> Iterator[None]:
    """Name the model file in an error that names no other."""
    try:
        yield
    except PlugcorefError as error:
        if error.path:
            raise
        raise type(error)(error.cause, str(path)) from error
