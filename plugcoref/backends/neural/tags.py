"""Nested spans as one tag a word: how many are open before it, open at it, and close at it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...corpus.spans import Span, nested


class Tag(NamedTuple):
    depth: int
    opens: int
    closes: int

    @property
    def depth_after(self) -> int:
        return self.depth + self.opens - self.closes


def to_tags(spans: Iterable[Span], length: int) -> list[Tag]:
    """`spans` must not cross."""
    opens, closes = [0] * length, [0] * length
    for first, last in spans:
        opens[first] += 1
        closes[last] += 1
    tags, depth = [], 0
    for counts in zip(opens, closes, strict=True):
        tags.append(Tag(depth, *counts))
        depth = tags[-1].depth_after
    return tags


def to_spans(tags: Iterable[Tag]) -> list[Span]:
    spans, firsts = [], list[int]()
    for at, (_, opens, closes) in enumerate(tags):
        firsts += [at] * opens
        spans += [(firsts.pop(), at) for _ in range(closes)]
    return nested(spans)


def inventory(seen: Iterable[Tag]) -> Sequence[Tag]:
    """The tags in the order that the Viterbi kernel needs, starting with the one outside all."""
    return sorted({Tag(0, 0, 0), *seen}, key=lambda tag: (tag.depth_after, tag))
