"""cort's `Perceptron`, and a subclass of it as a decoder."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any

import numpy as np
import numpy.typing as npt

from ..graph import Arcs
from ..graph.graph import Arc
from ..search.approach import JointDecoder
from ..util.plugin_errors import mistake

# Per arc: its score for each label, its cost for each label, and whether gold agrees with it.
_Information = dict[Arc, tuple[list[float], list[float], bool]]


class Perceptron:
    """A decoder as cort's are written. It knows nothing else, and runs on every backend."""

    def argmax(self, substructure: list[Arc], arc_information: _Information) -> tuple[Any, ...]:
        """The best arcs, their labels and scores; the same for the best arcs that are consistent
        with gold; and whether the best are consistent. Subclasses implement this."""
        raise NotImplementedError("a Perceptron subclass must define argmax")

    def get_labels(self) -> list[str]:
        return ["+"]

    def get_coref_labels(self) -> list[str]:
        return ["+"]

    def score_arc(self, arc: Arc, arc_information: _Information, label: str = "+") -> float:
        """The arc's score, which in training includes its cost."""
        return arc_information[arc][0][self.get_labels().index(label)]

    def find_best_arcs(
        self, arcs: Iterable[Arc], arc_information: _Information, label: str = "+"
    ) -> tuple[Arc | None, float, Arc | None, float, bool]:
        """The best arc and its score, the best consistent one and its, and whether they are one."""
        at = self.get_labels().index(label)
        best = best_consistent = None
        top = top_consistent = float("-inf")
        is_consistent = False
        for arc in arcs:
            scores, _, consistent = arc_information[arc]
            if scores[at] > top:
                best, top, is_consistent = arc, scores[at], consistent
            if consistent and scores[at] > top_consistent:
                best_consistent, top_consistent = arc, scores[at]
        return best, top, best_consistent, top_consistent, is_consistent


class PerceptronDecoder(JointDecoder):
    """A `Perceptron` as a decoder. One call of `argmax` gives both of training's structures."""

    def __init__(self, perceptron: Perceptron) -> None:
        self.argmax = self.__wrapped__ = perceptron.argmax  # where mistakes are pointed at
        self.labels = list(perceptron.get_labels())
        self.links = [label in perceptron.get_coref_labels() for label in self.labels]

    def __call__(self, arcs: Arcs, scores: npt.NDArray[np.float64]) -> list[int]:
        return self.decode_both(arcs, scores, np.zeros(scores.shape), np.zeros(len(arcs), bool))[0]

    def decode_both(
        self,
        arcs: Arcs,
        scores: npt.NDArray[np.float64],
        costs: npt.NDArray[np.floating[Any]],
        correct: npt.NDArray[np.bool_],
    ) -> tuple[list[int], list[int], bool]:
        pairs, width = list(arcs), len(self.labels)
        columns = (array.reshape(-1, width).tolist() for array in (scores, costs))
        information = dict(zip(pairs, zip(*columns, correct.tolist(), strict=True), strict=True))
        result = self.argmax(list(pairs), information)
        if not isinstance(result, tuple | list) or len(result) != 7:
            raise mistake(self.argmax, "must return cort's seven values")
        position = dict(zip(pairs, count()))

        def positions(chosen: Sequence[Arc | None], labels: Sequence[str]) -> list[int]:
            try:
                return [
                    position[arc] * width + self.labels.index(label)
                    for arc, label in zip(
                        chosen, labels or self.labels[:1] * len(chosen), strict=True
                    )
                    if arc is not None
                ]
            except (KeyError, ValueError, TypeError):
                cause = "must return lists of the substructure's arcs, with no labels or one each"
                raise mistake(self.argmax, cause) from None

        return positions(*result[0:2]), positions(*result[3:5]), bool(result[6])
