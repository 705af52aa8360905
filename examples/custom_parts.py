"""A feature, a cost and a clusterer of one's own. Each can be given to any approach:

plugcoref-train -features custom_parts.py -cost_function custom_parts.py -clusterer custom_parts.py
"""

from typing import Any

import numpy as np

from plugcoref import Arcs, GraphMention, costs

mention_features = {"capitalised": lambda mention: mention.text[:1].isupper()}
templates = ["same(capitalised) ana.type ante.type", "new ana.capitalised ana.place"]


def cost(arcs: Arcs, consistent: Any) -> Any:
    """The default cost, doubled where the anaphor is a name."""
    is_name = np.array([False, *(kind == "name" for kind in arcs.graph.column("type"))])
    return (costs.default(arcs, consistent).T * (1 + is_name[arcs.anaphors])).T


def cluster(links: Arcs, scores: Any) -> list[list[GraphMention]]:
    """Take the best links first, and refuse one that would put "he" and "she" in one entity."""
    entity = {mention: [mention] for mention in links.graph.system_mentions}
    for position in np.argsort(-scores):
        own, other = (entity[mention] for mention in links[position])
        pronouns = {m.fine_type for m in own + other if m.type == "pronoun"}
        if own is not other and not {"he", "she"} <= pronouns:
            entity |= dict.fromkeys(own + other, own + other)
    return [members for mention, members in entity.items() if mention is members[0]]
