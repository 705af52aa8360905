"""The Penn Treebank's spellings of brackets, and its tags."""

from __future__ import annotations

from ..lang.language import by_member

ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}


def unescape(word: str) -> str:
    return ESCAPES.get(word, word)


PENN_TO_UPOS = by_member(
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
