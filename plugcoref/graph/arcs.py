"""Arcs as arrays, which also read as a sequence of pairs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple, overload

import numpy as np
import numpy.typing as npt

from ..errors import PlugcorefError
from .copies import read_only

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

    from .graph import GraphMention, MentionGraph

Ints = npt.NDArray[np.int32]
Floats = npt.NDArray[np.float64]
Flags = npt.NDArray[np.bool_]
Arc = tuple["GraphMention", "GraphMention"]


class Arcs(Sequence[Arc]):
    """`(anaphor, antecedent)` pairs of one graph, grouped into substructures.

    `anaphors` and `antecedents` have the shape (arcs,), and are positions in
    `graph.system_mentions`. Substructure `i` is the arcs from `offsets[i]` to `offsets[i + 1]`;
    without offsets, all arcs form one. The arrays of a search space are read-only.

    >>> from plugcoref import Document, Mention, MentionGraph
    >>> document = Document.from_sentences([["Ada", "fed", "her", "cat"]])
    >>> arcs = MentionGraph.of(document, [Mention((0,)), Mention((2,))]).candidate_arcs()
    >>> arcs.anaphors.tolist(), arcs.antecedents.tolist(), arcs.offsets.tolist()
    ([1, 2, 2], [0, 1, 0], [0, 1, 3])
    >>> list(arcs.where(arcs.antecedents > 0))
    [(<mention 2 'her'>, <mention 1 'Ada'>)]
    """

    __slots__ = ("_offsets", "anaphors", "antecedents", "graph")

    def __init__(
        self,
        graph: MentionGraph,
        anaphors: npt.ArrayLike,
        antecedents: npt.ArrayLike,
        offsets: npt.ArrayLike | None = None,
    ) -> None:
        self.graph = graph
        self.anaphors: Ints = _positions(anaphors)
        self.antecedents: Ints = _positions(antecedents)
        self._offsets = None if offsets is None else _positions(offsets)

    @property
    def offsets(self) -> Ints:
        return np.array([0, len(self)], np.int32) if self._offsets is None else self._offsets

    def __len__(self) -> int:
        return len(self.anaphors)

    @overload
    def __getitem__(self, at: int | np.integer[Any]) -> Arc: ...
    @overload
    def __getitem__(self, at: slice | npt.NDArray[Any]) -> Arcs: ...
    def __getitem__(self, at: Any) -> Arc | Arcs:
        if isinstance(at, int | np.integer):
            mentions = self.graph._nodes
            return mentions[self.anaphors[at]], mentions[self.antecedents[at]]
        return Arcs(self.graph, self.anaphors[at], self.antecedents[at])

    def __iter__(self) -> Iterator[Arc]:
        node = self.graph._nodes.__getitem__
        return zip(
            map(node, self.anaphors.tolist()), map(node, self.antecedents.tolist()), strict=True
        )

    def __repr__(self) -> str:
        return f"<{len(self)} arcs in {len(self.offsets) - 1} substructures>"

    def substructures(self) -> Iterator[Arcs]:
        return (self[start:end] for start, end in pairwise(self.offsets.tolist()))

    def by_anaphor(self) -> Arcs:
        """A substructure for each run of arcs with one anaphor."""
        changes = np.flatnonzero(np.diff(self.anaphors, prepend=-1, append=-1))
        return Arcs(self.graph, self.anaphors, self.antecedents, changes if len(self) else [0])

    def by_arc(self) -> Arcs:
        """A substructure for each arc."""
        return Arcs(self.graph, self.anaphors, self.antecedents, np.arange(len(self) + 1))

    def by_document(self) -> Arcs:
        """All arcs in one substructure."""
        return Arcs(self.graph, self.anaphors, self.antecedents)

    def where(self, keep: npt.NDArray[np.bool_]) -> Arcs:
        """The arcs for which `keep` is true, each in the substructure it was in."""
        kept_before = np.concatenate([[0], np.cumsum(keep)])
        return Arcs(
            self.graph, self.anaphors[keep], self.antecedents[keep], kept_before[self.offsets]
        )

    def matrix(self) -> csr_matrix[np.float32]:
        """The features of the model's templates, hashed, with the shape (arcs, 2**20)."""
        return self.graph._context.matrix(self)


class ScoredArcs(NamedTuple):
    """`scores` has the shape (arcs,). With labels, it is the lead of linking over not linking."""

    arcs: Arcs
    scores: Floats


def _positions(values: npt.ArrayLike) -> Ints:
    array = np.asarray(values)
    positions = np.ascontiguousarray(array, np.int32)
    if positions is not array and (positions != array).any():
        raise PlugcorefError("Arcs takes whole numbers: positions in doc.system_mentions")
    return positions


def frozen(arcs: Arcs, graph: MentionGraph) -> Arcs:
    """A read-only copy, as arcs of `graph`."""
    return Arcs(graph, *map(read_only, (arcs.anaphors, arcs.antecedents, arcs.offsets)))


def lent(arcs: Arcs) -> Arcs:
    """Frozen arcs for a plugin, which can then replace or reshape its arrays but not ours."""
    return Arcs(arcs.graph, arcs.anaphors[:], arcs.antecedents[:], arcs.offsets[:])
