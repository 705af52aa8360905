"""Coordinations such as "Nora and Tom", which most corpora mark only if they are meant again."""

from __future__ import annotations

from collections.abc import Sequence

from ..corpus import Mention
from ..corpus.spans import Nesting
from ..syntax import Syntax


def coordinations(syntax: Syntax, mentions: Sequence[Mention]) -> list[Mention]:
    """Those that `mentions` lack, each from its first conjunct to its last."""
    by_head = {m.head: m for m in sorted(mentions, key=lambda m: len(m.nodes))}
    ends: dict[Mention, int] = {}
    for head, mention in by_head.items():
        is_conjunct = head is not None and syntax.relations[head] == "conj"
        first = by_head.get(syntax.heads[head or 0]) if is_conjunct else None
        if first and first.last < mention.first:
            ends[first] = max(mention.last, ends.get(first, 0))
    if not ends:
        return []
    spans = {(mention.first, mention.last) for mention in mentions}
    nesting = Nesting(spans)
    return [
        Mention.span(mention.first, last, mention.head)
        for mention, last in sorted(ends.items())
        if (mention.first, last) not in spans and nesting.take((mention.first, last))
    ]
