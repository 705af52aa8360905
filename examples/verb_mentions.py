"""Adds verbs to the default finder's mentions, as in "Prices rose. The rise ...".

plugcoref-train -mentions verb_mentions.py
"""

from plugcoref import Document, Mention

AUXILIARIES = frozenset(
    "am is are was were be been being 's 're 'm has have had do does did".split()
)


def find_mentions(document: Document, found: list[Mention]) -> list[Mention]:
    verbs = [
        Mention.span(at, at)
        for at, tag in enumerate(document.upos or ())
        if tag == "VERB" and document.words[at].lower() not in AUXILIARIES
    ]
    return [*found, *verbs]
