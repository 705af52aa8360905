"""Coreference in MISC that is not today's `Entity`: Stanza's, and that of CorefUD before 1.0."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from ..corpus import Document, Entity, Mention
from ..corpus.annotation import text_order
from ..corpus.editing import conllu_ids
from ..corpus.spans import check_nesting
from ..util.errors import quote
from .brackets import Fail, Matcher

Attributes = Mapping[int, Mapping[str, str]]  # by node

STANZA_KEY = "coref_chains"
EARLY_KEY = re.compile(r"(ClusterId|ClusterType|MentionSpan|MentionMisc|Bridging)(\[\d+\])?")

_STANZA_ITEM = re.compile(r"(start|middle|end|unit)-(repr-)?id(\d+)")


def stanza_entities(attributes: Attributes, fail: Fail, extras: Counter[str]) -> tuple[Entity, ...]:
    matcher = Matcher(fail)
    for node, own in attributes.items():
        items = []
        for item in own[STANZA_KEY].split(",") if STANZA_KEY in own else ():
            if not (found := _STANZA_ITEM.fullmatch(item)):
                raise fail(f"{STANZA_KEY} has {quote(item)}, not an item such as start-id0", node)
            items.append(found.groups())
        for place, representative, id in sorted(items, key=lambda item: item[0] != "end"):
            if place == "end":
                matcher.close(id, node)
            elif place != "middle":
                (matcher.open if place == "start" else matcher.single)(id, node, id)
                extras["marks of representative mentions"] += bool(representative)
    return _entities((s.closing, Mention.span(s.first, s.last), None) for s in matcher.finish())


def early_entities(
    document: Document, attributes: Attributes, fail: Fail, extras: Counter[str]
) -> tuple[Entity, ...]:
    """A mention stands on its head, with a span such as 1-3,5. Several on a node are numbered."""
    sentences = map(document.sentence_of, range(len(document)))
    places = {at: node for node, at in enumerate(zip(sentences, conllu_ids(document), strict=True))}
    found = []
    for node, own in attributes.items():
        extras["other attributes of mentions"] += sum(k.startswith("MentionMisc") for k in own)
        for key in (key for key in own if key.startswith("ClusterId")):
            number, sentence = key.removeprefix("ClusterId"), document.sentence_of(node)
            span = own.get(f"MentionSpan{number}")
            try:
                parts = [
                    (places[sentence, ends[0]], places[sentence, ends[-1]])
                    for ends in (part.split("-") for part in (span.split(",") if span else ()))
                ] or [(node, node)]
            except KeyError:
                parts = []
            if not any(first <= node <= last for first, last in parts):
                raise fail(f"MentionSpan={quote(span)} is not words around this one", node)
            found.append((own[key], parts, node, own.get(f"ClusterType{number}") or None))
    check_nesting(document, [(min(parts)[0], max(parts)[1]) for _, parts, _, _ in found])
    return _entities(
        (id, Mention(tuple(sorted({n for a, b in parts for n in range(a, b + 1)})), head), type)
        for id, parts, head, type in found
    )


def _entities(mentions: Iterable[tuple[str, Mention, str | None]]) -> tuple[Entity, ...]:
    groups, types = dict[str, list[Mention]](), dict[str, str | None]()
    for id, mention, type in mentions:
        groups.setdefault(id, []).append(mention)
        types[id] = types.get(id) or type
    return tuple(
        Entity(id, tuple(sorted(group, key=text_order)), types[id]) for id, group in groups.items()
    )
