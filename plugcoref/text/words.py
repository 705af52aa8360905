"""The words that a parser or a tokenizer makes of text."""

from __future__ import annotations

from typing import NamedTuple

from ..corpus import ROOT


class Word(NamedTuple):
    """`head` counts within the sentence. A word with no `deprel` is not parsed."""

    start: int
    end: int
    lemma: str = ""
    upos: str = ""
    xpos: str = ""
    feats: str = ""
    head: int = ROOT
    deprel: str = ""
    name: str = "O"
    form: str = ""  # where it is not its characters, as in a multiword token


Sentence = list[Word]
