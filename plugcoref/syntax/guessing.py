"""Stand-ins for the tags and heads that a file does not have."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from ..lang import Language


def guess_upos(word: str, starts_sentence: bool, language: Language) -> str:
    return language.closed_class.get(word.lower()) or _by_spelling(word, starts_sentence)


@lru_cache(maxsize=1 << 16)
def _by_spelling(word: str, starts_sentence: bool) -> str:
    if not any(map(str.isalnum, word)):
        return "PUNCT"
    if word[0].isdigit():
        return "NUM"
    return "PROPN" if word[0].isupper() and not starts_sentence else "NOUN"


def guess_head(words: Sequence[str], upos: Sequence[str], language: Language) -> int:
    """The last content word before the first thing that modifies it from the right."""
    head, starts = None, (",", "(", *language.postmodifier_starts)
    for at, (word, tag) in enumerate(zip(words, upos, strict=True)):
        if head is not None and (tag in ("ADP", "CCONJ", "AUX") or word in starts):
            break
        if tag not in ("PUNCT", "PART", "DET", "ADP"):
            head = at
    return len(words) - 1 if head is None else head
