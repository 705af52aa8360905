"""The trained model that a training goes on from, and what the new model takes over from it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from ..lang.installed import installed_languages
from ..modelfile.config import ModelFile, PipelineConfig, conventions_of
from ..plugins.backends import Trainable, backend_again, installed_again
from ..protocols import InitialModel, WarmStart
from ..search.approach import Approach
from ..state import section
from ..syntax import Conventions
from ..util.errors import PlugcorefError
from ..util.registry import ROLES

_INHERITED: tuple[str, ...] = (
    "language",
    "scheme",
    "mentions",
    "scope",
    "subtopics",
    "anaphoricity",
    "prune",
)
_INHERITED += ("relation",)


@dataclass(frozen=True)
class StartingPoint:
    """The model of `-init`. `name` is how the new model's configuration calls it."""

    name: str
    file: ModelFile

    @property
    def pipeline(self) -> PipelineConfig:
        if self.file.config.pipeline is None:
            raise PlugcorefError(f"{self.name} searches no graph, so nothing can go on from it")
        return self.file.config.pipeline

    def backend(self, given: object) -> Trainable:
        if self.file.config.members:
            raise PlugcorefError(f"init must be one model, and {self.name} is an ensemble")
        backend = backend_again(self.file.config.backend.name, given)
        if not isinstance(backend.plugin, WarmStart):
            raise PlugcorefError(f"the {backend.name} backend cannot go on from a model")
        return backend

    def plugins(self, given: Mapping[str, Any]) -> dict[str, Any]:
        recorded = self.pipeline.search.plugins
        lacking = (role for role in ROLES if role in recorded and role not in given)
        return {**given, **{r: installed_again(r, recorded[r], ROLES[r]) for r in lacking}}

    def settings(self, backend: Trainable) -> dict[str, Any]:
        """Those that say what the model is. The ones that say how it is trained start afresh."""
        recorded = self.file.config.backend.settings
        shared = {name: recorded.get(name) for name in _INHERITED}
        return shared | dict(backend.plugin.inherited_settings(recorded))

    def initial(self, owner: Trainable, role: Literal["backend", "finder"]) -> InitialModel | None:
        """None for another finder than its own, or for one that cannot go on."""
        stored = self.file.config.backend if role == "backend" else self.pipeline.finder
        is_same = stored and (role == "backend" or stored.name == owner.name)
        if not (stored and is_same and isinstance(owner.plugin, WarmStart)):
            return None
        state = owner.state(stored, section(role, self.file.arrays))
        return InitialModel(self.name, state, stored.settings, self.pipeline.features.templates)

    def conventions(self, language: str) -> Conventions:
        """Its own versions of the attributes and word lists, which its weights belong to."""
        own, languages = conventions_of(self.pipeline.attributes), installed_languages()
        known = languages | {each.code: each for each in own.known}
        return replace(own, known=tuple(known.values())).choosing(language, languages)

    def check(self, approach: Approach) -> None:
        if (labels := self.pipeline.search.labels) != list(approach.labels):
            raise PlugcorefError(
                f"{self.name} has the labels {labels}, the approach {list(approach.labels)}"
            )
