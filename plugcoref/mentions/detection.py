"""Candidate mentions from trees. Recall matters most: the resolver leaves the rest unlinked."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from operator import itemgetter

from .._ext.columns import take, where
from .._ext.trees import extents
from ..corpus import Mention
from ..corpus.document import document_error
from ..syntax import Syntax
from ..util.errors import PlugcorefError

_NOMINALS = frozenset(("NOUN", "PROPN", "PRON"))
_SOMETIMES_NOMINAL = ("DET", "ADJ", "NUM", "SYM", "X", "ADV")
_INSIDE_A_WORD = frozenset(("flat", "fixed", "goeswith"))
_ARGUMENTS = frozenset(("nsubj", "obj", "iobj", "obl", "nmod", "appos", "conj", "root"))
_OUTSIDE = frozenset(("case", "cc", "mark", "cop", "aux", "discourse", "vocative", "reparandum"))
_CLAUSAL = frozenset(
    ("nsubj", "csubj", "expl", "obl", "advcl", "advmod", "parataxis", "dislocated", "obj", "ccomp")
)
_OF_PREDICATES = frozenset(("cop", "nsubj"))
_PAIRED = {"(": ")", "[": "]", "“": "”", "«": "»", "‘": "'", '"': '"', "'": "'"}


class NoTrees(PlugcorefError):
    """A document that has no syntax to find mentions in."""


def syntactic_mentions(syntax: Syntax) -> list[Mention]:
    """As `detect_mentions`, for a document that may have no tree."""
    if not syntax.has_tree and len(syntax.document) > 1:
        error = document_error(
            syntax.document,
            "it has no dependency or constituency trees to find mentions in. Parse it (-parser), "
            "use its own mentions (-mentions gold), or train with -mentions learned",
        )
        raise NoTrees(*error.args)
    return detect_mentions(syntax)


def detect_mentions(syntax: Syntax) -> list[Mention]:
    """The mentions of a document with a tree, in text order."""
    found = _from_phrases(syntax) if syntax.has_phrases else _from_dependencies(syntax)
    heads: dict[tuple[int, int], int] = {}
    upos, lower = syntax.upos, syntax.lower
    for first, last, head in found:
        if upos[first] == "PUNCT" or upos[last] == "PUNCT" or lower[last] == "]":
            first, last = _trim(syntax, first, last, head)
        heads.setdefault((first, last), head)
    if syntax.has_phrases:
        for first, last in _repeated_names(syntax, heads):
            heads.setdefault((first, last), last)
    spans = sorted(sorted(heads, reverse=True), key=itemgetter(0))  # outer before inner
    nodes = tuple(range(len(upos)))
    return [Mention(nodes[span[0] : span[1] + 1], heads[span]) for span in spans]


def _repeated_names(syntax: Syntax, spans: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Names inside longer names, such as "Ohio" in "Ohio State", that also stand on their own."""
    words, tags = syntax.document.words, syntax.tags
    names, proper = syntax.document.names, set(where(tags, _proper_tags(syntax)))
    alone = {words[a : b + 1] for a, b in spans if b in proper and b - a < 3}
    for first in proper:
        for end in range(first + 3, first, -1) if (first - 1) % len(tags) not in proper else ():
            if end in proper and words[first:end] in alone:
                if not (names and names[end] == "I-PERSON"):
                    yield first, end - 1
                break


def _proper_tags(syntax: Syntax) -> set[str]:
    return {tag for tag in set(syntax.tags) if tag.startswith("NNP")}


def _trim(syntax: Syntax, first: int, last: int, head: int) -> tuple[int, int]:
    """Drop punctuation at the edges, unless it pairs with punctuation inside."""
    upos, lower = syntax.upos, syntax.lower
    while (
        last - 2 > head
        and lower[last] == "]"
        and lower[last - 2] == "["
        and upos[last - 1] == "NUM"
    ):
        last -= 3  # a footnote mark
    while first < head and upos[first] == "PUNCT":
        if _PAIRED.get(lower[first]) in lower[first + 1 : last + 1]:
            break
        first += 1
    while last > head and upos[last] == "PUNCT":
        if any(_PAIRED.get(word) == lower[last] for word in lower[first:last]):
            break
        last -= 1
    return first, last


