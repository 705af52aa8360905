"""A bounded memory of entities (Toshniwal et al., 2020), which forgets the least recently used.

A mention is offered the entities in memory, however far back they were last mentioned, and no
others. Each stands there with its latest mention, and its latest that is no pronoun.
"""

from plugcoref import Entities, GraphMention, MentionGraph

CELLS = 40  # for entities of several mentions
NEWCOMERS = 40  # for mentions that are still alone

entity_templates = """
    ana.type {size, support, gap(sentence), agree(key) agree(core)}
    ana.fine_type {agree(number), agree(gender), agree(participant), first.type}
"""
extract_substructures = MentionGraph.candidate_arcs  # from which the arcs' features are learnt too


def build_entities(entities: Entities) -> None:
    cells: list[list[GraphMention]] = []
    newcomers: list[list[GraphMention]] = []
    for mention in entities.mentions:
        held = {other: cell for cell in (*cells, *newcomers) for other in cell}
        entities.offer(mention, sorted(held, reverse=True))
        entities.link(mention, entities.scores(mention).argmax())
        antecedent = entities.antecedent(mention)
        if cell := held.get(antecedent):
            (cells if cell in cells else newcomers).remove(cell)
            fuller = [other for other in cell if other.type != "pronoun"][-1:]
            cells = [*cells[1 - CELLS :], [*fuller, mention]]
        else:
            newcomers = [*newcomers[1 - NEWCOMERS :], [mention]]
