"""Lemmas for an English file that has none."""

from __future__ import annotations

from ..language import by_member

_IRREGULAR = by_member(
    {
        "be": "am is are was were been being 's 're 'm",
        "have": "has had having 've",
        "do": "does did done",
        "say": "said",
        "man": "men",
        "woman": "women",
        "child": "children",
        "foot": "feet",
        "tooth": "teeth",
        "life": "lives",
    }
)


def guess_lemma(word: str, tag: str) -> str:
    if tag[:2] not in ("NN", "VB", "NO"):
        return word
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if tag in ("NNS", "NNPS", "VBZ", "NOUN") and len(word) > 3:
        if word.endswith("ies"):
            return word[:-3] + "y"
        if word.endswith(("sses", "shes", "ches", "xes")):
            return word[:-2]
        if word.endswith("s") and not word.endswith(("ss", "us", "is")):
            return word[:-1]
    return word
