"""The trained model that a training goes on from, and what the new model takes over from it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..errors import PlugcorefError
from ..lang.installed import installed_languages
from ..plugins import ROLES
from ..registry import canonical, installed
from ..search.approach import Approach
from ..syntax import Conventions
from ..syntax.conventions import AUTO
from .choosing import installed_again
from .stages import Backend
from .stored import Stored

_INHERITED = ("language", "mentions", "scope", "subtopics", "anaphoricity", "prune")
_ORIGIN = ("training_data", "training_files", "init")


@dataclass(frozen=True)
class Start:
    """`name` is how the new model's configuration calls it."""

    name: str
    stored: Stored

    def backend(self, given: object) -> object:
        name = self.stored.value("backend", str)
        if name in ("anaphoricity", "checkpoint"):
            raise PlugcorefError(f"init must be a model that resolves, and {self.name} is not")
        if "members" in self.stored.config:
            raise PlugcorefError(f"init must be one model, and {self.name} is an ensemble")
        if given is None:
            return installed_again("backend", name, "backends")
        if name in installed("backends") and canonical(given) != name:
            raise PlugcorefError(f"{self.name} is of the {name} backend, not of {canonical(given)}")
        return given

    def plugins(self, given: Mapping[str, Any]) -> dict[str, Any]:
        recorded = self.stored.value("plugins", dict[str, str], {})
        lacking = (role for role in ROLES if role in recorded and given.get(role) is None)
        return {**given, **{r: installed_again(r, recorded[r], ROLES[r]) for r in lacking}}

    def settings(self, backend: Backend) -> dict[str, Any]:
        """Those that say what the model is. The ones that say how it is trained start afresh."""
        config = self.stored.config
        if not hasattr(backend, "inherited_settings"):
            raise PlugcorefError(f"the {config['backend']} backend cannot go on from a model")
        settings = {name: config[name] for name in _INHERITED if name in config}
        if config.get("recognises_language"):
            settings["language"] = AUTO
        return settings | dict(backend.inherited_settings(self.stored))

    def conventions(self, language: str) -> Conventions:
        """Its own versions of the attributes and word lists, which its weights belong to."""
        own, languages = self.stored.conventions(), installed_languages()
        known = languages | {each.code: each for each in own.known}
        return replace(own, known=tuple(known.values())).choosing(language, languages)

    def check(self, approach: Approach) -> None:
        if (labels := self.stored.value("labels", list[str])) != list(approach.labels):
            raise PlugcorefError(
                f"{self.name} has the labels {labels}, the approach {list(approach.labels)}"
            )

    def origin(self) -> dict[str, Any]:
        config = self.stored.config
        return {"model": self.name} | {name: config[name] for name in _ORIGIN if name in config}
