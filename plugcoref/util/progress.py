"""Progress on stderr: bars on a terminal, and plain lines in a log."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeVar

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Progress:
    shown: bool = False

    def say(self, message: str) -> None:
        if self.shown:
            print(message, file=sys.stderr, flush=True)

    def bar(self, items: Iterable[_Item], title: str, unit: str = "doc") -> Iterable[_Item]:
        if not (self.shown and sys.stderr.isatty()):
            return items
        from tqdm import tqdm

        return tqdm(items, desc=title, unit=unit, leave=False, dynamic_ncols=True)


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
