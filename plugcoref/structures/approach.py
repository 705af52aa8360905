"""An approach: its parts, and how they are gathered from a plugin."""

from __future__ import annotations

import inspect
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from types import ModuleType
from typing import Any

from .. import clusterers, costs, decoders, perceptrons
from ..blame import blame
from ..errors import PlugcorefError
from ..registry import installed, resolve
from .graph import MentionFeatures, MentionGraph

Extractor = Callable[[MentionGraph], Any]

# What the flags that name code are called, and the group of entry points that each may name.
ROLES = {
    "approach": "approaches",
    "extractor": "approaches",
    "perceptron": "approaches",
    "cost_function": "costs",
    "clusterer": "clusterers",
    "features": "features",
}
SETTINGS = ("n_iter", "cost_scaling", "dropout")


@dataclass(frozen=True, kw_only=True)
class Approach:
    """What a plugin module may define, as an object. docs/approaches.md describes each part."""

    extract_substructures: Extractor
    decode: Callable[..., Any] = decoders.best_tree
    labels: Sequence[str] = ()
    cost: Callable[..., Any] = costs.default
    cluster: Callable[..., Any] = clusterers.transitive_closure
    extract_training_substructures: Extractor | None = None
    gold_arcs: Callable[..., Any] | None = None
    mention_features: MentionFeatures = field(default_factory=dict)
    templates: Sequence[str] = ()
    perceptron_defaults: Mapping[str, float] = field(default_factory=dict)
    build_entities: Callable[..., Any] | None = None
    entity_templates: Sequence[str] = ()
    score_arcs: Callable[..., Any] | None = None

    @property
    def _links(self) -> list[bool]:
        """For each label, whether it joins the two mentions. An unlabelled arc does."""
        if isinstance(self.decode, perceptrons._Decoder):
            return [label in self.decode.link_labels for label in self.decode.labels]
        return [label != "-" for label in self.labels] or [True]


_PARTS = [part.name for part in fields(Approach)]


def assemble(given: Mapping[str, Any]) -> Approach:
    """The approach that specs or objects, by role, make together. Later roles replace parts."""
    parts: dict[str, Any] = {}
    for role, group in ROLES.items():
        if (spec := given.get(role)) is None:
            continue
        named = isinstance(spec, str | os.PathLike)
        plugin = resolve(canonical(spec), group) if named else spec
        parts |= _parts_for(role, plugin, parts)
    name = str(given.get("approach") or "the approach")
    if "extract_substructures" not in parts:
        raise PlugcorefError(f"{name} defines no extract_substructures(doc)")
    if "decode" not in parts and not parts.get("build_entities"):
        raise PlugcorefError(
            f"{name} defines none of decode(arcs, scores), build_entities or a Perceptron subclass"
        )
    approach = Approach(**parts)
    _check(approach, name)
    return replace(
        approach,
        cost=perceptrons._adapt_cost(approach.cost, approach.labels),
        cluster=perceptrons._adapt_clusterer(approach.cluster),
    )


def canonical(spec: Any) -> str:
    """How a model file names a plugin."""
    if isinstance(spec, str | os.PathLike):
        return perceptrons._CORT_PATHS.get(os.fspath(spec), os.fspath(spec))
    return f"<{getattr(spec, '__name__', type(spec).__name__)}>"


def is_installed(role: str, spec: str) -> bool:
    return spec in installed(ROLES[role])


