"""Discontinuous mentions, as in "a man came in who was tall", for the corpora that mark them."""

from __future__ import annotations

from ..corpus import Mention
from ..syntax import Syntax


def with_gaps(syntax: Syntax, mention: Mention) -> Mention:
    """Without the words between its ends that are not under its head in a dependency tree."""
    if len(mention.nodes) < 3 or syntax.document.heads is None or mention.head is None:
        return mention
    under = [mention.head]
    for node in under:
        under += (child for child in syntax.children[node] if child != mention.head)
    own = set(under).intersection(mention.nodes)
    if not own >= {mention.first, mention.last}:  # it does not follow the tree
        return mention
    return Mention(tuple(sorted(own)), mention.head)
