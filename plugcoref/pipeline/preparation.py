"""Finds and describes the mentions of training documents in other processes."""

from __future__ import annotations

import warnings
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ..corpus import Annotated, Document, Mention
from ..corpus.document import with_source
from ..errors import PlugcorefError
from ..mentions import ATTRIBUTES, MentionTable, syntactic_mentions
from ..mentions.surroundings import BAGS
from ..processes import process_pool
from ..syntax import Conventions, Syntax
from .stages import Found, Task

_Prepared = tuple[list[Mention], dict[str, Sequence[Any]]]

_conventions: list[Conventions] = []  # a worker's


def prepared(
    tasks: Iterable[tuple[Annotated, Task]], conventions: Conventions, jobs: int
) -> Iterator[tuple[Annotated, Found | None]]:
    """In order. It is None for a document with an error, which is the caller's to meet again."""
    started = deque[tuple[Annotated, Any]]()

    def finished() -> tuple[Annotated, Found | None]:
        gold, future = started.popleft()
        if (result := future.result()) is None:
            return gold, None
        return gold, Found(
            gold.document, Syntax(gold.document, conventions), result[0], None, result[1]
        )

    with process_pool(jobs, _start, conventions) as pool:
        for gold, task in tasks:
            bare = with_source(task.document, None)  # the file's lines would be most of it
            started.append((gold, pool.submit(_prepare, bare, task.mentions)))
            if len(started) > 8 * jobs:
                yield finished()
        while started:
            yield finished()


def _start(conventions: Conventions) -> None:
    _conventions.append(conventions)
    warnings.simplefilter("ignore")  # the first process gives the same ones


def _prepare(document: Document, mentions: list[Mention] | None) -> _Prepared | None:
    syntax = Syntax(document, _conventions[0])
    try:
        mentions = syntactic_mentions(syntax) if mentions is None else mentions
        table = MentionTable(syntax, mentions)
        return mentions, {name: table[name] for name in ATTRIBUTES if name not in BAGS}
    except PlugcorefError:
        return None
