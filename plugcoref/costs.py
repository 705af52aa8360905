"""The built-in costs. A cost maps arcs, and whether gold agrees with each, to one number each."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import numpy.typing as npt

from .graph import Arcs
from .graph.graph import anaphoric_nodes
from .util.errors import PlugcorefError

__all__ = ["ByErrorType", "default", "null"]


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
            gold = arcs.graph.gold_entities
            cost[anaphoric & (gold[arcs.anaphors] == gold[arcs.antecedents])] = self.false_new
            cost = cost[:, None]
        return cost * ~consistent


default = ByErrorType()
null = ByErrorType(0, 0, 0)
