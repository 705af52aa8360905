"""Calls an approach's `find_mentions`, and checks what it returns."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from operator import index
from typing import Any

from ..corpus import Document, Mention
from ..corpus.annotation import distinct_mentions, is_well_formed
from ..syntax import Syntax
from ..syntax.tokens import PENN_TO_UPOS
from ..util.errors import quote
from ..util.plugin_errors import mistake, plugin_errors


def hooked(hook: Callable[..., Any], syntax: Syntax, found: Sequence[Mention]) -> list[Mention]:
    """What `find_mentions` returns: checked, without repeats, with heads, and in text order."""
    document = syntax.document
    if document.upos is None and not PENN_TO_UPOS.keys().isdisjoint(document.xpos or ()):
        document = replace(document, upos=tuple(syntax.upos))  # one finder then suits both formats
    with plugin_errors(hook):
        result = hook(document, list(found))
        if not isinstance(result, Iterable):
            raise mistake(hook, f"must return a list of Mentions, not {quote(result)}")
        mentions = [_checked(hook, document, item) for item in result]
    # Of two with the same nodes the later counts, unless only the earlier has a head.
    mentions.sort(key=lambda mention: mention.head is not None)
    return [
        mention._replace(head=syntax.head_of(mention.nodes)) if mention.head is None else mention
        for mention in distinct_mentions(document, mentions)
    ]


def _checked(hook: object, document: Document, item: object) -> Mention:
    if not isinstance(item, Mention):
        cause = f"must return Mentions, such as Mention.span(first, last), not {quote(item)}"
        raise mistake(hook, cause)
    mention = Mention(
        tuple(map(index, item.nodes)), None if item.head is None else index(item.head)
    )
    if not is_well_formed(mention, len(document)):
        raise mistake(
            hook,
            f"returned {quote(mention, 80)}, which is not ascending nodes of {document.id!r} with "
            f"their head; that document has {len(document)} nodes",
        )
    return mention
