"""Keeps Python's cycle collector from walking a document's many small lists again and again."""

from __future__ import annotations

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

_Item = TypeVar("_Item")


@contextmanager
def collection_paused() -> Iterator[None]:
    """For the work on one graph, most of whose objects are garbage by the end of it."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def paused_for_each(items: Iterable[_Item]) -> Iterator[_Item]:
    """Collection is paused while each item is made."""
    remaining = iter(items)
    while True:
        with collection_paused():
            made = list(islice(remaining, 1))
        if not made:
            return
        yield made[0]
