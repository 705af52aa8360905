"""Notices a plugin's hook that is misnamed or malformed."""

from __future__ import annotations

import inspect
import re
from collections.abc import Mapping, Sequence
from dataclasses import fields
from difflib import get_close_matches
from typing import Any, NamedTuple

from .. import decoders
from ..cort.names import PART_NAMES
from ..features.entity_program import is_built_in_atom
from ..features.plugin_values import is_feature_name
from ..lang.language import by_member
from ..search.approach import Approach
from ..util.errors import PlugcorefError
from ..util.plugin_errors import takes
from .sources import file_of, line_with, names_read

_ARGUMENTS = {
    "extract_substructures": ("doc",),
    "decode": ("arcs", "scores"),
    "cost": ("arcs", "consistent"),
    "cluster": ("links", "scores"),
    "find_mentions": ("document", "found"),
    "arc_features": ("arcs",),
    "make_network": ("width",),
    "loss": ("scores", "arcs", "consistent"),
}
_FEATURES_OF = {
    "mention_features": "a mention",
    "pair_features": "an anaphor and an antecedent",
    "entity_features": "an anaphor and an entity's members",
}
_HOOKS = [part.name for part in fields(Approach)]
_TEXTS = ("labels", "templates", "entity_templates")
_OTHER_NAMES = by_member(
    {
        "extract_substructures": "extract extractor substructures search_space",
        "decode": "decoder",
        "cost": "costs",
        "cluster": "clusterer clustering",
        "mention_features": "features",
        "pair_features": "pairwise_features pairwise",
        "templates": "feature_templates",
        "entity_features": "cluster_features",
        "score_arcs": "scorer arc_scores",
        "find_mentions": "mentions mention_finder finder detect_mentions extract_mentions",
        "make_network": "network net model",
    }
)
_AFFIXES = re.compile(r"^(get|my|custom|compute|build|create|make)_|_(function|func|fn)s?$")


class Suspect(NamedTuple):
    """A name that is probably a slip for `hook`."""

    hook: str
    error: PlugcorefError


def flaw_of(name: str, value: object) -> str | None:
    """What the hook should have been, if it is malformed."""
    if name in _FEATURES_OF and not _is_dict_of_functions(value):
        return f"a dict from names to functions of {_FEATURES_OF[name]}"
    if name == "cost" and takes(value, 3):
        return None
    if name in _ARGUMENTS and not takes(value, len(_ARGUMENTS[name])):
        return f"a function {name}({', '.join(_ARGUMENTS[name])})"
    return None


def _is_dict_of_functions(value: object) -> bool:
    return isinstance(value, Mapping) and all(map(callable, value.values()))


def misnamed_hooks(plugin: object, parts: Mapping[str, Any]) -> list[Suspect]:
    """A module's names that are nearly a hook that it lacks, and that nothing else uses."""
    if not inspect.ismodule(plugin) or plugin.__name__.startswith("plugcoref."):
        return []
    defined, path, suspects = vars(plugin), file_of(plugin), []
    for name, value in defined.items():
        hook = None if name[0] == "_" or name in _HOOKS else _nearest_hook(name)
        if hook is None or hook in defined or not _could_be(hook, value):
            continue
        if not (any(value is part for part in parts.values()) or name in PART_NAMES):
            suspects.append((name, hook))
    helpers = names_read(plugin) if suspects else ()
    cause = "{} is not a hook, and is never used; did you mean {}?"
    return [
        Suspect(hook, PlugcorefError(cause.format(name, hook), *line_with(name, [path])))
        for name, hook in suspects
        if name not in helpers and (path is None or line_with(name, [path])[1])  # not by import *
    ]


def _nearest_hook(name: str) -> str | None:
    for spelling in (name.lower(), _AFFIXES.sub("", name.lower())):
        if spelling in _OTHER_NAMES:
            return _OTHER_NAMES[spelling]
        if close := get_close_matches(spelling, _HOOKS, n=1, cutoff=0.8):
            return close[0]
    return None


def _could_be(hook: str, value: object) -> bool:
    if hook in _TEXTS:
        return isinstance(value, str | list | tuple)
    if hook == "perceptron_defaults":
        return isinstance(value, Mapping)
    if inspect.isclass(value) and hook != "make_network":
        return False
    return callable(value) or (hook.endswith("_features") and isinstance(value, Mapping | list))


def checked_approach(
    parts: Mapping[str, Any],
    name: str,
    files: Mapping[str, str | None],
    suspects: Sequence[Suspect],
) -> Approach:
    """The parts as an approach, once they are known to fit together."""

    def fail(cause: str, part: str) -> PlugcorefError:
        meant = next((suspect.error for suspect in suspects if suspect.hook == part), None)
        if meant:
            return PlugcorefError(f"{name} {cause}: {meant.cause}", meant.path, meant.line)
        return PlugcorefError(f"{name} {cause}", *line_with(part, files.values()))

    if "extract_substructures" not in parts:
        raise fail("defines no extract_substructures(doc)", "extract_substructures")
    if "decode" not in parts and not parts.get("build_entities"):
        kinds = "decode(arcs, scores), build_entities or a Perceptron subclass"
        raise fail(f"defines none of {kinds}", "decode")
    approach = Approach(**parts)
    for part, value in parts.items():
        if expected := flaw_of(part, value):
            raise PlugcorefError(f"{part} must be {expected}", *line_with(part, files.values()))
    labels = approach.labels
    if not isinstance(labels, Sequence) or not all(isinstance(label, str) for label in labels):
        raise fail('has labels that must be strings, such as ("+", "-")', "labels")
    if approach.decode is decoders.best_label and len(labels) < 2:
        raise fail('has best_label, which needs labels, such as ("+", "-")', "labels")
    if labels and approach.build_entities:
        raise fail("has build_entities, which takes arcs without labels", "labels")
    for part in ("pair_features", "entity_features"):
        if not all(map(is_feature_name, getattr(approach, part))):
            raise fail(f"has {part} whose names are not single words", part)
    for taken in approach.entity_features:
        if is_built_in_atom(taken) or taken in approach.pair_features:
            raise fail(f"has an entity feature {taken!r}, and that name is taken", taken)
    if not isinstance(approach.perceptron_defaults, Mapping):
        raise fail("has perceptron_defaults that are no dict", "perceptron_defaults")
    return approach
