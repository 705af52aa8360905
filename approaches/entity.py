"""Entities built from left to right with beam search (after Björkelund and Kuhn, 2014)."""

from plugcoref import Arcs, Entities, MentionGraph

entity_templates = """
    size ana.{type, fine_type}
    size ana.type is_last ante.type
    ana.type agree(number) agree(gender) agree(semantic_class)
    ana.fine_type {agree(number), agree(gender), agree(key), agree(participant), agree(person)}
    ana.fine_type {first.fine_type, last.fine_type, sequence(type), first.semantic_class}
    ana.type agree(key) {agree(string), first.type, size}
    ana.type agree(key) gap(sentence)
    ana.type last.function gap(sentence)
    ana.type gap(position) size
    ana.person agree(speaker) agree(key)
    ana.type agree(clause) agree(parent) ana.function
"""


def extract_substructures(doc: MentionGraph) -> Arcs:
    return doc.candidate_arcs()


def build_entities(entities: Entities) -> None:
    entities.beam_search(width=4, update="early")
