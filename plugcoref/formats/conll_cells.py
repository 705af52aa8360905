"""The brackets in CoNLL's column of coreference, as entities."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache
from string import ascii_lowercase

from ..corpus import Entity, Mention
from ..corpus.annotation import text_order
from .brackets import Fail, Matcher

_GUM_LABEL = re.compile(r"([a-z]+-\d+)-[^()|]+")  # which goes on with the title of a Wikipedia page
_LABEL = r"[a-z]+-\d+-[^()|]+|[\w.:-]+"
_BRACKET = re.compile(rf"\(({_LABEL})\)|\(({_LABEL})|_*({_LABEL})\)|\||(.)")
_CRAFT_LABEL = re.compile(r"(\d+)([a-z]{0,2})")  # the letters name one mention that has gaps
_DOUBLE_ANTECEDENT = re.compile(r"\(\d+\+\d+\)")


@lru_cache(maxsize=1 << 14)
def brackets_in(cell: str) -> tuple[tuple[str, ...], ...]:
    """The labels of single words, openings and closings, and what the reference scorer ignores."""
    found = _BRACKET.findall(_DOUBLE_ANTECEDENT.sub("?", cell.replace(" ", "")))
    return tuple(tuple(bracket[kind] for bracket in found if bracket[kind]) for kind in range(4))


def parse_entities(cells: Mapping[int, str], fail: Fail) -> tuple[Entity, ...]:
    matcher = Matcher(fail)
    for node, cell in cells.items():
        singles, openings, closings, _ = brackets_in(cell)
        # In the reference scorer's order.
        for label in singles:
            matcher.single(label, node, label)
        for label in openings:
            matcher.open(label, node, label)
        for label in closings:
            matcher.close(label, node)
    stretches, entities = matcher.finish(), dict[str, list[Mention]]()
    labels = {stretch.closing for stretch in stretches}
    is_craft, parts = all(map(_CRAFT_LABEL.fullmatch, labels)), dict[str, set[int]]()
    ids = {label: found[1] if (found := _GUM_LABEL.fullmatch(label)) else label for label in labels}
    for first, last, _, label in stretches:
        if is_craft and label[-1].isalpha():
            parts.setdefault(label, set()).update(range(first, last + 1))
        else:
            entities.setdefault(ids[label], []).append(Mention(tuple(range(first, last + 1))))
    for label, nodes in parts.items():
        entities.setdefault(label.rstrip(ascii_lowercase), []).append(Mention(tuple(sorted(nodes))))
    return tuple(Entity(id, tuple(sorted(ms, key=text_order))) for id, ms in entities.items())
