"""The words by which an entity is best known, among those of its mentions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

from ..corpus import Annotated, Document, Entity, Mention
from ..corpus.annotation import as_prediction, map_entities
from ..lang.en.replacing import DESCRIPTION_ENDS, NO_DESCRIPTION
from ..lang.en.words import DETERMINERS, PRONOUNS

_LONGEST = 6  # words, in a description that counts as short


class Description(NamedTuple):
    """The span of words that names or describes an entity."""

    first: int
    last: int
    head: int


def with_names(annotated: Annotated) -> Annotated:
    """Gives a name to each predicted entity that the user or the clusterer has not named."""
    wording = Wording(annotated.document)

    def named(entity: Entity) -> Entity:
        if entity.name or not entity.mentions:
            return entity
        return replace(entity, name=partial(wording.name_of, entity.mentions))

    return annotated._replace(annotation=as_prediction(map_entities(annotated.annotation, named)))


class Wording:
    """Finds and spells the descriptions of one document."""

    def __init__(self, document: Document) -> None:
        self.document = document

    @cached_property
    def lower(self) -> list[str]:
        return [word.lower().replace("’", "'") for word in self.document.words]

    def name_of(self, mentions: Sequence[Mention]) -> str:
        first = mentions[0]
        best = [*self.descriptions(mentions), first.parts[0]][0]
        if self.lower[first.first] == "i" and self.lower[best[0]] in PRONOUNS:
            best = first.parts[0]  # a narrator, and not "your neighbour"
        return self.of(*best[:2]) or "∅"

    @cached_property
    def common(self) -> set[str]:
        """The words that the document also writes in lower case."""
        return {word for word in self.document.words if word.islower()}

    def of(self, first: int, last: int) -> str:
        """As it was spaced, on one line, and without markup."""
        words, empty = self.document.words, self.document.empty_nodes
        nodes = (node for node in range(first, last + 1) if node not in empty)
        return "".join(
            words[n] + " " * (n < last and self.has_space_after(n)) for n in nodes
        ).strip()

    def has_space_after(self, node: int) -> bool:
        text, offsets, misc = self.document.text, self.document.offsets, self.document.misc
        if text is not None and offsets is not None:
            return any(map(str.isspace, text[offsets[node][1] : offsets[node + 1][0]]))
        return not misc or "SpaceAfter=No" not in misc[node]

    def descriptions(self, mentions: Sequence[Mention]) -> list[Description]:
        """Best first: free of pronouns, then a name, then short, then a usual name, then early."""
        found = [description for m in mentions if (description := self._description(m))]
        if len(found) < 2:
            return found
        counts = Counter(self.document.words[first : last + 1] for first, last, _ in found)

        def merit(description: Description) -> tuple[int, ...]:
            first, last, _ = description
            words, is_name = self.document.words[first : last + 1], self._is_name(description)
            is_free = PRONOUNS.keys().isdisjoint(set(self.lower[first : last + 1]) - {"'s"})
            uses = counts[words] * is_name
            is_bare_name = is_name and self.lower[first] not in DETERMINERS
            return is_free, is_name, is_bare_name, len(words) <= _LONGEST, uses * (uses > 2), -first

        return sorted(found, key=merit, reverse=True)

    def starts_sentence(self, node: int) -> bool:
        start = self.document.sentence_starts[self.document.sentence_of(node)]
        opens_quotation = node > start and self.lower[node - 1] in ("“", '"', "``")
        return opens_quotation or not any(map(str.isalnum, self.lower[start:node]))

    def _is_name(self, description: Description) -> bool:
        words, (_, last, head) = self.document.words, description
        if not (words[last][:1].isupper() and words[head][:1].isupper()):
            return False
        return self.lower[last] not in self.common or not self.starts_sentence(last)

    def _description(self, mention: Mention) -> Description | None:
        """Without its clauses and its 's; None for a pronoun."""
        lower, (first, last) = self.lower, mention.parts[0]
        head = first if mention.head is None else mention.head
        if head in self.document.empty_nodes:
            return None
        if "and" not in lower[head:last]:  # the commas of a list are part of it
            ends = (n - 1 for n in range(head + 1, last + 1) if lower[n] in DESCRIPTION_ENDS)
            last = next(ends, last)
        last -= last > first and lower[last] in ("'s", "'")
        words = lower[first : last + 1]
        if all(word in PRONOUNS or word in NO_DESCRIPTION for word in words):
            return None
        has_letters = any(map(str.isalnum, "".join(words)))
        return Description(first, last, min(head, last)) if has_letters else None
