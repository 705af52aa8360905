"""cort's forms of a plugin's parts, as ours."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial, wraps
from types import ModuleType
from typing import Any

import numpy as np
import numpy.typing as npt

from ..graph import Arcs
from ..util.errors import PlugcorefError
from ..util.plugin_errors import parameter_names, plugin_errors, takes
from .names import PART_NAMES
from .perceptron import Perceptron, PerceptronDecoder


def cort_parts(plugin: Any) -> tuple[Any, dict[str, Any]]:
    """What holds the plugin's other parts, and the parts that it has under cort's names."""
    perceptron = None
    if isinstance(plugin, Perceptron):
        perceptron, plugin = plugin, sys.modules.get(type(plugin).__module__)
    elif inspect.ismodule(plugin) and not callable(getattr(plugin, "decode", None)):
        perceptron = _only_perceptron(plugin)
    parts = {
        ours: getattr(plugin, theirs)
        for theirs, ours in PART_NAMES.items()
        if hasattr(plugin, theirs) and not hasattr(plugin, ours)
    }
    if perceptron is not None:
        with plugin_errors(perceptron.get_labels):
            decoder = PerceptronDecoder(perceptron)
        parts |= {"decode": decoder, "labels": decoder.labels if len(decoder.labels) > 1 else ()}
    return plugin, parts


def testing_extractor(extractor: Callable[..., Any]) -> Any:
    """cort trains with one function of a module and predicts with another."""
    if extractor.__name__ != "extract_training_substructures":
        return None
    return getattr(sys.modules.get(extractor.__module__), "extract_testing_substructures", None)


def _only_perceptron(module: ModuleType) -> Perceptron | None:
    classes = [
        value
        for value in vars(module).values()
        if inspect.isclass(value) and issubclass(value, Perceptron) and value is not Perceptron
    ]
    if not classes:
        return None
    if len(classes) > 1:
        names = " or ".join(f"{module.__file__}:{found.__name__}" for found in classes)
        raise PlugcorefError(
            f"there are several Perceptron subclasses; choose {names}", module.__file__
        )
    with plugin_errors(classes[0].__init__):
        return classes[0]()


def adapted(parts: Mapping[str, Any]) -> dict[str, Any]:
    """An approach's parts, with a cost or a clusterer of cort's form in ours."""
    adapters: dict[str, Callable[[Any], Any]] = {
        "cost": partial(_adapt_cost, labels=parts.get("labels", ())),
        "cluster": _adapt_clusterer,
    }
    return {
        name: adapters[name](part) if name in adapters else part for name, part in parts.items()
    }


def _adapt_cost(cost: Callable[..., Any], labels: Sequence[str]) -> Callable[..., Any]:
    """cort's costs are `cost(arc)` and `cost(arc, label)`."""
    takes_label = takes(cost, 2)
    is_corts = parameter_names(cost)[1:2] == ["label"] if takes_label else takes(cost, 1)
    if not is_corts:
        return cost

    @wraps(cost)
    def costs(arcs: Arcs, consistent: npt.NDArray[np.bool_]) -> npt.NDArray[np.float32]:
        arguments = [(label,) if takes_label else () for label in labels or "+"]
        values = [cost(arc, *label) for arc in arcs for label in arguments]
        return np.array(values, np.float32).reshape(consistent.shape)

    vars(costs)["__signature__"] = inspect.signature(costs, follow_wrapped=False)
    return costs


def _adapt_clusterer(cluster: Callable[..., Any]) -> Callable[..., Any]:
    """cort's clusterers are `cluster(substructures, labels, scores, coref_labels)`."""
    if takes(cluster, 2) or not takes(cluster, 4):
        return cluster

    @wraps(cluster)
    def groups(arcs: Arcs, scores: npt.NDArray[np.float64]) -> list[Sequence[Any]]:
        entities, antecedents = cluster(
            [[arc] for arc in arcs], [["+"]] * len(arcs), [[s] for s in scores.tolist()], ["+"]
        )
        members: dict[object, list[Any]] = {}
        for mention, entity in entities.items():
            members.setdefault(entity, []).append(mention)
        return [*antecedents.items(), *members.values()]

    vars(groups)["__signature__"] = inspect.signature(groups, follow_wrapped=False)
    return groups
