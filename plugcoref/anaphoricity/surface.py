"""The surface features: a mention's type, and whether other mentions share its words."""

from __future__ import annotations

from collections import Counter, defaultdict

import numpy as np
import numpy.typing as npt

from ..graph import MentionGraph

TYPES = ("name", "definite", "indefinite", "pronoun")
MATCHES = (
    *("string match", "earlier string match", "head match", "earlier head match"),
    *("contained", "contained in earlier", "contains", "contains earlier"),
)
SURFACE = (*TYPES, *MATCHES, "embedded")


def types_of(graph: MentionGraph) -> list[str]:
    def kind(mention_type: str, definiteness: str) -> str:
        if mention_type in ("pronoun", "zero", "demonstrative"):
            return "pronoun"
        if mention_type == "name":
            return "name"
        known = definiteness in ("definite", "demonstrative", "possessed")
        return "definite" if known else "indefinite"

    return list(map(kind, graph.column("type"), graph.column("definiteness")))


def surface_features(graph: MentionGraph) -> npt.NDArray[np.bool_]:
    """A column for each of `SURFACE`."""
    types = np.array(types_of(graph), dtype=object)
    columns = [types == name for name in TYPES]
    for name, rank in (("string", "string_rank"), ("key", "head_rank")):
        counts = Counter(graph.column(name))
        columns.append(np.array([counts[value] > 1 for value in graph.column(name)], dtype=bool))
        columns.append(np.array(graph.column(rank)) > 0)
    return np.stack([*columns, *_containment(graph), np.array(graph.column("depth")) > 0], axis=1)


def _containment(graph: MentionGraph) -> npt.NDArray[np.bool_]:
    """Mentions that overlap in the text do not count, since they share words by their nesting."""
    users = defaultdict[frozenset[str], list[int]](list)
    for at, string in enumerate(graph.column("string")):
        users[frozenset(string.split())].append(at)
    with_word = defaultdict[str, list[frozenset[str]]](list)
    for words in users:
        for word in words:
            with_word[word].append(words)
    starts, ends = graph.column("start"), graph.column("end")
    flags = np.zeros((4, len(graph) - 1), dtype=bool)

    def mark(row: int, holders: list[int], others: list[int]) -> None:
        for at in holders:
            for other in others[:2]:  # the earliest, and one more in case that one overlaps
                if ends[other] < starts[at] or ends[at] < starts[other]:
                    flags[row, at] = True
                    flags[row + 1, at] |= other < at

    for words, holders in users.items():
        for larger in min((with_word[word] for word in words), key=len, default=()):
            if words < larger:
                mark(0, holders, users[larger])
                mark(2, users[larger], holders)
    return flags


def rule(graph: MentionGraph) -> npt.NDArray[np.bool_]:
    """The baseline: a pronoun, or a mention whose head came before."""
    pronouns = np.array([kind == "pronoun" for kind in types_of(graph)], dtype=bool)
    return np.array(pronouns | (np.array(graph.column("head_rank")) > 0), dtype=bool)
