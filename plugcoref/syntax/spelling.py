"""A document's words as running text, spaced as they were written or as they would have been."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from ..corpus import Document
from ..corpus.document import has_space_before
from ..corpus.editing import without_empty_nodes
from .quotations import find_quotations
from .tokens import unescape

_CLINGS_LEFT = re.compile(r"[.,;:!?%)\]}…”’»/-]+|n['’]t|['’](s|re|ve|ll|d|m)?|—|''", re.IGNORECASE)
_CLINGS_RIGHT = re.compile(r"[(\[{$£€#“‘«„/-]+|—|``")
# Thai, Lao, Burmese, Khmer, and Chinese and Japanese with their marks. It is slow to compile.
UNSPACED = (
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff9f]"
)
_ELISION = re.compile(r"[^\W\d]+['’] [aeiouyhàâèéêëìîïòôùœ]", re.IGNORECASE)  # l'aube, dell'anno
_PLAIN = str.maketrans({"“": '"', "”": '"', "‘": "'", "’": "'"})
_LONGEST_WORD = 48  # characters


class Spelling(NamedTuple):
    text: str
    offsets: list[tuple[int, int]]  # of each word


def running_text(document: Document, *, english_spaces: bool = False) -> Spelling:
    """What an encoder reads: one line, with straight quotation marks, and no empty nodes.

    `english_spaces` is as in `guessed_spaces`.

    >>> running_text(Document.from_sentences(['" I do n’t , " she said .'.split()])).text
    '"I don\\'t," she said.'
    """
    document = without_empty_nodes(document)
    pieces, offsets, length = [], [], 0
    for word, spaced in zip(document.words, _spaces(document, english_spaces), strict=True):
        pieces.append(" " * spaced + _plain(word))
        offsets.append((length + spaced, length := length + len(pieces[-1])))
    return Spelling("".join(pieces), offsets)


@lru_cache(maxsize=1 << 16)
def _plain(word: str) -> str:
    plain = unicodedata.normalize("NFC", unescape(word)).translate(_PLAIN)
    plain = plain.replace("``", '"').replace("''", '"')
    return "".join(filter(str.isprintable, plain[:_LONGEST_WORD])).strip() or "_"


def _spaces(document: Document, english_spaces: bool) -> list[bool]:
    """For each word, whether a space comes before it."""
    if document.text is not None and document.offsets is not None:
        return [node > 0 and has_space_before(document, node) for node in range(len(document))]
    return guessed_spaces(document, english_spaces=english_spaces)


def guessed_spaces(document: Document, *, english_spaces: bool = False) -> list[bool]:
    """As `_spaces`, by the spelling alone.

    With `english_spaces`, even the words of Japanese, and an elided one and the next, stand apart.
    """
    words, quotations = document.words, find_quotations(document)
    opening = {quoted.first for quoted in quotations}
    closing = {quoted.last for quoted in quotations if words[quoted.last] in ('"', "“", "«")}
    spaces, joined = [], True
    for at, word in enumerate(map(unescape, words)):
        if word.isalnum():
            spaces.append(not joined)
            joined = False
            continue
        clings = at in closing or (at not in opening and _CLINGS_LEFT.fullmatch(word))
        spaces.append(not (joined or clings))
        joined = at in opening or bool(_CLINGS_RIGHT.fullmatch(word))
    if not english_spaces:
        for at, (before, word) in enumerate(pairwise(words), 1):
            seam = before[-1:] + word[:1]
            if not seam.isalnum() or not seam.isascii():
                is_unspaced = not seam.isascii() and re.search(UNSPACED, seam)
                spaces[at] &= not (is_unspaced or _ELISION.match(f"{before} {word}"))
    return spaces
