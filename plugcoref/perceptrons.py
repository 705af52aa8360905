"""Runs plugins written for cort: `from plugcoref import perceptrons`, and subclass `Perceptron`.

As in cort, the subclass decodes and knows nothing else. It runs on every backend.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from .blame import mistake
from .structures.arcs import Arc, Arcs

__all__ = ["Perceptron"]

# Per arc: its score for each label, its cost for each label, and whether gold agrees with it.
_Information = dict[Arc, tuple[list[float], list[float], bool]]

_APPROACHES = "cort.coreference.approaches"
_CORT_PATHS = {
    f"{_APPROACHES}.mention_ranking.extract_substructures": "ranking",
    f"{_APPROACHES}.mention_ranking.RankingPerceptron": "ranking",
    f"{_APPROACHES}.mention_ranking.RankingPerceptronClosest": "closest",
    f"{_APPROACHES}.antecedent_trees.extract_substructures": "tree",
    f"{_APPROACHES}.antecedent_trees.AntecedentTreePerceptron": "tree",
    f"{_APPROACHES}.mention_pairs.extract_training_substructures": "pair",
    f"{_APPROACHES}.mention_pairs.extract_testing_substructures": "pair",
    f"{_APPROACHES}.mention_pairs.MentionPairsPerceptron": "pair",
    "cort.coreference.cost_functions.cost_based_on_consistency": "default",
    "cort.coreference.cost_functions.null_cost": "null",
    "cort.coreference.clusterer.all_ante": "transitive_closure",
    "cort.coreference.clusterer.best_first": "best_first",
}


class Perceptron:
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


class _Decoder:
    """A `Perceptron` as a decoder. One call of `argmax` gives both of training's structures."""

    def __init__(self, perceptron: Perceptron) -> None:
        self.argmax = perceptron.argmax
        self.labels = list(perceptron.get_labels())
        self.link_labels = list(perceptron.get_coref_labels())

    def __call__(self, arcs: Arcs, scores: npt.NDArray[np.float64]) -> list[int]:
        return self.both(arcs, scores, np.zeros(scores.shape), np.zeros(len(arcs), bool))[0]

    def both(
        self,
        arcs: Arcs,
        scores: npt.NDArray[np.float64],
        costs: npt.NDArray[np.floating[Any]],
        consistent: npt.NDArray[np.bool_],
    ) -> tuple[list[int], list[int], bool]:
        pairs, width = list(arcs), len(self.labels)
        columns = (array.reshape(-1, width).tolist() for array in (scores, costs))
        information = dict(zip(pairs, zip(*columns, consistent.tolist(), strict=True), strict=True))
        result = self.argmax(pairs, information)
        if not isinstance(result, tuple | list) or len(result) != 7:
            raise mistake(self.argmax, "must return cort's seven values")
        position = {arc: at for at, arc in enumerate(pairs)}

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


def _parameters(function: Callable[..., Any]) -> list[str]:
    try:
        return list(inspect.signature(function).parameters)
    except (TypeError, ValueError):
        return []


def _adapt_cost(cost: Callable[..., Any], labels: Sequence[str]) -> Callable[..., Any]:
    """cort's costs are `cost(arc, label="+")`."""
    parameters = _parameters(cost)
    if parameters[:1] != ["arc"] and parameters[1:] != ["label"]:
        return cost

    def costs(arcs: Arcs, consistent: npt.NDArray[np.bool_]) -> npt.NDArray[np.float32]:
        arguments = [(label,) if len(parameters) > 1 else () for label in labels or "+"]
        values = [cost(arc, *label) for arc in arcs for label in arguments]
        return np.array(values, np.float32).reshape(consistent.shape)

    return costs


def _adapt_clusterer(cluster: Callable[..., Any]) -> Callable[..., Any]:
    """cort's clusterers are `cluster(substructures, labels, scores, coref_labels)`."""
    if len(_parameters(cluster)) != 4:
        return cluster

    def groups(arcs: Arcs, scores: npt.NDArray[np.float64]) -> list[Sequence[Any]]:
        entities, antecedents = cluster(
            [[arc] for arc in arcs], [["+"]] * len(arcs), [[s] for s in scores.tolist()], ["+"]
        )
        members: dict[object, list[Any]] = {}
        for mention, entity in entities.items():
            members.setdefault(entity, []).append(mention)
        return [*antecedents.items(), *members.values()]

    return groups
