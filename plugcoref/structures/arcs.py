"""Arcs as arrays, which also read as a sequence of pairs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any, overload

import numpy as np
import numpy.typing as npt

if TYPE_CHECKING:
    from .graph import GraphMention, MentionGraph

Ints = npt.NDArray[np.int32]
Arc = tuple["GraphMention", "GraphMention"]


class Arcs(Sequence[Arc]):
    """`(anaphor, antecedent)` pairs of one graph, grouped into substructures.

    `anaphors` and `antecedents` are positions in `graph.system_mentions`. Substructure `i` is the
    arcs from `offsets[i]` to `offsets[i + 1]`; without offsets, all arcs form one.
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
        self.anaphors: Ints = np.ascontiguousarray(anaphors, np.int32)
        self.antecedents: Ints = np.ascontiguousarray(antecedents, np.int32)
        self._offsets = None if offsets is None else np.ascontiguousarray(offsets, np.int32)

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
            mentions = self.graph.system_mentions
            return mentions[self.anaphors[at]], mentions[self.antecedents[at]]
        return Arcs(self.graph, self.anaphors[at], self.antecedents[at])

    def __iter__(self) -> Iterator[Arc]:
        node = self.graph.system_mentions.__getitem__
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
