"""Penn Treebank phrase structure as dependencies between content words, labelled as in UD."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from sys import intern
from typing import NamedTuple

from .._ext.columns import Remembered
from .._ext.trees import read_phrases
from ..corpus import ROOT, UNATTACHED

NOMINAL_PHRASES = frozenset(("NP", "NML", "NX", "NAC"))
_NOUNS = frozenset(("NN", "NNS", "NNP", "NNPS"))
_VERBS = frozenset(("VB", "VBD", "VBG", "VBN", "VBP", "VBZ"))
_CLAUSES = frozenset(("S", "SINV", "SQ", "SBAR", "SBARQ", "FRAG"))
_PUNCTUATION = frozenset((",", ".", ":", "``", "''", "-LRB-", "-RRB-", "HYPH", "NFP"))
_CONJUNCTIONS = frozenset(("CC", "CONJP"))

# For each phrase, the kinds of child that may head it, best first. The leftmost of a kind wins.
_PREDICATES = ({"VP"}, _VERBS, _CLAUSES, {"ADJP"}, {"MD"}, NOMINAL_PHRASES)
_HEAD_KINDS: dict[str, Sequence[frozenset[str] | set[str]]] = {
    "PP": (NOMINAL_PHRASES, _CLAUSES, {"PP"}, {"ADJP", "ADVP"}),
    "WHPP": ({"WHNP"},),
    "SBAR": (_CLAUSES,),
    "SBARQ": (_CLAUSES,),
    "ADJP": ({"JJ", "JJR", "JJS", "VBN", "VBG", "ADJP"},),
    "ADVP": ({"RB", "RBR", "RBS", "ADVP"},),
    "QP": ({"$"}, {"CD"}),
}
_RELATION_BY_LABEL = {
    **dict.fromkeys(_PUNCTUATION, "punct"),
    **dict.fromkeys(_CONJUNCTIONS, "cc"),
    **dict.fromkeys(("DT", "PDT", "WDT"), "det"),
    **dict.fromkeys(("PRP$", "WP$", "NP$"), "nmod:poss"),
    **dict.fromkeys(("JJ", "JJR", "JJS", "ADJP"), "amod"),
    **dict.fromkeys(("RB", "RBR", "RBS", "ADVP", "WHADVP"), "advmod"),
    **dict.fromkeys(("CD", "QP"), "nummod"),
    **dict.fromkeys(("UH", "INTJ"), "discourse"),
    "POS": "case",
    "PRN": "parataxis",
    "PRT": "compound:prt",
}


Phrase = tuple[str, int, int, int, bool]  # label, first, last, head, and if it is a coordination


class Conversion(NamedTuple):
    """A sentence's dependency tree, as made from its phrase structure."""

    heads: list[int]
    deprels: list[str]
    nominal_phrases: list[Phrase]  # inner before outer


class Production(NamedTuple):
    """A phrase with its children, read as a head and its dependents."""

    head: int  # which child
    relations: tuple[str, ...]  # of each child to it, if there are several
    is_nominal: bool
    is_coordination: bool
    label: str  # as its parent sees it


def convert(parse: Sequence[str], tags: Sequence[str]) -> Conversion:
    heads, deprels = [UNATTACHED] * len(parse), ["dep"] * len(parse)
    phrases = read_phrases(_read_bits(parse), tags, _production, heads, deprels, ROOT)
    return Conversion(heads, deprels, phrases)


@Remembered
def _read_bits(bit: str) -> tuple[tuple[str, ...], int]:
    """The labels that a parse bit opens, without function tags, and how many it closes."""
    return tuple(map(intern, re.findall(r"\(([^()*=-]*)", bit))), bit.count(")")


@lru_cache(maxsize=1 << 16)
def _production(label: str, *children: str) -> Production:
    is_nominal = label in NOMINAL_PHRASES
    seen_as = "NP$" if is_nominal and children[-1] == "POS" else label
    if len(children) == 1:
        return Production(0, (), is_nominal, False, seen_as)
    nominal = is_nominal or label == "WHNP"
    conjunction = next((i for i, c in enumerate(children) if i and c in _CONJUNCTIONS), 0)
    if nominal and conjunction and children[conjunction - 1] in ("JJ", "VBN", "ADJP", "CD"):
        conjunction = 0  # only modifiers are coordinated
    if nominal:
        at = _nominal_head(children[:conjunction] if conjunction else children, bool(conjunction))
    else:
        kinds = _HEAD_KINDS.get(label, _PREDICATES)
        found = (i for kind in kinds for i, child in enumerate(children) if child in kind)
        at = next(found, next((i for i, c in enumerate(children) if c not in _PUNCTUATION), 0))
    relations = []
    for i, child in enumerate(children):
        alike = child == children[at] or (nominal and (child in _NOUNS or child in NOMINAL_PHRASES))
        if conjunction and i > at and alike:
            is_modifier = child in _NOUNS and i + 1 < len(children) and children[i + 1] in _NOUNS
            relations.append("compound" if is_modifier else "conj")
        else:
            relations.append(_relation(label, nominal, children, i, at))
    return Production(at, tuple(relations), is_nominal, nominal and bool(conjunction), seen_as)


def _nominal_head(children: Sequence[str], coordinated: bool) -> int:
    if coordinated and "," in children[1:]:
        children = children[: children.index(",", 1)]
    backwards = range(len(children) - 1, -1, -1)
    if children[0] in ("NP", "WHNP") and (len(children) < 2 or children[1] not in _NOUNS):
        return 0
    for kind in (_NOUNS | {"NX"}, NOMINAL_PHRASES, {"PRP", "$"}, {"CD", "QP"}):
        order = range(len(children)) if kind is NOMINAL_PHRASES else backwards
        if (at := next((i for i in order if children[i] in kind), None)) is not None:
            return at
    return next((i for i in backwards if children[i] not in _PUNCTUATION | {"POS"}), 0)


def _relation(label: str, nominal: bool, children: Sequence[str], at: int, head: int) -> str:
    child = children[at]
    if child == "NP$" and not nominal:
        child = "NP"
    if child in _RELATION_BY_LABEL:
        return _RELATION_BY_LABEL[child]
    if nominal:
        if at < head:
            return "compound" if child in _NOUNS or child in NOMINAL_PHRASES else "amod"
        if child in NOMINAL_PHRASES:
            return "appos"
        return "acl" if child in _CLAUSES or child == "VP" else "nmod"
    if label in ("PP", "WHPP") and at < head:
        return "case"
    if child in NOMINAL_PHRASES:
        if label == "VP":
            return "iobj" if children[at + 1 : at + 2] == ("NP",) else "obj"
        later = children[at + 1 : head]
        if label in _CLAUSES and "NP" not in later and (at < head or label in ("SINV", "SQ")):
            return "nsubj"
        return "vocative" if "," in later else "dep"
    if child in _VERBS or child == "MD":
        return "aux"
    if child in ("IN", "TO"):
        return "mark"
    if child in _CLAUSES:
        return "advcl" if at < head else "ccomp" if child == "SBAR" else "xcomp"
    return "obl" if child == "PP" else "dep"
