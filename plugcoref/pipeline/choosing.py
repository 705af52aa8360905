"""Finds the backend and the mention finder that are named, and sees that each option has a use."""

from __future__ import annotations

import inspect
import os
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from functools import cache
from itertools import chain
from typing import Any, cast

from ..blame import blame
from ..errors import PlugcorefError, either, warn
from ..lang.installed import check_code
from ..plugins.assembly import find_plugin
from ..registry import canonical, installed, load_all, names_code, resolve
from ..settings import Setting, settings_in
from .settings import GraphSettings
from .stages import Backend, FinderPlugin

GOLD = "gold"
RULES = "rules"  # the backend of every approach that scores its own arcs
_GIVEN_MENTIONS_FALL_BACK_ON = "syntax"
_FINDER_OF_MODEL_FILES = "learned"

# Settings of a finder that is not in use get a warning. These show that it was meant to be.
_ONLY_WITH_THEIR_FINDER = ("encoder", "finetune")


def find_backend(spec: object) -> Backend:
    return as_backend(find_plugin(spec, "backends"))


def as_backend(plugin: Any) -> Backend:
    if inspect.isclass(plugin):
        with blame(plugin.__init__):
            plugin = plugin()
    if is_trainable(plugin):
        return cast("Backend", plugin)
    from .learners import LearnerBackend

    return LearnerBackend(plugin)


def is_trainable(plugin: object) -> bool:
    """Whether a backend or a finder is in the full form."""
    return all(hasattr(plugin, name) for name in ("Settings", "fit", "restore"))


def reads_graphs(backend: Backend) -> bool:
    return issubclass(backend.Settings, GraphSettings)


def is_hook(mentions: object) -> bool:
    """Whether `-mentions` names a `find_mentions`, which goes on from the default finder."""
    if not isinstance(mentions, str | os.PathLike):
        return mentions is not None
    name = canonical(mentions)
    if name in installed("mentions"):
        return not is_trainable(resolve(name, "mentions"))
    return names_code(name)


def find_finder(mentions: str) -> FinderPlugin:
    """From the setting `mentions`, once any hook is taken out of it."""
    if mentions == GOLD:
        mentions = _GIVEN_MENTIONS_FALL_BACK_ON
    elif mentions not in installed("mentions"):
        if not os.path.exists(mentions):
            others = "a model file with learned mentions, a FILE.py or an installed finder"
            raise PlugcorefError(
                f"mentions is {mentions!r}, and must be syntax, gold or learned, or else {others}"
            )
        mentions = _FINDER_OF_MODEL_FILES
    return cast("FinderPlugin", resolve(mentions, "mentions"))


@cache
def settings_by_owner() -> dict[str, dict[str, Setting]]:
    """Those of every installed backend and finder, by the flag that chooses it."""

    def of_finder(plugin: Any) -> dict[str, Setting]:
        return settings_in(plugin.Settings) if is_trainable(plugin) else {}

    backends = load_all("backends", lambda plugin: settings_in(as_backend(plugin).Settings))
    return {f"-backend {name}": settings for name, settings in backends.items()} | {
        f"-mentions {name}": settings
        for name, settings in load_all("mentions", of_finder).items()
        if settings
    }


def check_options(
    options: Mapping[str, Any], classes: Sequence[type], backend: str, *, at_load: bool
) -> None:
    """Refuse, or warn of, each option that is a field of none of the settings `classes`."""

    def names_in(settings: Mapping[str, Setting]) -> list[str]:
        return [name for name, setting in settings.items() if setting.at_load or not at_load]

    if options.get("language") is not None:
        check_code(str(options["language"]))
    used = [name for cls in classes for name in names_in(settings_in(cls))]
    for name in (name for name in options if name not in used):
        known = {owner: names_in(settings) for owner, settings in settings_by_owner().items()}
        owners = [owner for owner, names in known.items() if name in names]
        if not owners:
            close = get_close_matches(name, [*used, *chain(*known.values())], n=1)
            raise PlugcorefError(f"unknown option {name!r}" + "".join(f"; try {c}" for c in close))
        if options[name] is None:
            continue
        of_a_finder = issubclass(classes[0], GraphSettings) and owners[-1].startswith("-mentions")
        of_a_finder &= at_load or name not in _ONLY_WITH_THEIR_FINDER
        cause = f"{name} does not apply to the {backend} backend; it goes with {either(owners)}"
        if not (of_a_finder or (at_load and backend == RULES)):
            raise PlugcorefError(cause)
        warn(f"{cause}. It has no effect here")


def installed_again(flag: str, name: str, kind: str) -> str:
    """The name of a plugin that a model file records, and that the user has not given."""
    if name not in installed(kind):
        raise PlugcorefError(
            f"the model was trained with -{flag} {name}, which is no installed plugin. A model "
            f"never runs code by itself: pass -{flag} again"
        )
    return name
