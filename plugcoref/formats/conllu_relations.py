"""CorefUD's `Bridge` and `SplitAnte` attributes, read and written.

Each is on the anaphor's first node, and lists `antecedent<anaphor` by the ids of their entities.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from ..corpus import Entity, Mention, Relation
from ..corpus.annotation import count_links, text_order
from .conllu_dialects import Attributes

KEY = re.compile(r"(Bridge|Bridging|SplitAnte|Split)(\[\d+\])?")
LINKS = "bridging and split-antecedent links"
"""How a count of losses names them."""

_LINK = re.compile(r"([^<:]+)<([^<:]+)(:.*)?")
_KEYS = {"bridging": "Bridge", "split": "SplitAnte"}


def parse_relations(
    attributes: Attributes, entities: Iterable[Entity], extras: Counter[str]
) -> tuple[Relation, ...]:
    """`extras` counts what they lack: subtypes, and links to no entity of this document."""
    mentions = {entity.id: entity.mentions for entity in entities}
    found: dict[tuple[str, Mention], dict[Mention, None]] = {}
    for node, own in attributes.items():
        for key in filter(KEY.fullmatch, own):
            kind = "bridging" if key.startswith("Bridg") else "split"
            for link in map(_LINK.fullmatch, own[key].split(",")):
                if not (link and link[1] in mentions and link[2] in mentions):
                    extras[LINKS] += 1
                    continue
                extras["types of bridging links"] += bool(link[3])
                anaphor = min(mentions[link[2]], key=lambda m: abs(m.first - node))
                earlier = [m for m in mentions[link[1]] if text_order(m) < text_order(anaphor)]
                antecedent = earlier[-1] if earlier else mentions[link[1]][0]
                found.setdefault((kind, anaphor), {})[antecedent] = None
    return tuple(Relation(*anaphor, tuple(others)) for anaphor, others in found.items())


def render_relations(
    relations: Iterable[Relation], entities: Iterable[Entity], losses: Counter[str]
) -> Mapping[int, list[str]]:
    """The items of MISC, by node."""
    ids = {mention.nodes: entity.id for entity in entities for mention in entity.mentions}
    links: dict[int, dict[str, dict[str, None]]] = {}
    for relation in relations:
        kind, anaphor, antecedents = relation
        own = ids.get(anaphor.nodes) if kind in _KEYS else None
        others = [id for m in antecedents if own and (id := ids.get(m.nodes)) not in (None, own)]
        losses[LINKS] += count_links([relation]) - len(others)
        for other in others:
            links.setdefault(anaphor.first, {}).setdefault(_KEYS[kind], {})[f"{other}<{own}"] = None
    return {
        node: [f"{key}={','.join(values)}" for key, values in own.items()]
        for node, own in links.items()
    }
