"""The incremental interface at its simplest: each mention joins the entity that scores best."""

from plugcoref import Arcs, Entities, MentionGraph

entity_templates = ["ana.type size", "ana.fine_type agree({number, gender})", "first.type ana.type"]


def extract_substructures(doc: MentionGraph) -> Arcs:
    return doc.candidate_arcs()


def build_entities(entities: Entities) -> None:
    for mention in entities.mentions:
        entities.link(mention, entities.scores(mention).argmax())
