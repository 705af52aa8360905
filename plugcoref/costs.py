"""The built-in costs. A cost maps arcs, and whether gold agrees with each, to one number each.

With a third parameter, it is also given the arcs' current scores.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import numpy.typing as npt

from .graph import Arcs
from .graph.b_cubed import b_cubed_with_each
from .graph.graph import anaphoric_nodes
from .util.errors import PlugcorefError

__all__ = ["BCubed", "ByErrorType", "b_cubed", "default", "null"]


@dataclass(frozen=True)
class ByErrorType:
    """A cost for each of the three ways in which an antecedent decision can be wrong.

    Like any cost, it returns the shape of `consistent`: (arcs,), or (arcs, labels).

    >>> cost = ByErrorType(false_new=2, false_anaphor=1, wrong_link=1)  # cort's
    """

    false_new: float = 1.75
    """An anaphoric mention is left without an antecedent."""
    false_anaphor: float = 1.0
    """A mention that starts an entity, or is in none, is given an antecedent."""
    wrong_link: float = 1.25
    """An anaphoric mention is given a wrong antecedent."""

    def __post_init__(self) -> None:
        if not np.isfinite([self.false_new, self.false_anaphor, self.wrong_link]).all():
            raise PlugcorefError(f"costs must be finite numbers, and not {self}")

    def __call__(self, arcs: Arcs, consistent: npt.NDArray[np.bool_]) -> npt.NDArray[np.float32]:
        anaphoric = anaphoric_nodes(arcs.graph)[arcs.anaphors]
        cost = np.where(anaphoric, np.float32(self.wrong_link), np.float32(self.false_anaphor))
        cost[arcs.antecedents == 0] = self.false_new
        if consistent.ndim == 2:  # between coreferent mentions, the wrong label leaves out a link
            cost[anaphoric & arcs.graph.gold_links(arcs)] = self.false_new
            cost = cost[:, None]
        return cost * ~consistent


@dataclass(frozen=True)
class BCubed:
    """Reward rescaling (Clark and Manning, 2016): a wrong arc costs what it would lose of B-cubed.

    That is beside the anaphor's best arc, while every other mention keeps the arc that scores best
    now, or before training its nearest right one. The loss is counted in mentions, as a share of
    those that corefer, and its square root is added to a `floor`.
    """

    floor: float = 0.5

    def __call__(
        self, arcs: Arcs, consistent: npt.NDArray[np.bool_], scores: npt.NDArray[np.float64]
    ) -> npt.NDArray[np.float64]:
        if consistent.ndim > 1 or (arcs.antecedents > arcs.anaphors).any():
            raise PlugcorefError("b_cubed needs arcs that lead back, and that have no labels")
        size, gold = len(arcs.graph), arcs.graph.gold_entities
        order = np.lexsort((-(scores if scores.any() else 1.0 * consistent), arcs.anaphors))
        chosen = order[np.flatnonzero(np.diff(arcs.anaphors[order], prepend=-1))]
        parents, best = np.zeros(size, np.int32), np.zeros(size)
        parents[arcs.anaphors[chosen]] = arcs.antecedents[chosen]
        np.maximum.at(best, arcs.anaphors, rewards := b_cubed_with_each(arcs, parents))
        sizes = np.bincount(gold[gold >= 0])
        losses = (best[arcs.anaphors] - rewards) * sizes[sizes > 1].sum()
        return (self.floor + np.sqrt(losses)) * ~consistent  # type: ignore[no-any-return]


b_cubed = BCubed()
default = ByErrorType()
null = ByErrorType(0, 0, 0)
