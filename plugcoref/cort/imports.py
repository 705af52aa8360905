"""Stand-ins for the modules of cort that its plugins import."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

from .perceptron import Perceptron
from .spans import Span

_CONTENTS: dict[str, dict[str, object]] = {
    "cort": {},
    "cort.core": {},
    "cort.core.spans": {"Span": Span},
    "cort.coreference": {},
    "cort.coreference.perceptrons": {"Perceptron": Perceptron},
}


@contextmanager
def cort_modules() -> Iterator[None]:
    """For the import of a plugin. A program that has imported the real cort keeps that."""
    if "cort" in sys.modules:
        yield
        return
    for name, contents in _CONTENTS.items():
        module = sys.modules[name] = ModuleType(name)
        vars(module).update(contents, __path__=[])
        package, _, last = name.rpartition(".")
        if package:
            setattr(sys.modules[package], last, module)
    try:
        yield
    finally:
        for name in _CONTENTS:
            sys.modules.pop(name, None)
