"""Keeps the characters of a book apart.

Over thousands of links some are wrong, and one wrong link joins two characters for good. So in a
long document, an entity never takes in a recurring name that cannot be that of the same bearer.
"""

from __future__ import annotations

from collections import Counter

import numpy as np

from ..graph import Arcs, MentionGraph
from ..graph.access import table_of

_RECURRING = 5

Name = frozenset[str]


def _names(graph: MentionGraph) -> dict[int, Name]:
    """The nodes that are recurring names: a few words that this text writes with capitals."""
    words = graph.document.words
    counts = Counter(words)
    found = {}
    for node, mention in enumerate(table_of(graph).mentions, 1):
        name_words = [words[at] for at in mention.nodes[:6] if words[at] not in ("'s", "’s", "_")]
        capitalised = 0 < len(name_words) < 5 and all(
            word.istitle() and len(word) > 1 for word in name_words
        )
        if capitalised and counts[name_words[-1]] > 3 * counts[name_words[-1].lower()]:
            found[node] = frozenset(word.lower().rstrip(".") for word in name_words)
    frequency = Counter(found.values())
    return {node: name for node, name in found.items() if frequency[name] >= _RECURRING}


def _compatible(a: Name, b: Name, all_titles: Name) -> bool:
    """As "Darcy" is with "Mr. Darcy", and "Mr. Bennet" is not with "Mrs. Bennet"."""
    titles = a & all_titles, b & all_titles
    if all(titles) and titles[0] != titles[1]:
        return False
    return a - all_titles <= b or b - all_titles <= a


def kept_apart(links: Arcs) -> Arcs:
    """A recurring name whose link would join two characters goes to its last use instead."""
    graph = links.graph
    names, titles = _names(graph), frozenset(table_of(graph).language.titles)
    antecedents = dict(zip(links.anaphors.tolist(), links.antecedents.tolist(), strict=True))
    entity = list(range(len(graph)))
    bearers: dict[int, set[Name]] = {}
    latest: dict[Name, int] = {}
    for node in range(1, len(graph)):
        antecedent = antecedents.get(node, 0)
        if name := names.get(node):
            known = bearers.get(entity[antecedent], ())
            if name in latest and not known:  # a known name does not start a second character
                antecedent = latest[name]
            elif not all(_compatible(name, other, titles) for other in known):
                antecedent = latest.get(name, 0)
            antecedents[node], latest[name] = antecedent, node
        entity[node] = entity[antecedent] if antecedent else node
        if name:
            bearers.setdefault(entity[node], set()).add(name)
    pairs = [(node, antecedent) for node, antecedent in antecedents.items() if antecedent]
    return Arcs(graph, *np.array(pairs, dtype=np.int32).reshape(-1, 2).T)
