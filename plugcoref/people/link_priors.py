"""What speaks for or against a link, beside the ranker's score of it."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence

from .attribution import Attribution
from .family import relatives
from .mentions import PersonMentions
from .turns import Turn

LinkPriors = dict[
    int, list[tuple[int, float]]
]  # by node: an earlier node, and what its entity gains

# In the natural logarithm of a link's probability, as the costs of linking.py are.
SPOKEN_OF = 3.0  # against a "he" or "she" in a quotation being its speaker or addressee
POSSESSED = 5.0  # against "her mother" being "her"
GROUP = 4.0  # for "they" being the coordination that has just been a subject
NARRATOR = 3.0  # for "I" being who it was the last time
RELATIVE = 7.0  # for "his wife" being who that man's wife is elsewhere
TURN_TAKING = 3.0  # for the pronoun of "she said" being whoever's turn it is


def from_words(mentions: PersonMentions) -> LinkPriors:
    """Links that the ranker is too shy of, above all in a text of a sentence or two."""
    groups = {node: [(group, GROUP)] for node, group in _groups_meant(mentions)}
    return groups | {node: [(before, NARRATOR)] for node, before in _narrators(mentions)}


def from_first_guess(
    mentions: PersonMentions, turns: Sequence[Turn], entities: Sequence[int], first: Attribution
) -> LinkPriors:
    members = defaultdict[int, list[int]](list)
    biases: LinkPriors = defaultdict(list)
    for node, entity in enumerate(entities):
        members[entity].append(node)

    def lean(node: int, entity: int, bias: float) -> None:
        if entity > 0 and (at := bisect_left(members[entity], node)):
            biases[node].append((members[entity][at - 1], bias))

    for turn, exchange, expected in zip(turns, first.exchanges, first.expected, strict=True):
        for node in turn.inside:
            if mentions.kinds[node] == "pronoun" and mentions.genders[node]:
                lean(node, exchange.speaker, -SPOKEN_OF * exchange.speaker_probability)
                lean(node, exchange.addressee, -SPOKEN_OF * exchange.addressee_probability)
        if turn.tag and not mentions.names[turn.tag]:
            for entity, share in expected.items():
                lean(turn.tag, entity, TURN_TAKING * share)
    for possessor, node in mentions.possessed().items():
        if entities[possessor] == entities[node] and mentions.is_person(node):
            lean(node, entities[node], -POSSESSED)
    for node, entity in relatives(mentions, first.entities):
        lean(node, entity, RELATIVE)
    return biases


def _groups_meant(mentions: PersonMentions) -> Iterator[tuple[int, int]]:
    """The first "they" or "we" after a subject such as "Nora and Tom" or "Nora and I", with it."""
    group = 0
    for node in range(1, mentions.size):
        if mentions.is_group(node):
            group = node if mentions.functions[node] == "subject" else group
        elif (
            group
            and mentions.counts[node] == "several"
            and mentions.firsts[node] > mentions.lasts[group]
        ):
            words = mentions.syntax.lower[mentions.firsts[group] : mentions.lasts[group] + 1]
            is_near = mentions.sentences[node] - mentions.sentences[group] < 2
            fits = (mentions.persons[node] == "1") == bool({"i", "me"} & {*words})
            if is_near and fits and mentions.speech[node] == mentions.speech[group]:
                yield node, group
            group = 0


def _narrators(mentions: PersonMentions) -> Iterator[tuple[int, int]]:
    """Each "I" outside quotations with the one before it, where no speakers are given."""
    last = 0
    for node in range(1, mentions.size) if not mentions.syntax.document.speakers else ():
        if (
            mentions.counts[node] == "one"
            and mentions.persons[node] == "1"
            and not mentions.speech[node]
        ):
            if last:
                yield node, last
            last = node
