"""The approach that one or more plugins make together."""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import wraps
from types import ModuleType
from typing import Any

import numpy as np

from .. import clusterers
from ..cort import plugins as cort
from ..cort.imports import cort_modules
from ..cort.names import plugin_name
from ..graph import Arcs
from ..search.approach import Approach
from ..util.errors import PlugcorefError, either, warn
from ..util.plugin_errors import place_of, plugin_errors
from ..util.registry import ROLES, canonical, resolve
from .hooks import Suspect, checked_approach, flaw_of, misnamed_hooks
from .sources import file_of, line_with, names_read

HOOKS = ("find_mentions", "pair_features", "arc_features", "make_network", "loss")
_PARTS = [part.name for part in fields(Approach)]
_ONE_PART = {"cost_function": "cost", "clusterer": "cluster", "mentions": "find_mentions"}
_DECODER_PARTS = ("decode", "labels", "gold_arcs", "cost", "cluster", "perceptron_defaults")
_FEATURE_PARTS: tuple[str, ...] = ("mention_features", "pair_features", "arc_features", "templates")
_FEATURE_PARTS += ("entity_features", "entity_templates")
_FLAG_OF_HOOK = {
    **dict.fromkeys(_FEATURE_PARTS, "features"),
    **dict.fromkeys(("make_network", "loss"), "approach"),
    "find_mentions": "mentions",
}


@dataclass(frozen=True)
class Assembly:
    """An approach, with the `names` of its plugins by role, and the `files` that define them."""

    approach: Approach
    names: Mapping[str, str]
    files: Mapping[str, str | None]
    suspects: Sequence[Suspect]

    def mistake(self, cause: str, text: str) -> PlugcorefError:
        """An error at the line of the plugins' files that has `text`."""
        return PlugcorefError(cause, *line_with(text, self.files.values()))


