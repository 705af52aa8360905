"""Latent antecedent trees with non-local features, and delayed LaSO (Björkelund and Kuhn, 2014).

Where no right tree is left in the beam, the search notes an update and goes on from the right one.
`entities.beam_search(4, "delayed-laso")` does much the same in the kernel.
"""

import heapq

from plugcoref import Entities, GraphMention, MentionGraph

WIDTH = 3

entity_templates = ["ana.type {size, first.type, sequence(type), has_head}", "head_match size"]
entity_features = {"has_head": lambda anaphor, members: any(m.key == anaphor.key for m in members)}
extract_substructures = MentionGraph.candidate_arcs


def linked(tree: Entities, mention: GraphMention, position: int) -> Entities:
    longer = tree.copy()
    longer.link(mention, position)
    return longer


def build_entities(entities: Entities) -> Entities:
    beam, gold, updates = [entities.copy()], entities.copy(), []
    for mention in entities.mentions:
        options = [
            (tree.score + score, tree, at)
            for tree in beam
            for at, score in enumerate(tree.scores(mention).tolist())
        ]
        best = heapq.nlargest(WIDTH, options, key=lambda option: option[0])
        beam = [linked(tree, mention, at) for _, tree, at in best]
        if entities.is_training:
            scores = gold.scores(mention) + 1e9 * gold.targets(mention)
            gold = linked(gold, mention, int(scores.argmax()))
            if not any(tree.is_correct for tree in beam):
                updates.append((gold, beam[0]))
                beam = [gold]
    if entities.is_training and not beam[0].is_correct:
        updates.append((gold, beam[0]))
    for right, wrong in updates:
        entities.update(right, wrong)
    return gold if entities.is_training else beam[0]
