"""The arcs of one search for entities: the search space's, and those that a plugin offers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from .._ext.entities import MET_MEMBERS, Hypothesis, Search
from .._ext.kernel import Kernel, Weights
from ..features.entity_program import EntityInputs
from ..graph import Arcs
from ..graph.access import frozen
from ..graph.arrays import Floats
from .approach import Approach
from .examples import Example, make_example

Rows = dict[str, npt.NDArray[Any]]


class EntityVectors(NamedTuple):
    """What a network adds to an arc's score for the entity that the arc leads to.

    The entity's vector is the mean of its members' `keys`, weighted by their `shares`. With its
    halves e and f, and the halves a and b of the anaphor's query, the score is
    `output @ relu(a + e + b * f)`.
    """

    queries: npt.NDArray[np.float32]  # (nodes, 2 * width)
    keys: npt.NDArray[np.float32]  # (nodes, 2 * width)
    shares: npt.NDArray[np.float32]  # (nodes,), all positive
    output: npt.NDArray[np.float32]  # (width,)


class FixedScores(NamedTuple):
    """A backend's scores, which the search does not move. They have the shape (arcs, 1)."""

    listed: Floats  # of the search space
    of: Callable[[Arcs], Floats]  # of any other arcs
    vectors: EntityVectors | None = None


class Supervision(NamedTuple):
    """What a search in training learns from."""

    approach: Approach
    example: Example
    cost_scaling: float
    rate: float


class EntityArcs:
    """Arrays with a row for each arc, and the `search` that reads them. Rows are only added."""

    def __init__(
        self,
        inputs: EntityInputs,
        weights: Weights,
        arcs: Arcs,
        scores: Kernel | FixedScores,
        supervision: Supervision | None = None,
    ) -> None:
        self.listed, self.graph, self.supervision = arcs, arcs.graph, supervision
        self._inputs, self._scores, self._count = inputs, scores, len(arcs)
        kernel, fixed = (scores, None) if isinstance(scores, Kernel) else (None, scores)
        self._vectors = fixed.vectors if fixed else None
        offsets = np.searchsorted(arcs.anaphors, np.arange(len(arcs.graph) + 1))
        main = Hypothesis(offsets[:-1], offsets[1:])
        rate = supervision.rate if supervision else 1
        self.search = Search(inputs, weights, main, kernel, self._vectors, bool(supervision), rate)
        example = supervision.example if supervision else None
        self.rows = self._rows_of(arcs, fixed.listed if fixed else None, example)
        if kernel and kernel.listed:
            self.rows["places"], self.rows["shares"] = (a[: len(arcs)] for a in kernel.listed[:2])
        self.search.read_arcs(self.rows)

    def _rows_of(self, arcs: Arcs, scores: Floats | None, example: Example | None) -> Rows:
        own = np.zeros(len(arcs)) if scores is None else scores[:, 0].astype(np.float64)
        rows: Rows = {"anaphors": arcs.anaphors, "antecedents": arcs.antecedents}
        rows |= {"values": self._inputs.of_arcs(arcs), "scores": own, "last_scores": own.copy()}
        if self.supervision and example:
            rows["costs"] = example.costs.ravel() * np.float32(self.supervision.cost_scaling)
            rows["targets"] = example.targets.ravel().view(np.uint8)
            rows["gradient"] = np.zeros(len(arcs), np.float32)
            if self._vectors:
                rows["met"] = np.zeros((len(arcs), MET_MEMBERS), np.int32)
        return rows

    def offer(self, hypothesis: Hypothesis, anaphor: int, antecedents: Sequence[int]) -> None:
        """Makes these the anaphor's arcs in that hypothesis."""
        self.search.check_idle()
        arcs = frozen(Arcs(self.graph, [anaphor] * len(antecedents), antecedents), self.graph)
        given, scores = self.supervision, self._scores
        example = make_example(given.approach, arcs, Counter()) if given else None
        new = self._rows_of(arcs, None if isinstance(scores, Kernel) else scores.of(arcs), example)
        if listed := "places" in self.rows and self._inputs.features.listed_for_kernel(arcs):
            new["places"], new["shares"] = listed[:2]
        start, end = self._count, self._count + len(arcs)
        if end > len(self.rows["anaphors"]):
            self.rows = {name: _with_room(rows, 2 * end) for name, rows in self.rows.items()}
            self.search.read_arcs(self.rows)
            if listed and isinstance(scores, Kernel):
                scores.read_listed((self.rows["places"], self.rows["shares"], listed[2]))
        for name, rows in new.items():
            self.rows[name][start:end] = rows
        hypothesis.starts[anaphor], hypothesis.ends[anaphor], self._count = start, end, end

    def arcs_at(self, rows: slice | npt.NDArray[np.int64]) -> Arcs:
        ends = (self.rows[name][rows] for name in ("anaphors", "antecedents"))
        return frozen(Arcs(self.graph, *ends).by_anaphor(), self.graph)

    def final(self) -> tuple[Arcs, npt.NDArray[np.int64]]:
        """The arcs that each mention had in the end, and their rows."""
        if self._count == len(self.listed):
            return self.listed, np.arange(self._count)
        main = self.search.main
        rows = np.concatenate(list(map(np.arange, main.starts, main.ends)))
        return self.arcs_at(rows), rows


def _with_room(rows: npt.NDArray[Any], count: int) -> npt.NDArray[Any]:
    return np.concatenate([rows, np.zeros((count - len(rows), *rows.shape[1:]), rows.dtype)])
