"""What the other layers need of a graph, and plugins do not."""

from __future__ import annotations

from ..mentions import MentionTable
from ..syntax import Syntax
from .arrays import read_only
from .graph import Arcs, MentionGraph, ScoredArcs


def table_of(graph: MentionGraph) -> MentionTable:
    return graph._table


def has_feature(graph: MentionGraph, name: str) -> bool:
    return name in graph._features


def scored_arcs_of(graph: MentionGraph) -> ScoredArcs | None:
    return graph._context.scored_arcs()


def has_same_nodes(graph: MentionGraph, other: object) -> bool:
    """Whether the mentions and arcs of `other` mean the same in `graph`."""
    return other is graph or (
        isinstance(other, MentionGraph)
        and other.document.words == graph.document.words
        and list(other._table.mentions) == list(graph._table.mentions)
    )


def forget_attributes(graph: MentionGraph) -> None:
    """Free the memory of the attributes. Any that is asked for again is computed again."""
    table = graph._table
    graph._table = MentionTable(Syntax(table.document, table.syntax.conventions), table.mentions)
    graph._lent.clear()


def frozen(arcs: Arcs, graph: MentionGraph) -> Arcs:
    """A read-only copy, as arcs of `graph`."""
    return Arcs(graph, *map(read_only, (arcs.anaphors, arcs.antecedents, arcs.offsets)))
