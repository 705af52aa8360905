"""The choices that make two scores comparable, or not."""

from __future__ import annotations

from dataclasses import dataclass

from ..corpus import Document
from ..corpus.document import source_of
from ..util.errors import PlugcorefError

CHOICES = {
    "match": ("exact", "partial", "head"),
    "singletons": ("keep", "drop"),
    "zeros": ("dependent", "linear"),
    "scope": ("document", "topic", "corpus"),
    "reference": ("conll", "corefud"),
}


@dataclass(frozen=True, kw_only=True)
class Protocol:
    """The rules of a scoring: how mentions are matched, and which of them count.

    `reference` is the official scorer that is followed where the two differ, as on BLANC.

    >>> print(Protocol(match="head", singletons="drop"))
    head match, singletons dropped
    """

    match: str = "exact"
    singletons: str = "keep"
    zeros: str = "dependent"
    scope: str = "document"
    reference: str = "conll"
    gold_inputs: tuple[str, ...] = ()
    supplied_inputs: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if (value := getattr(self, name)) not in choices:
                raise PlugcorefError(f"{name} is {value!r}; choose from {', '.join(choices)}")

    def __str__(self) -> str:
        singletons = "kept" if self.singletons == "keep" else "dropped"
        parts = [f"{self.match} match", f"singletons {singletons}"]
        if self.reference == "corefud":
            parts.append(f"{self.zeros} zeros")
        if self.scope != "document":
            parts.append(f"entities across the {self.scope}")
        if self.gold_inputs:
            parts.append(f"predicted with GOLD {' and '.join(self.gold_inputs)}".replace("_", " "))
        if self.supplied_inputs:
            parts.append(f"predicted with supplied {' and '.join(self.supplied_inputs)}")
        return ", ".join(parts)


def official_protocol(document: Document) -> Protocol:
    """The defaults of the official scorer of the document's format."""
    if (source := source_of(document)) and source.format in ("conllu", "crac-json"):
        return Protocol(match="head", singletons="drop", reference="corefud")
    return Protocol()
