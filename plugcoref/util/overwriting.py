"""Stops a command as it opens, for reading, a file that it is going to replace."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import source_from_cache
from typing import Any

from .errors import FatalError

_Path = str | bytes | os.PathLike[str]


class Outputs:
    """Those of some paths that exist, known again under any other name or link."""

    def __init__(self, paths: Iterable[_Path]) -> None:
        self._paths = {found: path for path in paths if (found := _identity(path))}
        targets = (os.fsdecode(os.path.realpath(path)) for path in self._paths.values())
        self.has_code = any(target.endswith((".py", ".pyc")) for target in targets)

    def __bool__(self) -> bool:
        return bool(self._paths)

    def __contains__(self, path: _Path) -> bool:
        return _identity(path) in self._paths

    def check_input(self, path: _Path) -> None:
        if (found := _identity(path)) and (output := self._paths.get(found)):
            raise FatalError("this is also an input, and would be overwritten", os.fsdecode(output))


def _identity(path: _Path) -> tuple[int, ...] | None:
    """With its time, since a replaced file's number is soon given to another."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    is_file = stat.S_ISREG(status.st_mode)
    return (status.st_dev, status.st_ino, status.st_mtime_ns) if is_file else None


_commands: list[list[Outputs]] = []  # for each that is running, its outputs


@contextmanager
def command() -> Iterator[None]:
    """Only commands are guarded: a program may well read a file and then write it."""
    _commands.append([])
    try:
        yield
    finally:
        _commands.pop()


def guard(outputs: Outputs) -> None:
    if _commands:
        _listen()
        _commands[-1].append(outputs)


def check_input(path: _Path) -> None:
    """For a file that is read where Python does not see it: in a worker, or by compiled code."""
    for outputs in _commands[-1] if _commands else ():
        outputs.check_input(path)


@cache
def _listen() -> None:
    def hear(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in ("open", "sqlite3.connect") or isinstance(arguments[0], int):
            return
        if event == "open" and arguments[2] & os.O_WRONLY:
            return
        if (path := os.fsdecode(arguments[0])).endswith(".pyc"):
            if not any(own.has_code for outputs in _commands for own in outputs):
                return  # rather than look at each of the hundreds of modules that a command imports
            with suppress(ValueError):
                path = source_from_cache(path)
        check_input(path)

    sys.addaudithook(hear)
