"""Stand-ins for the tags, lemmas and heads that an English file does not have."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache


def _invert(groups: dict[str, str]) -> dict[str, str]:
    return {member: name for name, members in groups.items() for member in members.split()}


PENN_TO_UPOS = _invert(
    {
        "NOUN": "NN NNS",
        "PROPN": "NNP NNPS",
        "PRON": "PRP PRP$ WP WP$ EX",
        "VERB": "VB VBD VBG VBN VBP VBZ",
        "AUX": "MD",
        "ADJ": "JJ JJR JJS",
        "ADV": "RB RBR RBS WRB",
        "DET": "DT PDT WDT",
        "ADP": "IN RP",
        "PART": "TO POS",
        "NUM": "CD",
        "CCONJ": "CC",
        "INTJ": "UH",
        "SYM": "$ SYM",
        "PUNCT": ", . : `` '' -LRB- -RRB- HYPH NFP",
    }
)
_CLOSED_CLASS = _invert(
    {
        "PRON": """i me my mine myself we us our ours ourselves you your yours yourself yourselves
            thou thee thy thine thyself ye he him his himself she her hers herself it its itself
            they them their theirs themselves who whom whose which""",
        "DET": "the a an this that these those some any no every each all both another",
        "ADP": """of in on at to for with by from about into over under between through without
            after before near upon as than like where when""",
        "CCONJ": "and or but nor",
        "PART": "'s ’s not n't",
        "AUX": "is are was were be been being am has have had do does did will would can could",
    }
)
_TELLTALES = frozenset(
    "the and of is was you that with it this he she they his are "
    "him her them their its we himself herself".split()
)
_IRREGULAR = _invert(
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


def looks_english(lower_words: Sequence[str]) -> bool:
    sample = lower_words[:2000]
    return 25 * sum(word in _TELLTALES for word in sample) >= len(sample)


@lru_cache(maxsize=1 << 16)
def guess_upos(word: str, starts_sentence: bool) -> str:
    if tag := _CLOSED_CLASS.get(word.lower()):
        return tag
    if not any(map(str.isalnum, word)):
        return "PUNCT"
    if word[0].isdigit():
        return "NUM"
    return "PROPN" if word[0].isupper() and not starts_sentence else "NOUN"


@lru_cache(maxsize=1 << 16)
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


def guess_head(words: Sequence[str], upos: Sequence[str]) -> int:
    """The last content word before the first thing that modifies it from the right."""
    head = None
    for at, (word, tag) in enumerate(zip(words, upos, strict=True)):
        ends = tag in ("ADP", "CCONJ", "AUX") or word in (",", "(", "who", "whom", "which", "that")
        if head is not None and ends:
            break
        if tag not in ("PUNCT", "PART", "DET", "ADP"):
            head = at
    return len(words) - 1 if head is None else head
