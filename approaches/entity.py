"""Entities built from left to right with beam search (after Björkelund and Kuhn, 2014)."""

from plugcoref import Arcs, Entities, MentionGraph, clusterers

entity_templates = """
    ana.type {size, support, gap(sentence), agree(key) agree(core)}
    ana.fine_type agree({number, gender, semantic_class, participant, key})
    ana.fine_type {first.type, sequence(type)}
    ana.type last.function is_last
"""


def extract_substructures(doc: MentionGraph) -> Arcs:
    return doc.candidate_arcs()


def build_entities(entities: Entities) -> None:
    entities.beam_search(width=4, update="early")


cluster = clusterers.distinct_names
