"""Learning from how sure a teacher is of each decision, and not from its choices alone.

Which of an entity's mentions a model prefers as the antecedent is its own habit. So the student
matches the teacher's probability of each entity, and not of each arc.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from ....corpus import Link, Mention
from ....graph.access import table_of
from ....search.examples import Example
from ..network.tensors import indices, segment_logsumexp


def entity_cross_entropy(example: Example, scores: Tensor, candidates: Sequence[Link]) -> Tensor:
    """`scores` are (arcs, 1). What the teacher gives to an entity that no arc reaches is lost."""
    arcs, graph = example.arcs, example.arcs.graph
    mentions = table_of(graph).mentions
    by_head = {mention.head: node for node, mention in enumerate(mentions, 1)}
    by_words = {mention.nodes: node for node, mention in enumerate(mentions, 1)}

    def node_of(mention: Mention | None) -> int:
        return by_words.get(mention.nodes, by_head.get(mention.head, -1)) if mention else 0

    # The dummy, and each node that is in none of the teacher's entities, is a choice of its own.
    size, gold = len(graph), graph.gold_entities
    entities = np.where(gold >= 0, size + gold, np.arange(size)).astype(np.int64)
    count = int(entities.max()) + 1
    choices, of_arcs = np.unique(
        arcs.anaphors.astype(np.int64) * count + entities[arcs.antecedents], return_inverse=True
    )
    ends = np.array([[node_of(link.anaphor), node_of(link.antecedent)] for link in candidates])
    wanted = ends[:, 0] * count + entities[ends[:, 1]]
    known = (ends >= 0).all(axis=1) & np.isin(wanted, choices)
    shares = np.array([link.probability for link in candidates])[known]
    targets = np.bincount(np.searchsorted(choices, wanted[known]), shares, len(choices))
    anaphors, flat = indices(choices // count, scores), scores.ravel()
    chosen = segment_logsumexp(flat, indices(of_arcs, scores), len(choices))
    everything = segment_logsumexp(chosen, anaphors, size)
    return (torch.as_tensor(targets).to(flat) * (everything[anaphors] - chosen)).sum()
