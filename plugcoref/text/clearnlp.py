"""The trees of spaCy's English pipelines as Universal Dependencies.

Labels are renamed, and prepositions, copulas and conjunctions give way to the content words.
"""

from __future__ import annotations

from collections.abc import Iterable

from .words import Sentence

_LABELS = {
    "dobj": "obj",
    "dative": "iobj",
    "nsubjpass": "nsubj:pass",
    "csubjpass": "csubj:pass",
    "auxpass": "aux:pass",
    "poss": "nmod:poss",
    "relcl": "acl:relcl",
    "prt": "compound:prt",
    "predet": "det:predet",
    "preconj": "cc:preconj",
    "npadvmod": "obl:unmarked",
    "intj": "discourse",
    **dict.fromkeys(("neg", "quantmod"), "advmod"),
    **dict.fromkeys(("attr", "acomp", "oprd"), "xcomp"),
    **dict.fromkeys(("prep", "agent", "pobj"), "obl"),
    "pcomp": "advcl",
    "meta": "dep",
}
_NOMINALS = ("NOUN", "PROPN", "PRON", "NUM", "DET")


def is_clearnlp(labels: Iterable[str]) -> bool:
    """A short text may have none of its own labels, and then needs no conversion."""
    return not _LABELS.keys().isdisjoint(labels)


def to_universal(sentence: Sentence) -> Sentence:
    heads, labels = [word.head for word in sentence], [word.deprel for word in sentence]

    def children(at: int, *wanted: str) -> list[int]:
        return [c for c, head in enumerate(heads) if head == at and labels[c] in wanted]

    def promote(child: int, demoted_to: str) -> None:
        """The child takes its governor's place, and the governor's other dependents."""
        governor = heads[child]
        for other, head in enumerate(heads):
            heads[other] = child if head == governor else head
        heads[child], labels[child] = heads[governor], labels[governor]
        heads[governor], labels[governor] = child, demoted_to

    for at, word in enumerate(sentence):
        if objects := children(at, "pobj", "pcomp"):
            clause = labels[objects[0]] == "pcomp"
            promote(objects[0], "mark" if clause else "case")
            if labels[objects[0]] in ("prep", "agent", "dative"):
                nominal = sentence[heads[objects[0]]].upos in _NOMINALS
                labels[objects[0]] = [["obl", "nmod"], ["advcl", "acl"]][clause][nominal]
        elif word.lemma == "be" and (predicates := children(at, "attr", "acomp")):
            if children(at, "expl"):
                labels[predicates[0]] = "nsubj"
            else:
                promote(predicates[0], "cop")
    for at, label in enumerate(labels):
        if label == "cc" and (later := [c for c in children(heads[at], "conj") if c > at]):
            heads[at] = later[0]
    for at, label in enumerate(labels):
        while label == "conj" and labels[heads[at]] == "conj":
            heads[at] = heads[heads[at]]
    for at, word in enumerate(sentence):  # a person's name is headed by its first word
        rest = sentence[at + 1 : max(heads[at], 0) + 1]
        if word.name == "B-PERSON" and {other.name for other in rest} == {"I-PERSON"}:
            promote(at, "flat")
            labels[at + 1 : at + 1 + len(rest)] = ["flat"] * len(rest)
    rows = zip(sentence, heads, labels, strict=True)
    return [
        word._replace(head=head, deprel=_LABELS.get(label, label)) for word, head, label in rows
    ]
