"""The characters of a book: which of its names have one bearer.

Over thousands of links some are wrong, and one wrong link would join two characters for good. So
names are grouped first, on the evidence of the whole text, and no link can join two groups.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations, product

from .linking import Candidates
from .mentions import PersonMentions
from .names import Name, is_nickname, relation

_SAME_SCENE = 150  # words


@dataclass(eq=False)
class Character:
    names: list[Name]
    identity: object = None  # where the user has said who it is


class Cast:
    """`given` are the identities that some nodes have already."""

    def __init__(
        self, mentions: PersonMentions, candidates: Candidates, given: Mapping[int, object]
    ) -> None:
        self._mentions, self._nodes = mentions, defaultdict[Name, list[int]](list)
        for node, name in enumerate(mentions.names):
            if name:
                self._nodes[name].append(node)
        self._weigh(candidates)
        self.characters: list[Character] = []
        for name in sorted(self._nodes, key=lambda name: -len(self._nodes[name])):
            self._place(name, next((given[n] for n in self._nodes[name] if n in given), None))
        self._merge_aliases()

    def identities(self) -> dict[int, object]:
        """By node. A name that occurs only once, and fits no other, is left to the ranker."""
        return {
            node: character.identity or character
            for character in self.characters
            if self._count(character) > 1
            for name in character.names
            for node in self._nodes[name]
        }

    def _weigh(self, candidates: Candidates) -> None:
        """Counts each name's pronouns by gender, and how the ranker links it to other names."""
        mentions = self._mentions
        self._genders = defaultdict[Name, Counter[str]](Counter)
        self._linked = defaultdict[tuple[Name, Name], float](float)
        self._chances = defaultdict[tuple[Name, Name], float](float)
        owners, seen = list(mentions.names), dict[Name, int]()
        for node in range(1, mentions.size):
            name, place = mentions.names[node], mentions.firsts[node]
            shares = defaultdict[Name | None, float](float)
            for antecedent, share in candidates[node]:
                shares[owners[antecedent]] += share
            if name:
                seen = {other: at for other, at in seen.items() if place - at < _SAME_SCENE}
                for other in seen.keys() - {name}:
                    self._linked[name, other] += shares[other]
                    self._chances[name, other] += 1 - shares[name]
                seen[name] = place
            elif shares and not mentions.roles[node]:
                owners[node] = owner = max(shares, key=shares.__getitem__)
                if owner and mentions.genders[node]:
                    self._genders[owner][mentions.genders[node]] += 1
        self._together = Counter[frozenset[Name]]()
        by_sentence = defaultdict[int, set[Name]](set)
        for name, sentence in zip(mentions.names, mentions.sentences, strict=True):
            if name:
                by_sentence[sentence].add(name)
        for names in by_sentence.values():
            self._together.update(map(frozenset, combinations(names, 2)) if len(names) < 20 else ())

    def _count(self, character: Character) -> int:
        return sum(len(self._nodes[name]) for name in character.names)

    def _gender(self, character: Character) -> str:
        votes = sum((self._genders[name] for name in character.names), Counter[str]())
        usual = [gender for gender, count in votes.items() if count > 0.7 * votes.total() + 1]
        titled = (name.gender for name in character.names)
        listed = (name.likely_gender for name in character.names)
        return next(filter(None, [*titled, *usual, *listed]), "")

    def _can_be_one(self, a: Character, b: Character) -> bool:
        if a.identity and b.identity:
            return a.identity == b.identity
        pairs = list(product(a.names, b.names))
        if any(relation(*pair) == "clashes" for pair in pairs):
            return False
        together = sum(self._together[frozenset(pair)] for pair in pairs)
        is_rare = together <= 1 + 0.03 * min(self._count(a), self._count(b))
        return is_rare and {self._gender(a), self._gender(b)} != {"Masc", "Fem"}

    def _place(self, name: Name, identity: object) -> None:
        """With the character whose usual name it fits: by a first name, or else a man's."""
        new = Character([name], identity)
        fitting = [
            character
            for character in self.characters
            if (identity and character.identity == identity)
            or (relation(name, character.names[0]) == "fits" and self._can_be_one(character, new))
        ]

        def merit(character: Character) -> tuple[bool, ...]:
            usual = character.names[0]
            by_first_name = usual.parts[0] == name.parts[0] and not usual.is_surname
            is_given = bool(identity) and character.identity == identity
            return is_given, by_first_name, self._gender(character) == (name.gender or "Masc")

        if fitting:
            _absorb(max(fitting, key=merit), new)
        else:
            self.characters.append(new)

    def _merge_aliases(self) -> None:
        recurring = [character for character in self.characters if self._count(character) > 1]
        pairs = [(self._evidence(a, b), a, b) for a, b in combinations(recurring, 2)]
        homes = {character: character for character in recurring}
        for _, a, b in sorted((pair for pair in pairs if pair[0] > 0.5), key=lambda pair: -pair[0]):
            home, other = homes[a], homes[b]
            if home is not other and self._can_be_one(home, other):
                _absorb(home, other)
                self.characters.remove(other)
                homes |= {each: home for each in homes if homes[each] is other}

    def _evidence(self, a: Character, b: Character) -> float:
        """How often the ranker links them where it could, with more if their names are akin."""
        pairs = [*product(a.names, b.names), *product(b.names, a.names)]
        chances = sum(self._chances.get(pair, 0) for pair in pairs)
        if not chances:
            return 0
        share = sum(self._linked.get(pair, 0) for pair in pairs) / (chances + 1)
        fits = any(relation(*pair) == "fits" for pair in pairs)
        return share + 0.3 * fits + 0.5 * any(self._calls(*pair) for pair in pairs)

    def _calls(self, nickname: Name, name: Name) -> bool:
        """Whether the one is short for the other, and is what people say and not the narrator."""
        if (
            nickname.is_surname
            or name.is_surname
            or not is_nickname(nickname.parts[0], name.parts[0])
        ):
            return False
        nodes = self._nodes[nickname]
        return sum(bool(self._mentions.speech[node]) for node in nodes) > 0.7 * len(nodes)


def _absorb(character: Character, other: Character) -> None:
    character.names += other.names
    character.identity = character.identity or other.identity
