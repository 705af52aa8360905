"""What a network reads of a graph beside its vectors, and which arcs it is sure to score."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping

import numpy as np
import numpy.typing as npt

from ...._ext.hashing import hash_value
from ....corpus.document import member_starts
from ....features import FeatureSet, GraphFeatures, Program
from ....features.feature_set import listed_atoms
from ....features.numbers import weighted
from ....features.templates import OUTCOMES, Atom
from ....features.values import Values
from ....graph import Arcs
from ....graph.access import table_of
from ....graph.blocking import blocked_pairs
from ....graph.candidates import Pairs, united, window_pairs
from ..encoder.arrays import Array
from .words import hashed

_WINDOW, _FAR = 8, 3  # candidates that the coarse pass cannot prune


class NetworkInputs:
    """Each attribute, comparison and plugin's feature that a template names, once.

    The network's hidden layers find the conjunctions.
    """

    def __init__(self, features: FeatureSet) -> None:
        self.features = features
        self.program = Program(map(features.kernel_part, features.parsed.values()))
        atoms = (atom for template in self.program.templates for atom in template.atoms)
        self.attributes = sorted({atom.left for atom in atoms if atom.kind not in OUTCOMES})
        self._attribute_hashes = np.array(list(map(hash_value, self.attributes)), np.uint32)
        self._attribute_columns = list(map(self.program.hash_column, self.attributes))
        listed = listed_atoms(features, features.parsed.values())
        self.numbers = sorted({atom.left for atom in listed if atom.kind in ("ana", "ante")})
        self.arc_atoms = [atom for atom in listed if atom.kind not in ("ana", "ante")]
        sizes = [len(outcomes) for outcomes in OUTCOMES.values()]
        ends = np.cumsum([0, *(sizes[kind] for kind in self.program.comparison_table[:, 0])])
        self.outcome_starts = ends[:-1]  # of each comparison, in a one-hot row
        self.outcomes = int(ends[-1])

    def of_mentions(self, features: GraphFeatures) -> tuple[npt.NDArray[np.int64], Array | None]:
        """Rows of an embedding table and their weights, both (mentions, features)."""
        encoded = features.encoded(self.program)
        rows = hashed(self._attribute_hashes, encoded.columns[1:, self._attribute_columns])
        if not self.numbers:
            return rows, None
        atoms = (Atom(name, "ana", name) for name in self.numbers)
        more, weights = self._embedded(
            {atom: features.values.of_nodes(atom.left) for atom in atoms}
        )
        return np.hstack([rows, more[1:]]), np.hstack(
            [np.ones(rows.shape, np.float32), weights[1:]]
        )

    def of_arcs(
        self, features: GraphFeatures, arcs: Arcs
    ) -> tuple[npt.NDArray[np.int64], Array] | None:
        """The same for arcs, if a plugin has features of those."""
        return self._embedded(features.values_of(self.arc_atoms, arcs)) if self.arc_atoms else None

    def _embedded(self, values: Mapping[Atom, Values]) -> tuple[npt.NDArray[np.int64], Array]:
        knots = self.features.knots
        parts = {
            a.quantity: weighted(column, knots.get(a.quantity)) for a, column in values.items()
        }
        rows = np.hstack([hashed(hash_value(name), part.ids) for name, part in parts.items()])
        return rows, np.hstack([part.values for part in parts.values()]).astype(np.float32)


def candidate_pairs(
    features: GraphFeatures, heads: Callable[[], Array], proposals: Iterable[Pairs]
) -> Pairs:
    """Across documents the vectors of the `heads` choose, and within one the coarse pass does."""
    table = table_of(features.graph)
    if member_starts(table.document):
        return blocked_pairs(table, heads())
    if len(table.heads) <= _WINDOW + 1:  # every pair is near
        return window_pairs(table, _WINDOW, 0)
    return united(window_pairs(table, _WINDOW, _FAR), *proposals)
