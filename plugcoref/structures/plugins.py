"""Finding users' code, and pointing at the line where it fails."""

from __future__ import annotations

import hashlib
import importlib
import importlib.util
import inspect
import os
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from ..errors import PlugcorefError

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

_FILE = re.compile(r"(.*\.py)(?::([\w.]+))?", re.DOTALL)
_FRAMEWORK = str(Path(__file__).parents[1])


@cache
def installed(kind: str) -> dict[str, EntryPoint]:
    """The entry points of the group `plugcoref.KIND`, from every installed package."""
    from importlib.metadata import entry_points

    return {entry.name: entry for entry in entry_points(group=f"plugcoref.{kind}")}


def resolve(spec: str, kind: str) -> Any:
    """The object that `NAME`, `FILE.py[:object]`, `module[:object]` or `module.object` names."""
    if spec in installed(kind):
        with blame(None):
            return installed(kind)[spec].load()
    if file := _FILE.fullmatch(spec):
        return _attribute(_load_file(file[1]), file[2] or "", spec)
    module, _, attribute = spec.partition(":")
    if all(part.isidentifier() for part in module.split(".")):
        if os.getcwd() not in sys.path:
            sys.path.append(os.getcwd())
        while module:
            with blame(None):
                found = _import(module)
            if found:
                return _attribute(found, attribute, spec)
            module, _, last = module.rpartition(".")
            attribute = f"{last}.{attribute}".rstrip(".")
    names = ", ".join(sorted(installed(kind)))
    choices = f"one of the installed {kind} ({names}), " if names else ""
    raise PlugcorefError(f"cannot find {spec!r}: give {choices}a FILE.py or module:object")


def _import(module: str) -> ModuleType | None:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        if f"{module}.".startswith(f"{error.name}."):
            return None
        raise


def _attribute(target: Any, path: str, spec: str) -> Any:
    for name in filter(None, path.split(".")):
        if not hasattr(target, name):
            raise PlugcorefError(f"cannot find {spec!r}: the module has no {name!r}")
        target = getattr(target, name)
    return target


def _load_file(path: str) -> ModuleType:
    file = Path(path).resolve()
    if not file.is_file():
        raise PlugcorefError("there is no such plugin file", path)
    source = file.read_bytes()
    name = f"plugcoref_plugin_{hashlib.sha256(os.fsencode(file) + source).hexdigest()[:16]}"
    if name not in sys.modules:
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = path
        if str(file.parent) not in sys.path:  # so that it can import its neighbours
            sys.path.append(str(file.parent))
        try:
            with blame(None):
                exec(compile(source, path, "exec", dont_inherit=True), module.__dict__)
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def place_of(function: object) -> tuple[str | None, int | None]:
    """The file and line where a function or a callable object's class is defined."""
    target = function if inspect.isroutine(function) else getattr(type(function), "__call__", None)  # noqa: B004
    code = getattr(target, "__code__", None)
    return (code.co_filename, code.co_firstlineno) if code else (None, None)


def mistake(function: object, cause: str) -> PlugcorefError:
    name = getattr(function, "__name__", type(function).__name__)
    return PlugcorefError(f"{name} {cause}", *place_of(function))


@contextmanager
def blame(function: object) -> Iterator[None]:
    """Turn an exception in a plugin into an error that names the plugin's file and line."""
    try:
        yield
    except SyntaxError as error:
        raise PlugcorefError(f"SyntaxError: {error.msg}", error.filename, error.lineno) from error
    except Exception as error:
        if isinstance(error, PlugcorefError) and error.path:
            raise
        path, line = place_of(function)
        frames = [
            frame
            for frame in traceback.extract_tb(error.__traceback__)
            if not frame.filename.startswith((_FRAMEWORK, "<", "plugcoref/_ext"))
            and not frame.filename.endswith(("contextlib.py", "functools.py"))
            and "importlib" not in frame.filename
        ]
        if frames:
            path = frames[0].filename
            line = [frame.lineno for frame in frames if frame.filename == path][-1]
        kind = "" if isinstance(error, PlugcorefError) else f"{type(error).__name__}: "
        raise PlugcorefError(f"{kind}{error}", path, line) from error
