"""What a network reads of a graph beside its vectors, and which arcs it is sure to score."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import numpy.typing as npt

from ...corpus.document import member_starts
from ...features import FeatureSet, GraphFeatures, Program
from ...features.feature_set import listed_atoms
from ...features.templates import OUTCOMES
from ...graph.blocking import blocked_pairs
from ...graph.candidates import Pairs, united, window_pairs
from ...graph.graph import table_of
from .arrays import Array
from .words import hashed

if TYPE_CHECKING:
    from torch import Tensor

_Numbers = TypeVar("_Numbers", Array, "Tensor")

COSINE_SCALE = 8
ARCS_AT_ONCE = 8192
COARSE_BLOCK = 512  # anaphors whose coarse scores are one matrix
_ATTENDED_BEFORE, _ATTENDED_AFTER, _ATTENTION_BLOCK = 30, 10, 64  # mentions
_WINDOW, _FAR = 8, 3  # candidates that the coarse pass cannot prune


class NetworkInputs:
    """Each attribute, comparison and plugin's feature that a template names, once.

    The network's hidden layers find the conjunctions.
    """

    def __init__(self, features: FeatureSet) -> None:
        self.program = Program(map(features.kernel_part, features.parsed.values()))
        atoms = (atom for template in self.program.templates for atom in template.atoms)
        self.attributes = sorted({atom.left for atom in atoms if atom.kind not in OUTCOMES})
        listed = listed_atoms(features, features.parsed.values())
        self.numbers = sorted({atom.left for atom in listed if atom.kind in ("ana", "ante")})
        self.of_arcs = [atom for atom in listed if atom.kind not in ("ana", "ante")]
        sizes = [len(outcomes) for outcomes in OUTCOMES.values()]
        ends = np.cumsum([0, *(sizes[kind] for kind in self.program.comparison_table[:, 0])])
        self.outcome_starts = ends[:-1]  # of each comparison, in a one-hot row
        self.outcomes = int(ends[-1])

    def attribute_rows(self, features: GraphFeatures) -> npt.NDArray[np.int64]:
        """Of an embedding table: (mentions, attributes)."""
        encoded = features.encoded(self.program)
        rows = [hashed(name, self.program.hashes(encoded, name)[1:]) for name in self.attributes]
        return np.array(rows, np.int64).reshape(len(rows), len(features.graph) - 1).T.copy()


def compared_width(config: Mapping[str, Any]) -> int:
    """One-hot outcomes, the cosines of heads and of spans, and each probe in both directions."""
    return int(config["outcomes"] + 2 + 2 * config.get("probes", 0))


def attention_blocks(size: int) -> Iterator[tuple[slice, slice, npt.NDArray[np.bool_]]]:
    """Some mentions, those around them, and which of these are too far to share their attention."""
    for start in range(0, size, _ATTENTION_BLOCK):
        rows = slice(start, min(start + _ATTENTION_BLOCK, size))
        columns = slice(max(0, start - _ATTENDED_BEFORE), min(rows.stop + _ATTENDED_AFTER, size))
        distances = np.r_[rows][:, None] - np.r_[columns]
        yield rows, columns, (distances > _ATTENDED_BEFORE) | (distances < -_ATTENDED_AFTER)


def attention_level(log_share: _Numbers) -> _Numbers:
    """As the network's input. A mention that is not among those around may have more than all."""
    level: _Numbers = (log_share.clip(-6, 1) + 4) / 2
    return level


def candidate_pairs(
    features: GraphFeatures, heads: Callable[[], Array], proposals: Iterable[Pairs]
) -> Pairs:
    """Across documents the vectors of the `heads` choose, and within one the coarse pass does."""
    table = table_of(features.graph)
    if member_starts(table.document):
        return blocked_pairs(table, heads())
    return united(window_pairs(table, _WINDOW, _FAR), *proposals)
