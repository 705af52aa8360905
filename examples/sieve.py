"""A multi-pass sieve (Raghunathan et al., 2010): precise rules first, over the entities so far.

Nothing is learnt. The fixed scores only give the order in which antecedents are tried.
"""

from typing import Any

from plugcoref import Arcs, Entities, MentionGraph

extract_substructures = MentionGraph.candidate_arcs


def score_arcs(arcs: Arcs) -> Any:
    """The nearest sentence first, and in it the subjects."""
    return [b.index and b.sentence + (b.function == "subject") / 2 for _, b in arcs]


def agrees(anaphor: Any, members: Any) -> bool:
    for name in ("number", "gender", "person", "semantic_class"):
        known = {getattr(member, name) for member in members} - {None, ""}
        if known and getattr(anaphor, name) not in {*known, None, ""}:
            return False
    return bool(anaphor.person == "3" and members[-1].type != "verb")


def same_head(anaphor: Any, antecedent: Any, members: Any) -> bool:
    words = {word for member in members for word in member.words}
    return anaphor.key == antecedent.key and set(anaphor.modifiers) <= words


PASSES: Any = [
    lambda a, b, _: a.person in ("1", "2") and (a.key, a.participant) == (b.key, b.participant),
    lambda a, b, _: a.participant and a.participant == b.participant,
    lambda a, b, _: a.type == "name" and a.string == b.string,
    lambda a, b, _: a.type == b.type == "name" and a.key == b.key and {*a.aliases} & {*b.aliases},
    lambda a, b, e: a.fine_type in ("definite", "possessed") and same_head(a, b, e),
    lambda a, b, e: a.type == "pronoun" and a.sentence - b.sentence < 3 and agrees(a, e),
]


def build_entities(entities: Entities) -> None:
    for rule in PASSES:
        for mention in entities.mentions:
            arcs = entities.arcs(mention)
            for _, other in arcs[(-entities.scores(mention)).argsort()]:
                is_apart = not other.is_dummy() and (other.end < mention.start or other.is_list)
                if is_apart and rule(mention, other, entities.members(other)):
                    entities.link(mention, other)
                    break
