"""Where in a plugin's file a name or a template stands, for messages."""

from __future__ import annotations

import ast
import inspect
import linecache
import re
import sys
from collections.abc import Iterable
from types import ModuleType
from typing import Any

from ..search.approach import Approach
from ..util.plugin_errors import Place, place_of


def file_of(plugin: Any, spec: str = "") -> str | None:
    if ".py:" in spec:
        return spec.rpartition(":")[0]
    if isinstance(plugin, Approach):
        plugin = plugin.extract_substructures
    elif not (inspect.ismodule(plugin) or inspect.isroutine(plugin)):
        plugin = sys.modules.get(getattr(plugin, "__module__", ""))
    name = getattr(plugin, "__name__" if inspect.ismodule(plugin) else "__module__", "") or ""
    return None if name.startswith("plugcoref.") else place_of(plugin)[0]


def source_lines(path: str | None) -> list[str]:
    if path is None:
        return []
    linecache.checkcache(path)
    return linecache.getlines(path)


def line_with(text: str, files: Iterable[str | None]) -> Place:
    """The first line that has `text` as a word; or else the last file, as the most particular."""
    paths, word = list(filter(None, files)), re.compile(rf"(?<!\w){re.escape(text)}(?!\w)")
    for path in paths:
        for number, line in enumerate(source_lines(path), 1):
            if word.search(line):
                return path, number
    return paths[-1] if paths else None, None


def names_read(module: ModuleType) -> set[str]:
    """The names that a module's own code uses, which makes them its helpers."""
    try:
        tree = ast.parse("".join(source_lines(getattr(module, "__file__", None))))
    except SyntaxError:  # the file has changed since it was loaded
        return set()
    names = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
    return {node.id for node in names if isinstance(node.ctx, ast.Load)}