def plugins_in(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Those arguments that are given, and that are named for a role."""
    return {role: arguments[role] for role in ROLES if arguments.get(role) is not None}


def name_of(spec: object) -> str:
    """How a model file names a plugin."""
    return plugin_name(canonical(spec))


def assemble(given: Mapping[str, Any], unused: Collection[str] = ()) -> Assembly:
    """From names or objects, by role. Later roles replace parts, and `features` adds to them.

    A stored model needs none of the hooks in `unused`, so it opens even if those are malformed.
    """
    specs = plugins_in(given)
    plugins = {role: find_plugin(spec, ROLES[role]) for role, spec in specs.items()}
    parts: dict[str, Any] = {}
    for role, plugin in plugins.items():
        parts |= _parts_for(role, plugin, parts)
    names = {role: name_of(spec) for role, spec in specs.items()}
    files = {role: file_of(plugins[role], names[role]) for role in specs}
    suspects = [
        suspect
        for plugin in {id(plugin): plugin for plugin in plugins.values()}.values()
        for suspect in misnamed_hooks(plugin, parts)
    ]
    parts = {
        name: part for name, part in parts.items() if not (name in unused and flaw_of(name, part))
    }
    parts = cort.adapted(parts)
    approach = checked_approach(parts, names.get("approach", "the approach"), files, suspects)
    for suspect in suspects:
        warn(str(suspect.error))
    assembly = Assembly(approach, names, files, suspects)
    for role in sorted(plugins.keys() & {"features", "mentions"}):
        warn_of_parts_left_out(assembly, plugins[role], role)
    return assembly


def warn_of_parts_left_out(assembly: Assembly, plugin: object, flag: str) -> None:
    """A file of features, a finder or a backend may hold hooks that its flag does not take."""
    if not inspect.ismodule(plugin) or file_of(plugin) is None:
        return
    for hook, its_flag in _FLAG_OF_HOOK.items():
        value = getattr(plugin, hook, None)
        is_left_out = value and not inspect.ismodule(value) and not getattr(assembly.approach, hook)
        if is_left_out and its_flag != flag and hook not in names_read(plugin):
            cause = f"{hook} has no effect, since the file is not given as -{its_flag} too"
            warn(str(PlugcorefError(cause, *line_with(hook, [file_of(plugin)]))))


def find_plugin(spec: object, kind: str) -> Any:
    if not isinstance(spec, str | os.PathLike):
        return spec
    with cort_modules():
        return resolve(name_of(spec), kind)


def instance_of(plugin: Any) -> Any:
    """A plugin that is a class stands for an object of that class."""
    if not inspect.isclass(plugin):
        return plugin
    with plugin_errors(plugin.__init__):
        return plugin()


def _parts_for(role: str, plugin: Any, earlier: Mapping[str, Any]) -> dict[str, Any]:
    if part := _ONE_PART.get(role):
        return {part: getattr(plugin, part, plugin)}
    if role == "extractor" and inspect.isroutine(plugin):
        if testing := cort.testing_extractor(plugin):
            return {"extract_substructures": testing, "extract_training_substructures": plugin}
        return {"extract_substructures": plugin, "extract_training_substructures": None}
    if role == "perceptron" and inspect.isroutine(plugin):
        return {"decode": plugin}
    found = _parts_of(plugin)
    if role == "features":
        return _added_features(plugin, earlier, found)
    if role == "extractor":
        return {name: part for name, part in found.items() if name.startswith("extract_")}
    if role == "perceptron":
        if found.get("cluster") is clusterers.distinct_names and "cluster" in earlier:
            del found["cluster"]  # a built-in decoder leaves the approach its own
        return {name: part for name, part in found.items() if name in _DECODER_PARTS}
    return found


def _added_features(
    plugin: object, earlier: Mapping[str, Any], found: Mapping[str, Any]
) -> dict[str, Any]:
    if not found.keys() & set(_FEATURE_PARTS):
        hints = "".join(f"; {suspect.error.cause}" for suspect in misnamed_hooks(plugin, {}))
        cause = f"{canonical(plugin)} defines no {either(_FEATURE_PARTS)}{hints}"
        raise PlugcorefError(cause, *place_of(plugin))
    added: dict[str, Any] = {
        name: [*earlier.get(name, ()), *found.get(name, ())]
        for name in ("templates", "entity_templates")
    }
    for name in ("mention_features", "pair_features", "entity_features"):
        features = found.get(name, {})
        added[name] = (
            {**earlier.get(name, {}), **features} if isinstance(features, Mapping) else features
        )
    hooks = [hook for parts in (earlier, found) if (hook := parts.get("arc_features"))]
    if hooks:
        added["arc_features"] = hooks[0] if hooks[0] is hooks[-1] else _both(*hooks)
    return added


def _both(first: Callable[..., Any], second: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(second)
    def arc_features(arcs: Arcs) -> dict[str, Any]:
        return {**first(arcs.where(np.ones(len(arcs), bool))), **second(arcs)}

    return arc_features


def _parts_of(plugin: Any) -> dict[str, Any]:
    plugin, cort_parts = cort.cort_parts(instance_of(plugin))
    parts: dict[str, Any] = {name: getattr(plugin, name, None) for name in _PARTS}
    parts = {name: part for name, part in parts.items() if not isinstance(part, ModuleType | None)}
    parts |= cort_parts
    if parts.get("labels") and "cluster" not in parts:
        parts["cluster"] = clusterers.best_first
    for name in parts.keys() & {"templates", "entity_templates"}:
        lines = parts[name].splitlines() if isinstance(parts[name], str) else parts[name] or ()
        parts[name] = list(lines) if isinstance(lines, Iterable) else [lines]
        if not all(isinstance(line, str) for line in parts[name]):
            raise PlugcorefError(f"{name} must be strings", *line_with(name, [file_of(plugin)]))
    if parts.get("templates"):
        parts["templates"].append("[]")  # which ends any section that they opened
    return parts
