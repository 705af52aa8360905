"""Pointing at the file and line of a plugin that fails."""

from __future__ import annotations

import inspect
import os
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from .errors import PlugcorefError

_FRAMEWORK = os.path.join(os.path.dirname(os.path.dirname(__file__)), "")

Place = tuple[str | None, int | None]


def _innermost(function: Any) -> Any:
    """The user's function inside adapters, decorators and partials."""
    while True:
        function = inspect.unwrap(function)
        if not isinstance(function, partial):
            return function
        function = function.func


def place_of(function: object) -> Place:
    """The file and line where a module, a function or a callable object's class is defined."""
    function = _innermost(function)
    if inspect.ismodule(function):
        return getattr(function, "__file__", None), None
    target = function if inspect.isroutine(function) else getattr(type(function), "__call__", None)  # noqa: B004
    code = getattr(target, "__code__", None)
    return (code.co_filename, code.co_firstlineno) if code else (None, None)


def takes(function: Any, count: int) -> bool:
    """Whether it can be called with this many arguments. A compiled function need not say."""
    try:
        inspect.signature(function).bind(*[None] * count)
    except TypeError:
        return False
    except ValueError:
        pass
    return True


def parameter_names(function: Any) -> list[str]:
    try:
        return list(inspect.signature(function).parameters)
    except ValueError:
        return []


def mistake(function: object, cause: str, name: str | None = None) -> PlugcorefError:
    """An error at the definition of `function`, whose name, or else `name`, starts the message."""
    name = name or getattr(_innermost(function), "__name__", type(function).__name__)
    return PlugcorefError(f"{name} {cause}", *place_of(function))


@contextmanager
def plugin_errors(function: object) -> Iterator[None]:
    """Turn an exception in a plugin into an error that names the plugin's file and line."""
    try:
        yield
    except SyntaxError as error:
        raise PlugcorefError(f"SyntaxError: {error.msg}", error.filename, error.lineno) from error
    except Exception as error:
        module = getattr(_innermost(function), "__module__", "") or ""
        if (isinstance(error, PlugcorefError) and error.path) or module.startswith("plugcoref."):
            raise
        kind = "" if isinstance(error, PlugcorefError) else f"{type(error).__name__}: "
        raise PlugcorefError(f"{kind}{error}", *_last_line(error, function)) from error


def _last_line(error: Exception, function: object) -> Place:
    """Where the traceback leaves the plugin's file."""
    path, line = place_of(function)
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith((_FRAMEWORK, "<", "plugcoref/_ext"))
        and not frame.filename.endswith(("contextlib.py", "functools.py"))
        and "importlib" not in frame.filename
    ]
    if not frames:
        return path, line
    if all(frame.filename != path for frame in frames):
        path = frames[0].filename
    return path, [frame.lineno for frame in frames if frame.filename == path][-1]
