"""Nested spans as one tag a word: how many are open before it, open at it, and close at it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from ...._ext.lattice import Lattice
from ...._ext.viterbi import best_tags
from ....corpus.spans import Span, nested
from ..encoder.arrays import Array

Ints = npt.NDArray[np.int64]
Counts = npt.NDArray[np.int32]

_SENTENCES_AT_ONCE = 100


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


def tag_parts(tags: Sequence[Tag]) -> npt.NDArray[np.float32]:
    """(parts, tags). A rare tag shares what is learnt of its depth, openings and closings."""
    parts = [np.eye(len(tags)), *(np.eye(column.max() + 1)[column] for column in np.array(tags).T)]
    return np.hstack(parts).T.astype(np.float32)


@dataclass(frozen=True)
class Tagging:
    """The CRF's scores of a document. `bounds` are where its sentences start, and the last ends."""

    tags: Sequence[Tag]
    emissions: Array  # (words, tags)
    transitions: Array  # to a tag, from a tag
    bounds: Sequence[int]

    def best(self, bonus: float) -> list[Tag]:
        """`bonus` is added for each span, which trades precision for recall."""
        before, opens, after = self._depths()
        scores = self.emissions + np.float32(bonus) * opens.astype(np.float32)
        path = best_tags(scores, self.transitions, before, after, np.array(self.bounds, np.int32))
        return [self.tags[at] for at in path.tolist()]

    def lattice(self, sentences: slice = slice(None)) -> Lattice:
        """`sentences` is a slice of the bounds, and the lattice counts words from the first."""
        bounds = np.array(self.bounds[sentences], np.int32)
        emissions = self.emissions[bounds[0] : bounds[-1]]
        return Lattice(emissions, self.transitions, *self._depths(), bounds - bounds[0])

    def span_probabilities(self, least: float) -> dict[Span, float]:
        """Of each span, over all taggings."""
        found = {}
        for at in range(0, len(self.bounds) - 1, _SENTENCES_AT_ONCE):
            lattice, start = self.lattice(slice(at, at + _SENTENCES_AT_ONCE + 1)), self.bounds[at]
            for (first, last), probability in lattice.span_probabilities(least).items():
                found[start + first, start + last] = min(probability, 1)
        return found

    def _depths(self) -> tuple[Counts, Counts, Counts]:
        return _depths(tuple(self.tags))


@lru_cache(maxsize=16)
def _depths(tags: Sequence[Tag]) -> tuple[Counts, Counts, Counts]:
    before, opens, closes = np.array(tags, np.int32).T.copy()
    return before, opens, before + opens - closes


def mean_tagging(taggings: Sequence[Tagging]) -> Tagging:
    """Of several models' scores, over the tags that all of them know."""
    if len(taggings) == 1:
        return taggings[0]
    tags = inventory(set.intersection(*(set(tagging.tags) for tagging in taggings)))
    places = [(tagging, list(map(tagging.tags.index, tags))) for tagging in taggings]
    emissions = np.mean([tagging.emissions[:, at] for tagging, at in places], axis=0)
    transitions = np.mean([tagging.transitions[np.ix_(at, at)] for tagging, at in places], axis=0)
    return Tagging(tags, np.ascontiguousarray(emissions), transitions, taggings[0].bounds)


class SpanWords(NamedTuple):
    """The words of some spans, one span after another. All but `offsets` are (words,)."""

    words: Ints
    firsts: Ints
    lasts: Ints
    places: Ints  # how far into its span the word is, up to 7, and 8 more for the last
    owners: Ints
    offsets: Ints  # where each span starts


def span_words(spans: npt.ArrayLike) -> SpanWords:
    """Each span starts with its first and last word."""
    firsts, lasts = np.asarray(spans)[:, :2].T
    sizes = lasts - firsts + 1
    offsets = np.cumsum(sizes) - sizes
    owners = np.repeat(np.arange(len(sizes)), sizes)
    steps = np.arange(len(owners)) - offsets[owners]
    words = firsts[owners] + steps
    places = np.minimum(steps, 7) + 8 * (words == lasts[owners])
    return SpanWords(words, firsts[owners], lasts[owners], places, owners, offsets)


def with_best_heads(spans: Sequence[Span], scores: Array) -> list[tuple[int, int, int]]:
    """`scores` has one for each of the `span_words`."""
    listed, headed, at = scores.tolist(), [], 0
    for first, last in spans:
        own = listed[at : (at := at + last - first + 1)]
        headed.append((first, last, first + own.index(max(own))))
    return headed
