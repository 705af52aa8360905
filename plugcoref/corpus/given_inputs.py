"""What a prediction is given beside the text, and how its result says so."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from . import Annotated, Mention
from .document import Document


class Task(NamedTuple):
    """A document to resolve, and its mentions if they are not to be looked for."""

    document: Document
    mentions: list[Mention] | None = None
    mentions_are_gold: bool = False


def with_inputs(
    result: Annotated, task: Task, mentions: Iterable[Mention], other_gold: tuple[str, ...] = ()
) -> Annotated:
    """`mentions` are all that were considered. The input's empty nodes count if one is a zero."""
    given: tuple[str, ...] = () if task.mentions is None else ("mentions",)
    gold, supplied = (given, ()) if task.mentions_are_gold else ((), given)
    if task.document.empty_nodes and any(m.head in result.document.empty_nodes for m in mentions):
        gold += ("empty_nodes",)
    annotation = replace(result.annotation, gold_inputs=gold + other_gold, supplied_inputs=supplied)
    return result._replace(annotation=annotation)
