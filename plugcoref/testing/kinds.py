"""Which kinds of plugin a name or a file is."""

from __future__ import annotations

import inspect

from ..errors import PlugcorefError, either
from ..plugins import ROLES, name_of
from ..plugins.assembly import find_plugin
from ..registry import installed

# For each kind, its group of entry points, and the names of which a module defines one at least.
_KINDS = {
    "approach": (
        "approaches",
        "extract_substructures extract_testing_substructures decode build_entities",
    ),
    "features": ("features", "mention_features pair_features arc_features templates"),
    "cost_function": ("costs", "cost"),
    "clusterer": ("clusterers", "cluster"),
    "mentions": ("mentions", "find_mentions"),
    "backend": ("backends", "fit"),
    "format": ("formats", "extensions sniff"),
    "language": ("languages", "code"),
}


def kinds_of(spec: object, asked: str | None) -> list[str]:
    if asked is not None:
        if asked not in _KINDS:
            raise PlugcorefError(f"kind is {asked!r}, and must be {either(_KINDS)}")
        return [asked]
    for kind, (group, _) in _KINDS.items():
        if isinstance(spec, str) and name_of(spec) in installed(group):
            return [kind]
    plugin = find_plugin(spec, "approaches")
    kinds = [kind for kind, (_, names) in _KINDS.items() if _defines(plugin, names)]
    if "approach" in kinds:  # which takes in the other parts of a search
        return [
            kind
            for kind in kinds
            if kind == "approach" or kind not in ROLES
            if _is_whole(plugin, kind)
        ]
    if not isinstance(getattr(plugin, "code", ""), str):
        kinds = [kind for kind in kinds if kind != "language"]
    return kinds or ["approach"]


def _defines(plugin: object, names: str) -> bool:
    values = (getattr(plugin, name, None) for name in names.split())
    return any(value is not None and not inspect.ismodule(value) for value in values)


def _is_whole(plugin: object, kind: str) -> bool:
    """Beside an approach, a name such as `fit` or `code` may be a helper's."""
    return kind == "approach" or (kind == "backend" and _defines(plugin, "score"))
