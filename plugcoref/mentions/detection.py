"""Candidate mentions from trees. Recall matters most: the resolver leaves the rest unlinked."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..corpus import Mention
from ..corpus.annotation import text_order
from ..corpus.document import document_error
from ..errors import PlugcorefError
from ..syntax import Syntax

_NOMINALS = frozenset(("NOUN", "PROPN", "PRON"))
_INSIDE_A_WORD = frozenset(("flat", "fixed", "goeswith"))
_ARGUMENTS = frozenset(("nsubj", "obj", "iobj", "obl", "nmod", "appos", "conj", "root"))
_OUTSIDE = frozenset(("case", "cc", "mark", "cop", "aux", "discourse", "vocative", "reparandum"))
_CLAUSAL = frozenset(
    ("nsubj", "csubj", "expl", "obl", "advcl", "advmod", "parataxis", "dislocated", "obj", "ccomp")
)
_PAIRED = {"(": ")", "[": "]", "“": "”", "«": "»", "‘": "'", '"': '"', "'": "'"}


class NoTrees(PlugcorefError):
    """A document that has no syntax to find mentions in."""


def syntactic_mentions(syntax: Syntax) -> list[Mention]:
    """As `detect_mentions`, for a document that may have no tree."""
    if not syntax.has_tree and len(syntax.document) > 1:
        error = document_error(
            syntax.document,
            "it has no dependency or constituency trees to find mentions in. Parse it (-parser, "
            "for raw text), use its own mentions (-mentions gold), or train with -mentions learned",
        )
        raise NoTrees(*error.args)
    return detect_mentions(syntax)


def detect_mentions(syntax: Syntax) -> list[Mention]:
    """The mentions of a document with a tree, in text order."""
    found = _from_phrases(syntax) if syntax.has_phrases else _from_dependencies(syntax)
    heads: dict[tuple[int, int], int] = {}
    for first, last, head in found:
        heads.setdefault(_trim(syntax, first, last, head), head)
    if syntax.has_phrases:
        for first, last in _repeated_names(syntax, heads):
            heads.setdefault((first, last), last)
    return sorted((Mention.span(*span, head) for span, head in heads.items()), key=text_order)


def _repeated_names(syntax: Syntax, spans: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Names inside longer names, such as "Ohio" in "Ohio State", that also stand on their own."""
    words, tags = syntax.document.words, syntax.tags
    alone = {words[a : b + 1] for a, b in spans if b - a < 3 and tags[b].startswith("NNP")}
    for first, tag in enumerate(tags):
        for end in range(first + 3, first, -1) if tag.startswith("NNP") else ():
            if words[first:end] in alone and end < len(tags) and tags[end].startswith("NNP"):
                names = syntax.document.names
                if not (names and names[end] == "I-PERSON") and not tags[first - 1].startswith(
                    "NNP"
                ):
                    yield first, end - 1
                break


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
    tags, deprels = syntax.tags, syntax.deprels
    for head, (first, last) in largest.items():
        if tags[head] == "PRP" and not _heads_list(syntax, head):
            first = last = head
        while first < head and syntax.lower[first] in syntax.language.focus_words:
            first += 1
        if tags[head] != "EX":
            yield first, last, head
    names = syntax.document.names or ()
    start = 0
    for node, tag in enumerate(names):
        start = node if tag[0] == "B" else start
        ends = tag[0] == "I" and (node + 1 == len(tags) or names[node + 1][0] != "I")
        head = syntax.head_of(range(start, node + 1)) if ends else -1
        if head in largest and (largest[head][1] < node or largest[head][0] > start):
            yield start, node, head
    start = 0
    for node, tag in enumerate(tags):
        if tag == "PRP$" or (tag == "PRP" and node not in largest):
            yield node, node, node
        if not tag.startswith("NNP"):
            start = node + 1
        elif not _name_goes_on(syntax, node):
            if node not in largest or (deprels[node] != "compound" and _heads_list(syntax, node)):
                yield start, node, node
            start = node + 1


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
    firsts, lasts = _extents(syntax)
    for node, tag in enumerate(upos):
        relation = relations[node]
        if node in empty:
            if tag in _NOMINALS or tag == "_":
                yield node, node, node
            continue
        if relation in _INSIDE_A_WORD or not (tag in _NOMINALS or _acts_as_nominal(syntax, node)):
            continue
        dependents = [child for child in children[node] if child not in empty]
        predicate = any(relations[child] in ("cop", "nsubj") for child in dependents)
        first = last = node
        for child in reversed([child for child in dependents if child < node]):
            kind = relations[child]
            if kind in _OUTSIDE or (predicate and kind in _CLAUSAL):
                break
            first = min(first, firsts[child])
        conjunct_end = None
        for child in (child for child in dependents if child > node):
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
    return any(syntax.relations[child] in ("cop", "nsubj") for child in syntax.children[node])


def _acts_as_nominal(syntax: Syntax, node: int) -> bool:
    tag, relation = syntax.upos[node], syntax.relations[node]
    if tag in ("DET", "ADJ") and syntax.features(node).get("Poss") == "Yes":
        return True
    if tag in ("DET", "NUM", "SYM", "X"):
        return relation in _ARGUMENTS
    if tag == "ADJ":
        has_determiner = any(syntax.relations[child] == "det" for child in syntax.children[node])
        return has_determiner or relation in ("nsubj", "obj")
    return tag == "ADV" and syntax.features(node).get("PronType") == "Dem"


def _extents(syntax: Syntax) -> tuple[list[int], list[int]]:
    """The first and last word of each node's subtree."""
    heads, empty = syntax.heads, syntax.document.empty_nodes
    firsts, lasts = list(range(len(heads))), list(range(len(heads)))
    order = [node for node, head in enumerate(heads) if head < 0]
    for node in order:
        order += syntax.children[node]
    for node in reversed(order):
        if (head := heads[node]) >= 0 and node not in empty:
            if firsts[node] < firsts[head]:
                firsts[head] = firsts[node]
            if lasts[node] > lasts[head]:
                lasts[head] = lasts[node]
    return firsts, lasts