def _from_phrases(syntax: Syntax) -> Iterator[tuple[int, int, int]]:
    """The largest noun phrase of each head and conjunct, possessives, and names inside phrases."""
    largest: dict[int, tuple[int, int]] = {}
    for _, first, last, head, coordinated in syntax.nominal_phrases:
        if coordinated and head in largest:
            yield *largest[head], head
        largest[head] = first, last
    tags, deprels, lower = syntax.tags, syntax.deprels, syntax.lower
    focus_words = syntax.language.focus_words
    for head, (first, last) in largest.items():
        if tags[head] == "PRP" and not _heads_list(syntax, head):
            first = last = head
        while first < head and lower[first] in focus_words:
            first += 1
        if tags[head] != "EX":
            yield first, last, head
    names = syntax.document.names or ()
    start = 0
    for node in where(names, set(names) - {"O"}):
        tag = names[node]
        start = node if tag[0] == "B" else start
        ends = tag[0] == "I" and (node + 1 == len(tags) or names[node + 1][0] != "I")
        head = syntax.head_of(range(start, node + 1)) if ends else -1
        if head in largest and (largest[head][1] < node or largest[head][0] > start):
            yield start, node, head
    for node in where(tags, ("PRP", "PRP$")):
        if tags[node] == "PRP$" or node not in largest:
            yield node, node, node
    words = 0  # of the name so far
    for node in where(tags, _proper_tags(syntax)):
        if _name_goes_on(syntax, node):
            words += 1
            continue
        if node not in largest or (deprels[node] != "compound" and _heads_list(syntax, node)):
            yield node - words, node, node
        words = 0


def _name_goes_on(syntax: Syntax, node: int) -> bool:
    heads, names, following = syntax.heads, syntax.document.names, node + 1
    if following == len(heads) or not syntax.tags[following].startswith("NNP"):
        return False
    if names and names[node] != "O" and not names[following].startswith("I-"):
        return False
    return heads[following] in (heads[node], node) or heads[node] == following


def _heads_list(syntax: Syntax, node: int) -> bool:
    following = node + 1
    return (
        following < len(syntax.tags)
        and syntax.tags[following] == "CC"
        and syntax.heads[following] == node
    )


def _from_dependencies(syntax: Syntax) -> Iterator[tuple[int, int, int]]:
    """The subtree of each nominal, without what belongs to its clause, and each empty pronoun."""
    upos, relations, children = syntax.upos, syntax.relations, syntax.children
    empty = syntax.document.empty_nodes
    firsts, lasts = extents(syntax.heads, children, empty)
    for node in where(upos, {*_NOMINALS, *_SOMETIMES_NOMINAL, "_"}):
        tag, relation = upos[node], relations[node]
        if node in empty:
            if tag in _NOMINALS or tag == "_":
                yield node, node, node
            continue
        if relation in _INSIDE_A_WORD or not (tag in _NOMINALS or _acts_as_nominal(syntax, node)):
            continue
        dependents = [c for c in children[node] if c not in empty] if empty else children[node]
        if not dependents:
            yield node, node, node
            continue
        predicate = not _OF_PREDICATES.isdisjoint(take(relations, dependents))
        first, last, middle = node, node, bisect_left(dependents, node)
        for child in reversed(dependents[:middle]):
            kind = relations[child]
            if kind in _OUTSIDE or (predicate and kind in _CLAUSAL):
                break
            first = min(first, firsts[child])
        conjunct_end = None
        for child in dependents[middle:]:
            kind = relations[child]
            if kind == "conj" and upos[child] in _NOMINALS and not _has_subject(syntax, child):
                conjunct_end = last if conjunct_end is None else conjunct_end
            elif (
                kind in ("conj", "cop", "parataxis", "discourse")
                or (predicate and kind in _CLAUSAL)
                or (
                    kind == "appos"
                    and syntax.language.appositions_apart
                    and syntax.lower[firsts[child]] != "("
                )
            ):
                break
            last = max(last, lasts[child])
        yield first, last, node
        if conjunct_end is not None:
            yield first, conjunct_end, node


def _has_subject(syntax: Syntax, node: int) -> bool:
    return not _OF_PREDICATES.isdisjoint(take(syntax.relations, syntax.children[node]))


def _acts_as_nominal(syntax: Syntax, node: int) -> bool:
    tag, relation = syntax.upos[node], syntax.relations[node]
    if tag in ("DET", "ADJ") and syntax.features(node).get("Poss") == "Yes":
        return True
    if tag in ("DET", "NUM", "SYM", "X"):
        return relation in _ARGUMENTS
    if tag == "ADJ":
        return relation in ("nsubj", "obj") or "det" in take(
            syntax.relations, syntax.children[node]
        )
    return tag == "ADV" and syntax.features(node).get("PronType") == "Dem"
