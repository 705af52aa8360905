"""Cuts annotated documents into shorter ones."""

from __future__ import annotations

from collections.abc import Iterator

from plugcoref import Annotated
from plugcoref.corpus.passages import annotated_passage


def passages(gold: Annotated, size: int) -> Iterator[Annotated]:
    """Each has `size` nodes and the rest of their sentence. What is left over is dropped."""
    start = 0
    for sentence in gold.document.sentences:
        if sentence.stop - start >= size:
            yield annotated_passage(gold, range(start, sentence.stop))
            start = sentence.stop
