"""Recall, precision and F1 of a detector's decisions, over the mentions that it was given."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from ..util.errors import PlugcorefError
from .surface import TYPES, rule, types_of
from .targets import Labelled

Flags = npt.NDArray[np.bool_]


def f1_of(gold: Flags, predicted: Flags) -> dict[str, float]:
    right, wanted, given = int((gold & predicted).sum()), int(gold.sum()), int(predicted.sum())
    return {
        "recall": 100 * right / max(wanted, 1),
        "precision": 100 * right / max(given, 1),
        "f1": 200 * right / max(wanted + given, 1),
    }


def _both(gold: Flags, predicted: Flags) -> dict[str, Any]:
    return {
        "anaphoric": f1_of(gold, predicted),
        "non_anaphoric": f1_of(~gold, ~predicted),
        "count": len(gold),
    }


def evaluate(examples: Sequence[Labelled], decisions: Sequence[Flags]) -> dict[str, Any]:
    if not examples:
        raise PlugcorefError("there are no documents to evaluate on")
    graphs = [example.graph for example in examples]
    gold, predicted = np.concatenate([e.labels for e in examples]), np.concatenate(decisions)
    types = np.array([kind for graph in graphs for kind in types_of(graph)], dtype=object)

    def report(given: Flags) -> dict[str, Any]:
        by_type = {kind: _both(gold[types == kind], given[types == kind]) for kind in TYPES}
        return _both(gold, given) | {"by_type": by_type}

    result = report(predicted) | {"rule": report(np.concatenate(list(map(rule, graphs))))}
    is_it = np.array([head == "it" for graph in graphs for head in graph.column("head")], bool)
    relations = (relation for graph in graphs for relation in graph.column("deprel"))
    expletive = np.array([relation.startswith("expl") for relation in relations], bool)
    if expletive[is_it].any():
        result["non_referential_it"] = f1_of(expletive[is_it], ~predicted[is_it])
    return result
