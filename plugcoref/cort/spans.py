"""cort's `Span`."""

from __future__ import annotations

from typing import Any, NamedTuple


class Span(NamedTuple):
    """The first and the last position in the document."""

    begin: int
    end: int

    def embeds(self, other: Any) -> bool:
        return bool(self.begin <= other.begin and other.end <= self.end)

    def __repr__(self) -> str:
        return f"({self.begin}, {self.end})"
