"""Easy first (Stoyanov and Eisner, 2012): the clearest decisions build the entities that the
harder ones are then scored against."""

import heapq

import numpy as np

from plugcoref import Entities, GraphMention

from .entity import cluster, entity_templates as _shared_templates, extract_substructures

__all__ = ["build_entities", "cluster", "entity_templates", "extract_substructures"]

entity_templates = _shared_templates + "own_size {size, ana.type agree(key)}"


def _doubt(entities: Entities, mention: GraphMention) -> tuple[float, int]:
    """How near the best antecedent is to the dummy, which is last; and the best arc."""
    scores = entities.scores(mention)
    return -abs(scores[:-1].max(initial=-np.inf) - scores[-1]), int(scores.argmax())


def build_entities(entities: Entities) -> None:
    queue = [(_doubt(entities, mention)[0], mention) for mention in entities.mentions]
    heapq.heapify(queue)
    postponed = set()
    while queue:
        _, mention = heapq.heappop(queue)
        doubt, best = _doubt(entities, mention)
        # Links made since it was queued may have made it harder; it then waits, once.
        if queue and doubt > queue[0][0] and mention not in postponed:
            postponed.add(mention)
            heapq.heappush(queue, (doubt, mention))
        else:
            entities.link(mention, best)
