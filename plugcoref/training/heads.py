"""Corpora that call every mention's first word its head, as some converted to CorefUD do.

Training needs the real heads. Predictions follow the corpus, or no head would match its key's.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..corpus import Annotated, Mention
from ..corpus.annotation import map_mentions, shares_ids
from ..syntax import Syntax


def with_real_heads(corpus: Iterable[Annotated], votes: Counter[bool]) -> Iterator[Annotated]:
    """Counts in `votes` the documents that have first words for heads, and those that do not."""
    for gold in corpus:
        document, annotation = gold
        mentions = (m for entity in annotation.entities for m in entity.mentions)
        if document.heads is None or not all(m.head == m.first for m in mentions):
            votes[False] += 1
            yield gold
            continue
        syntax = Syntax(document)
        real = map_mentions(annotation, lambda m: Mention(m.nodes, syntax.head_of(m.nodes)))  # noqa: B023
        votes[True] += real != annotation
        yield Annotated(document, replace(real, cross_document=shares_ids(annotation)))
