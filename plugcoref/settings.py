"""The settings that backends share. A backend's own class extends one of these."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from .util.errors import warn
from .util.settings import setting


@dataclass(frozen=True, kw_only=True)
class CommonSettings:
    """Of every backend."""

    singletons: Literal["keep", "drop"] | None = setting(
        None, "write unlinked mentions (default: as the data)"
    )
    random_seed: int = setting(23, "the same seed gives the same model")
    language: str = setting(
        "auto",
        "whose word lists are used, and whose rules split raw text; auto goes by each document",
        metavar="CODE",
        at_load=True,
    )
    parser: str | None = setting(
        None,
        "for text with no trees: a spaCy pipeline, or stanza:LANGUAGE",
        metavar="NAME",
        at_load=True,
        recorded=False,
    )
    scheme: str | None = setting(
        None,
        "the training corpus whose annotation predictions imitate",
        metavar="NAME",
        at_load=True,
    )

    def idle(self) -> dict[str, str]:
        """The settings that the others leave nothing to do, each with the reason."""
        return {}


def warn_of_idle(settings: CommonSettings, given: Collection[str]) -> None:
    for name, reason in settings.idle().items():
        if name in given:
            warn(f"{name} has no effect, since {reason}")


@dataclass(frozen=True, kw_only=True)
class GraphSettings(CommonSettings):
    """Of the backends that score the arcs of a graph."""

    mentions: str = setting(
        "syntax", "where mentions come from", metavar="syntax|gold|learned|MODEL|FILE.py"
    )
    scope: Literal["document", "topic", "corpus"] = setting(
        "document", "which documents share one graph", at_load=True
    )
    subtopics: Literal["none", "gold", "predicted"] | None = setting(
        None, "split each such group further", at_load=True
    )
    relation: Literal["identity", "bridging"] | None = setting(
        None, "what an arc stands for (default: identity)"
    )
    anaphoricity: str | None = setting(
        None, "a detector whose score becomes a feature", metavar="MODEL"
    )
    prune: float | None = setting(
        None, "instead, link no mention that it gives a lower probability", most=1
    )

    def idle(self) -> dict[str, str]:
        is_idle = self.scope == "document" and self.subtopics not in (None, "none")
        return {"subtopics": "the scope is document"} if is_idle else {}


def other_relation(settings: object) -> str | None:
    """What a model's arcs stand for, unless that is coreference."""
    relation = settings.relation if isinstance(settings, GraphSettings) else None
    return None if relation == "identity" else relation


@dataclass(frozen=True, kw_only=True)
class DeviceSettings:
    """Of whatever runs on torch."""

    device: str | None = setting(
        None,
        "cpu, cuda or cuda:N (default: a GPU if there is one)",
        metavar="NAME",
        at_load=True,
        recorded=False,
    )
    precision: Literal["fp32", "bf16", "fp16"] | None = setting(
        None, "(default: mixed on a GPU)", recorded=False
    )
