"""The mentions of a document: a finder's, and what a plugin's `find_mentions` makes of them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ..corpus import Annotated
from ..corpus.annotation import distinct_mentions
from ..corpus.given_inputs import Task
from ..mentions.detection import NoTrees
from ..protocols import DocumentMentions, MentionFinder, PredictOptions
from ..search.finding import hooked
from ..syntax import Conventions, Syntax
from ..util.errors import quote, warn
from ..util.plugin_errors import mistake, plugin_errors


def find(
    task: Task,
    finder: MentionFinder,
    hook: Callable[..., Any] | None,
    conventions: Conventions,
    options: PredictOptions,
) -> DocumentMentions:
    cache = options.mention_cache
    if cache is not None and not hook and finder.is_fixed:
        given = None if task.mentions is None else tuple(task.mentions)
        key = id(task.document), type(finder), conventions, given, options.scheme.gaps
        if key not in cache:
            found = find(task, finder, None, conventions, replace(options, mention_cache=None))
            cache[key] = found._replace(columns={})
        return cache[key]
    syntax = Syntax(task.document, conventions)
    if task.mentions is not None:
        return DocumentMentions(task.document, syntax, task.mentions)
    try:
        with plugin_errors(finder.find):
            found = finder.find(syntax, options)
    except NoTrees:
        if hook is None:  # which may need none
            raise
        warn("a document has no trees to find mentions in, so find_mentions is given none")
        found = DocumentMentions(task.document, syntax, [])
    if not isinstance(found, DocumentMentions):
        raise mistake(finder.find, f"must return DocumentMentions, not {quote(found)}")
    return found._replace(mentions=hooked(hook, found.syntax, found.mentions)) if hook else found


def task_of(gold: Annotated, gold_mentions: bool) -> Task:
    document, annotation = gold
    if not gold_mentions:
        return Task(document)
    return Task(document, distinct_mentions(document, annotation.mentions), True)
