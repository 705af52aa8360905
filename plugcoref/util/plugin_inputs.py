"""Notices the files that plugins read for themselves, through Python's audit events."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Callable
from functools import cache
from types import FrameType
from typing import Any, Literal

Kind = Literal["file", "folder", "program"]
Owner = Literal["plugin", "user", "plugcoref", "library", "python"]

_EVENTS: dict[str, Kind] = {
    **dict.fromkeys(("open", "sqlite3.connect"), "file"),
    **dict.fromkeys(("os.listdir", "os.scandir"), "folder"),
    **dict.fromkeys(("subprocess.Popen", "os.system", "socket.connect"), "program"),
}
_IMPORTING = ("importlib._bootstrap", "importlib.metadata", "linecache")
_DEVICES = ("/proc/", "/sys/", "/dev/")
_busy = threading.local()


@cache
def watch(
    owner_of: Callable[[str, str], Owner], note: Callable[[Kind, str, set[str]], None]
) -> None:
    """From now on, `note` is given each thing that a plugin reads, and the modules that asked.

    `owner_of` says whose a module is, given its name and its file.
    """

    def hear(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _EVENTS or getattr(_busy, "is_set", False):
            return
        _busy.is_set = True  # since `note` opens the file too
        try:
            paths = _paths_read(event, arguments)
            if paths and (readers := _readers(sys._getframe(1), event, owner_of)) is not None:
                for path in paths:
                    note(_EVENTS[event], path, readers)
        finally:
            _busy.is_set = False

    sys.addaudithook(hear)


def _paths_read(event: str, arguments: tuple[Any, ...]) -> list[str]:
    if _EVENTS[event] == "program":
        return [""]
    if isinstance(arguments[0], int):
        return []
    if event == "open" and arguments[2] & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL):
        return []
    path = os.fsdecode(arguments[0] or os.curdir)
    if event == "sqlite3.connect":
        path = path.removeprefix("file:").partition("?")[0]
        return [path, f"{path}-wal"]  # which holds the latest changes
    return [] if path.startswith(_DEVICES) or "\0" in path else [path]


def _readers(
    frame: FrameType | None, event: str, owner_of: Callable[[str, str], Owner]
) -> set[str] | None:
    """The user's modules from the outermost plugin inwards. None if no plugin has asked."""
    stack: list[tuple[str, Owner]] = []  # from the innermost call outwards
    while frame:
        name, file = (str(frame.f_globals.get(key)) for key in ("__name__", "__file__"))
        stack.append((name, owner_of(name, file)))
        frame = frame.f_back
    for name, owner in stack:
        if owner in ("plugin", "user"):
            break
        # Code is watched as it is imported, and libraries run programs to learn of the machine.
        if name.startswith(_IMPORTING) or (event == "subprocess.Popen" and owner != "python"):
            return None
    owners = [owner for _, owner in stack]
    if "plugin" in owners:
        inner = stack[: len(owners) - owners[::-1].index("plugin")]
        return {name for name, owner in inner if owner in ("plugin", "user")}
    is_apart = threading.current_thread() is not threading.main_thread()
    if is_apart and event == "open" and "plugcoref" not in owners:  # perhaps a plugin's thread
        return {name for name, owner in stack if owner == "user"}
    return None
