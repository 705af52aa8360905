"""Which arc stands for an error. A strategy picks an antecedent from candidates, nearest first."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from .nodes import Node

Strategy = Callable[[Node, Sequence[Node]], Node]

_ACCESSIBILITY = {"name": 0, "nominal": 1}


def closest(anaphor: Node, candidates: Sequence[Node]) -> Node:
    return candidates[0]


def by_accessibility(anaphor: Node, candidates: Sequence[Node]) -> Node:
    """The closest name, or else the closest nominal, or else the closest mention."""
    return min(candidates, key=lambda node: _ACCESSIBILITY.get(node.type, 2))


def by_type(anaphor: Node, candidates: Sequence[Node]) -> Node:
    """The closest for a pronoun, which leans on what is recent; by accessibility for the rest."""
    strategy = closest if anaphor.type in ("pronoun", "zero", "demonstrative") else by_accessibility
    return strategy(anaphor, candidates)


STRATEGIES: dict[str, Strategy] = {
    "closest": closest,
    "type": by_type,
    "accessibility": by_accessibility,
}
