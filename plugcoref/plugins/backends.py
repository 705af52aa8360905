"""Finds the backend and the mention finder that are named, and sees that each option has a use."""

from __future__ import annotations

import inspect
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from types import NoneType
from typing import Any

from ..backends.learner import LearnerBackend
from ..lang.installed import check_code
from ..modelfile.config import Section, typed
from ..protocols import RunsHooks
from ..settings import CommonSettings, GraphSettings
from ..state import Arrays, State
from ..util.errors import PlugcorefError, either
from ..util.plugin_errors import plugin_errors
from ..util.registry import ROLES, canonical, installed, load_all, names_code
from ..util.settings import Setting, settings_in
from .assembly import find_plugin, instance_of

GOLD = "gold"
RULES = "rules"  # the backend of every approach that scores its own arcs
_GIVEN_MENTIONS_FALL_BACK_ON = "syntax"
_FINDER_OF_MODEL_FILES = "learned"

# The other arguments of `train`, and the other flags of its command.
_RESERVED_NAMES = (*ROLES, *"backend documents dev checkpoint progress in out help h".split())
_RESERVED_NAMES += ("init", "without", "callback", "curve")


@dataclass(frozen=True)
class NoSettings:
    """The settings of a finder that has none."""


@dataclass(frozen=True)
class Trainable:
    """A backend or a finder, with the defaults for what it leaves out."""

    name: str
    plugin: Any
    Settings: type
    Config: type

    @property
    def reads_graphs(self) -> bool:
        return issubclass(self.Settings, GraphSettings)

    @property
    def hooks(self) -> tuple[str, ...]:
        return self.plugin.hooks if isinstance(self.plugin, RunsHooks) else ()

    def state(self, stored: Section, arrays: Arrays) -> State[Any]:
        return State(typed(stored.config, self.Config), arrays)


def find_backend(spec: object) -> Trainable:
    return _as_backend(canonical(spec), find_plugin(spec, "backends"))


def _as_backend(name: str, plugin: Any) -> Trainable:
    plugin = instance_of(plugin)
    settings = getattr(plugin, "Settings", None) or GraphSettings
    if not (inspect.isclass(settings) and issubclass(settings, CommonSettings)):
        with plugin_errors(plugin):
            settings = _with_graph_settings(settings)
    if _is_trainable(plugin) and not callable(getattr(plugin, "score", None)):
        return Trainable(name, plugin, settings, getattr(plugin, "Config", NoneType))
    return Trainable(name, LearnerBackend(plugin), settings, NoneType)


def _is_trainable(plugin: object) -> bool:
    return all(callable(getattr(plugin, name, None)) for name in ("fit", "load"))


def _with_graph_settings(settings: Any) -> type:
    parameters = getattr(settings, "__dataclass_params__", None)
    if not (inspect.isclass(settings) and parameters and parameters.frozen):
        raise PlugcorefError("Settings must be a frozen dataclass")
    if taken := settings_in(settings).keys() & {*settings_in(GraphSettings), *_RESERVED_NAMES}:
        raise PlugcorefError(
            f"the setting {min(taken)} needs another name, since plugcoref has one"
        )
    return dataclass(frozen=True, kw_only=True)(type("Settings", (GraphSettings, settings), {}))


def is_hook(mentions: object) -> bool:
    """Whether `-mentions` names a `find_mentions`, which goes on from the default finder."""
    if not isinstance(mentions, str | os.PathLike):
        return mentions is not None
    name = canonical(mentions)
    is_code = name in installed("mentions") or names_code(name)
    return is_code and not _is_finder(find_plugin(name, "mentions"))


def _is_finder(plugin: object) -> bool:
    return _is_trainable(plugin) and not hasattr(plugin, "find_mentions")


def find_finder(mentions: str) -> Trainable:
    """From the setting `mentions`, once any hook is taken out of it."""
    if mentions == GOLD:
        mentions = _GIVEN_MENTIONS_FALL_BACK_ON
    elif not (mentions in installed("mentions") or names_code(mentions)):
        if not os.path.exists(mentions):
            others = "a model file with learned mentions, a FILE.py or an installed finder"
            raise PlugcorefError(
                f"mentions is {mentions!r}, and must be syntax, gold or learned, or else {others}"
            )
        mentions = _FINDER_OF_MODEL_FILES
    return _as_finder(mentions, find_plugin(mentions, "mentions"))


def _as_finder(name: str, plugin: Any) -> Trainable:
    plugin = instance_of(plugin)
    settings = getattr(plugin, "Settings", NoSettings) if _is_finder(plugin) else NoSettings
    return Trainable(name, plugin, settings, getattr(plugin, "Config", NoneType))


@cache
def settings_by_owner() -> dict[str, dict[str, Setting]]:
    """Those of every installed backend and finder, by the flag that chooses it."""
    backends = load_all("backends", lambda plugin: settings_in(_as_backend("", plugin).Settings))
    finders = load_all("mentions", lambda plugin: settings_in(_as_finder("", plugin).Settings))
    owners = {f"-backend {name}": settings for name, settings in backends.items()}
    return owners | {f"-mentions {name}": own for name, own in finders.items() if own}


def check_options(
    options: Mapping[str, Any], classes: Sequence[type], backend: str, *, at_load: bool
) -> None:
    """Refuse each option that is a field of none of the settings `classes`."""

    def names_in(settings: Mapping[str, Setting]) -> list[str]:
        return [name for name, setting in settings.items() if setting.at_load or not at_load]

    if options.get("language") is not None:
        check_code(str(options["language"]))
    used = [name for cls in classes for name in names_in(settings_in(cls))]
    for name in (name for name in options if name not in used):
        known = {owner: names_in(settings) for owner, settings in settings_by_owner().items()}
        owners = [owner for owner, names in known.items() if name in names]
        if not owners:
            from difflib import get_close_matches

            close = get_close_matches(name, [*used, *chain(*known.values())], n=1)
            raise PlugcorefError(f"unknown option {name!r}" + "".join(f"; try {c}" for c in close))
        if options[name] is not None:
            raise PlugcorefError(
                f"{name} does not apply to the {backend} backend; it goes with {either(owners)}"
            )


def installed_again(flag: str, name: str, kind: str) -> str:
    """The name of a plugin that a model file records, and that the user has not given."""
    if name not in installed(kind):
        raise PlugcorefError(
            f"the model was trained with -{flag} {name}, which is no installed plugin. A model "
            f"never runs code by itself: pass -{flag} again"
        )
    return name


def backend_again(name: str, given: object) -> Trainable:
    """The backend that a model file records. One that is not installed must be `given`."""
    if given is not None and name in installed("backends") and canonical(given) != name:
        raise PlugcorefError(f"the model is of the {name} backend, not of {canonical(given)}")
    return find_backend(installed_again("backend", name, "backends") if given is None else given)
