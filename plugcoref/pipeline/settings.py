"""The settings that backends share. A backend's own class extends one of these."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from ..settings import setting


@dataclass(frozen=True, kw_only=True)
class CommonSettings:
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
    anaphoricity: str | None = setting(
        None, "a detector whose score becomes a feature", metavar="MODEL"
    )
    prune: float | None = setting(
        None, "instead, link no mention that it gives a lower probability", most=1
    )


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
