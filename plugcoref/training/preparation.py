"""Finds and describes the mentions of training documents in other processes."""

from __future__ import annotations

import warnings
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ..corpus import Annotated, Mention
from ..corpus.document import with_source
from ..corpus.given_inputs import Task
from ..mentions import ATTRIBUTES, MentionTable
from ..mentions.surroundings import BAGS
from ..pipeline.finding import find
from ..protocols import DocumentMentions, MentionFinder, PredictOptions
from ..syntax import Conventions, Syntax
from ..util.errors import PlugcorefError
from ..util.processes import process_pool, shared_value

_Prepared = tuple[list[Mention], dict[str, Sequence[Any]]]


def prepared(
    tasks: Iterable[tuple[Annotated, Task]],
    finder: MentionFinder,
    conventions: Conventions,
    jobs: int,
) -> Iterator[tuple[Annotated, DocumentMentions | None]]:
    """In order. It is None for a document with an error, which is the caller's to meet again."""
    started = deque[tuple[Annotated, Any]]()

    def finished() -> tuple[Annotated, DocumentMentions | None]:
        gold, future = started.popleft()
        if (result := future.result()) is None:
            return gold, None
        return gold, DocumentMentions(
            gold.document, Syntax(gold.document, conventions), result[0], None, result[1]
        )

    with process_pool(jobs, (finder, conventions)) as pool:
        for gold, task in tasks:
            bare = with_source(task.document, None)  # the file's lines would be most of it
            started.append((gold, pool.submit(_prepare, task._replace(document=bare))))
            if len(started) > 8 * jobs:
                yield finished()
        while started:
            yield finished()


def _prepare(task: Task) -> _Prepared | None:
    warnings.simplefilter("ignore")  # the first process gives the same ones
    finder, conventions = shared_value()
    try:
        found = find(task, finder, None, conventions, PredictOptions())
        mentions, table = list(found.mentions), MentionTable(found.syntax, found.mentions)
        return mentions, {name: table[name] for name in ATTRIBUTES if name not in BAGS}
    except PlugcorefError:
        return None