def _parts_for(role: str, plugin: Any, earlier: Mapping[str, Any]) -> dict[str, Any]:
    if role == "cost_function":
        return {"cost": getattr(plugin, "cost", plugin)}
    if role == "clusterer":
        return {"cluster": getattr(plugin, "cluster", plugin)}
    if role == "extractor" and inspect.isroutine(plugin):
        testing = getattr(sys.modules.get(plugin.__module__), "extract_testing_substructures", None)
        if plugin.__name__ == "extract_training_substructures" and testing:
            return {"extract_substructures": testing, "extract_training_substructures": plugin}
        return {"extract_substructures": plugin, "extract_training_substructures": None}
    if role == "perceptron" and inspect.isroutine(plugin):
        return {"decode": plugin}
    found = _parts_of(plugin)
    if role == "features":
        if not found.keys() & {"mention_features", "templates"}:
            raise PlugcorefError(f"{canonical(plugin)} defines no mention_features or templates")
        return {
            "mention_features": {
                **earlier.get("mention_features", {}),
                **found.get("mention_features", {}),
            },
            "templates": [*earlier.get("templates", ()), *_lines(found.get("templates", ()))],
        }
    if role == "extractor":
        return {name: part for name, part in found.items() if name.startswith("extract_")}
    if role == "perceptron":
        wanted = ("decode", "labels", "gold_arcs", "cost", "cluster", "perceptron_defaults")
        return {name: part for name, part in found.items() if name in wanted}
    return found


def _lines(templates: str | Sequence[str]) -> list[str]:
    # The empty section ends any that the lines opened.
    return [*(templates.splitlines() if isinstance(templates, str) else templates), "[]"]


def _parts_of(plugin: Any) -> dict[str, Any]:
    perceptron = None
    if inspect.isclass(plugin):
        with blame(plugin.__init__):
            plugin = plugin()
    if isinstance(plugin, perceptrons.Perceptron):
        perceptron, plugin = plugin, sys.modules.get(type(plugin).__module__)
    parts = {name: getattr(plugin, name) for name in _PARTS if hasattr(plugin, name)}
    parts = {name: part for name, part in parts.items() if not isinstance(part, ModuleType)}
    if hasattr(plugin, "LABELS"):
        parts.setdefault("labels", plugin.LABELS)
    if hasattr(plugin, "extract_testing_substructures"):
        parts.setdefault("extract_substructures", plugin.extract_testing_substructures)
    if perceptron is None and "decode" not in parts and isinstance(plugin, ModuleType):
        perceptron = _only_perceptron(plugin)
    if perceptron is not None:
        decoder = perceptrons._Decoder(perceptron)
        parts |= {"decode": decoder, "labels": decoder.labels if len(decoder.labels) > 1 else ()}
    if parts.get("labels") and "cluster" not in parts:
        parts["cluster"] = clusterers.best_first
    if parts.get("templates"):
        parts["templates"] = _lines(parts["templates"])
    return parts


def _only_perceptron(module: ModuleType) -> perceptrons.Perceptron | None:
    classes = [
        value
        for value in vars(module).values()
        if inspect.isclass(value)
        and issubclass(value, perceptrons.Perceptron)
        and value is not perceptrons.Perceptron
    ]
    if not classes:
        return None
    if len(classes) > 1:
        names = " or ".join(f"{module.__file__}:{found.__name__}" for found in classes)
        raise PlugcorefError(
            f"there are several Perceptron subclasses; choose {names}", module.__file__
        )
    with blame(classes[0].__init__):
        return classes[0]()


def _check(approach: Approach, name: str) -> None:
    for part in ("extract_substructures", "decode", "cost", "cluster"):
        if not callable(getattr(approach, part)):
            raise PlugcorefError(f"{name}: {part} must be a function")
    labels = approach.labels
    if not isinstance(labels, Sequence) or not all(isinstance(label, str) for label in labels):
        raise PlugcorefError(f'{name}: labels must be strings, such as ("+", "-")')
    if approach.decode is decoders.best_label and len(labels) < 2:
        raise PlugcorefError(f'{name}: best_label needs labels, such as ("+", "-")')
    if labels and approach.build_entities:
        raise PlugcorefError(f"{name}: build_entities takes arcs without labels")
    features = approach.mention_features
    if not isinstance(features, Mapping) or not all(map(callable, features.values())):
        raise PlugcorefError(f"{name}: mention_features must map names to functions of a mention")
    if unknown := approach.perceptron_defaults.keys() - set(SETTINGS):
        raise PlugcorefError(
            f"{name}: perceptron_defaults has {unknown}, not {' or '.join(SETTINGS)}"
        )
