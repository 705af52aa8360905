"""What the mention detector is trained toward."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from ....corpus import Annotation
from ....corpus.spans import core_words, nested
from ....syntax.view import empty_node_governors
from ..network.tags import Tag, to_tags
from ..network.words import Words


class Targets(NamedTuple):
    """A document's gold mentions and zeros, in the form that the detector predicts."""

    tags: list[Tag]
    spans: list[tuple[int, int, int]]  # first word, last word and head
    zeros: dict[int, str]  # by governor, the relations of its zeros joined by spaces


def targets_of(words: Words, annotation: Annotation, tally: Counter[str]) -> Targets:
    """A mention with gaps, or across sentences, is cut to the stretch around its head."""
    document = words.document
    heads: dict[tuple[int, int], int] = {}
    zeros: dict[int, list[str]] = {}
    for mention in set(annotation.mentions) if len(words) else ():
        head = words.syntax.head_of(mention.nodes) if mention.head is None else mention.head
        if head in document.empty_nodes:
            governors = empty_node_governors(document, head)
            if overt := [pair for pair in governors if pair[0] not in document.empty_nodes]:
                zeros.setdefault(words.positions[overt[0][0]], []).append(overt[0][1])
            continue
        at = words.positions[head]
        first, last, cut = core_words(document, words.positions, mention, head)
        tally["cut to the stretch around their head"] += cut
        heads[first, last] = min(at, heads.get((first, last), at))
    spans = nested(heads)
    tally["left out for crossing another"] += len(heads) - len(spans)
    return Targets(
        to_tags(spans, len(words)),
        [(*span, heads[span]) for span in spans],
        {at: " ".join(sorted(relations)) for at, relations in zeros.items()},
    )
