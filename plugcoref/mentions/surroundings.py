"""Attributes for comparing mentions of different documents, where distance says nothing."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

from ..corpus.document import member_starts
from ..lang import Language
from .table import MentionTable, attribute

BAGS = ("trigrams", "document_words", "document_names", "sentence_words", "nearby_words")
_CONTENT = frozenset(("NOUN", "PROPN", "ADJ", "VERB", "NUM"))


def _stem(language: Language, word: str) -> str:
    endings = filter(word.endswith, language.stem_endings)
    stem = word.removesuffix(next((e for e in endings if len(word) - len(e) > 2), ""))
    return stem[:-1] if len(stem) > 3 and stem[-1] == stem[-2] else stem


@attribute
def stem(table: MentionTable) -> list[str]:
    """The head's lemma without common endings, so that "attacked" is like "attacks"."""
    return table.by_row(_stem, table["lemma"])


@attribute
def trigrams(table: MentionTable) -> list[frozenset[str]]:
    padded = {text: f" {text[:60]} " for text in set(table["string"])}
    bags = {t: frozenset(p[at : at + 3] for at in range(len(p) - 2)) for t, p in padded.items()}
    return [bags[text] for text in table["string"]]


@attribute
def source(table: MentionTable) -> list[int]:
    """The number of the mention's document in the graph, from 0."""
    starts = member_starts(table.document) or (0,)
    return [bisect_right(starts, first) - 1 for first in table.firsts]


def _bag(table: MentionTable, start: int, end: int, tags: frozenset[str]) -> frozenset[str]:
    lemmas, upos = table.syntax.lemmas, table.syntax.upos
    words = [lemmas[at] for at in range(start, end) if upos[at] in tags]
    return frozenset(table.by_row(_stem, words))


def _bags(
    table: MentionTable, starts: Sequence[int], owner: str, tags: frozenset[str] = _CONTENT
) -> list[frozenset[str]]:
    bags = [_bag(table, *bounds, tags) for bounds in pairwise([*starts, len(table.document)])]
    return [bags[at] for at in table[owner]]


@attribute
def document_words(table: MentionTable) -> list[frozenset[str]]:
    return _bags(table, member_starts(table.document) or (0,), "source")


@attribute
def document_names(table: MentionTable) -> list[frozenset[str]]:
    starts = member_starts(table.document) or (0,)
    return _bags(table, starts, "source", frozenset(("PROPN", "NUM")))


@attribute
def sentence_words(table: MentionTable) -> list[frozenset[str]]:
    return _bags(table, table.document.sentence_starts, "sentence")


@attribute
def nearby_words(table: MentionTable) -> list[frozenset[str]]:
    """The content words up to five before and after the mention, in its sentence."""
    bounds = [*table.document.sentence_starts, len(table.document)]
    return [
        _bag(table, max(first - 5, bounds[at]), first, _CONTENT)
        | _bag(table, last + 1, min(last + 6, bounds[at + 1]), _CONTENT)
        for first, last, at in zip(table.firsts, table.lasts, table["sentence"], strict=True)
    ]
