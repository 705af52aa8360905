"""Text with its English third-person pronouns replaced by what they refer to."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..corpus import Annotated, Document, Entity, Mention
from ..corpus.annotation import tags_of
from ..lang.en.replacing import (
    DEFINITE_FORMS,
    IRREGULAR_PLURALS,
    PLAIN_PRONOUNS,
    POSSESSIVE_PRONOUNS,
)
from ..lang.en.words import DETERMINERS, PRONOUNS
from ..syntax import Syntax
from ..util.errors import PlugcorefError, quote
from .agreement import Agreement
from .descriptions import Description, Wording

Choose = Callable[[Entity, Mention], str | None]


class _Phrase(NamedTuple):
    words: str
    is_singular: bool


def resolved_text(annotated: Annotated, choose: Choose | None = None) -> str:
    resolver = _Resolver(annotated, choose)
    edits: dict[int, tuple[int, str]] = {}
    for entity in annotated.annotation.entities:
        for first, last, words in resolver.edits(entity):
            edits.setdefault(resolver.offsets[first][0], (resolver.offsets[last][1], words))
    pieces, position = [], 0
    for start, (end, words) in sorted(edits.items()):
        pieces += [resolver.text[position:start], words]
        position = end
    return "".join([*pieces, resolver.text[position:]])


class ResolvedText:
    """As a format. It has no extension, since `write` gives .txt to it only for raw text."""

    name = "text"
    extensions = ()

    def write(self, documents: Iterable[Annotated], losses: Counter[str]) -> Iterator[str]:
        gap = ""
        for annotated in documents:
            yield gap + (text := resolved_text(annotated))
            gap = "\n" if text.endswith("\n") else "\n\n"


TEXT = ResolvedText()


class _Resolver:
    def __init__(self, annotated: Annotated, choose: Choose | None) -> None:
        document, annotation = annotated
        self.text, self.offsets = _spelling(document)
        self._syntax = Syntax(replace(document, xpos=document.xpos or tags_of(annotation)))
        self._wording, self._grammar = Wording(document), Agreement(self._syntax)
        self._choose, self._apostrophe = choose, "’" if "’" in self.text else "'"
        self._opens_phrase = {m.first for m in annotation.mentions if len(m.nodes) > 1}

    def edits(self, entity: Entity) -> Iterator[tuple[int, int, str]]:
        """The first and last node of what goes, and what comes."""
        syntax = self._syntax
        headed = [m._replace(head=self._head(m)) for m in entity.mentions]
        found = self._wording.descriptions(headed)
        descriptions = [d for d in found if syntax.upos[d.head] not in ("VERB", "AUX")]
        own = {self._wording.of(*span[:2]) for span in [*found, *(m.parts[0] for m in headed)]}
        given = None if entity.name in own else entity.name  # by the user
        for mention in entity.mentions:
            node, word = mention.first, syntax.lower[mention.first]
            if len(mention.nodes) > 1 or word not in PLAIN_PRONOUNS | POSSESSIVE_PRONOUNS:
                continue
            if self._grammar.is_in_tag_question(node):
                continue
            if phrase := self._phrase(entity, mention, given, descriptions):
                yield from self._fitted(node, phrase)

    def _head(self, mention: Mention) -> int:
        return self._syntax.head_of(mention.nodes) if mention.head is None else mention.head

    def _phrase(
        self, entity: Entity, pronoun: Mention, name: str | None, found: Sequence[Description]
    ) -> _Phrase | None:
        # A description that holds this very pronoun would be put inside itself.
        best = next((d for d in found if not d.first <= pronoun.first <= d.last), None)
        if self._choose:
            name = self._choose(entity, pronoun)
            if not isinstance(name, str | None):
                raise PlugcorefError(f"choose must return a string or None, not {quote(name)}")
        elif best and not name:
            name = self._definite(best)
        return _Phrase(name, bool(best and self._is_singular(best))) if name else None

    def _definite(self, description: Description) -> str:
        """ "A customer" is "the customer" the next time."""
        wording, (first, last, _) = self._wording, description
        words, opener = wording.of(first, last), wording.lower[first]
        is_plain = wording.document.words[first].islower() or wording.starts_sentence(first)
        is_indefinite = is_plain and last > first and opener in DEFINITE_FORMS
        if is_indefinite and wording.lower[first + 1] not in ("of", ".", "lot"):
            return DEFINITE_FORMS[opener] + words[len(opener) :]
        is_common = opener in wording.common or opener in DETERMINERS or opener in PRONOUNS
        is_common |= self._syntax.tags[first] in ("NN", "NNS", "JJ", "CD") and words[1:].islower()
        is_lowered = is_plain and is_common and opener != "i" and self._syntax.tags[first] != "NNP"
        return words[0].lower() + words[1:] if is_lowered else words

    def _is_singular(self, description: Description) -> bool:
        first, last, head = description
        lower, tag = self._syntax.lower, self._syntax.tags[head]
        if {"and", "or", "&"} & {*lower[head : last + 1]} or lower[head] in IRREGULAR_PLURALS:
            return False
        if tag in ("NN", "NNP", "NNS", "NNPS", "CD", "DT", "JJ"):
            return tag in ("NN", "NNP")
        looks_plural = lower[head].endswith(("s", "men")) and not lower[head].endswith(("ss", "us"))
        return lower[first] in ("a", "an") or not looks_plural

    def _fitted(self, node: int, phrase: _Phrase) -> Iterator[tuple[int, int, str]]:
        grammar, written = self._grammar, self._syntax.document.words
        word, words, last = self._syntax.lower[node], _cased(phrase.words, written[node]), node
        singular = word == "they" and phrase.is_singular
        if word in POSSESSIVE_PRONOUNS or (
            word == "her" and grammar.her_possesses(node, node in self._opens_phrase)
        ):
            is_plural = word.startswith("their") and words.endswith("s") and not phrase.is_singular
            words += self._apostrophe + "s" * (not is_plural)
        elif verb := grammar.expanded(node, singular=singular):
            words, last = f"{words} {verb}", node + 1
        yield node, last, words
        for at, form in grammar.singular_verbs(node) if singular else ():
            yield at, at, _cased(form, written[at])


def _cased(words: str, replaced: str) -> str:
    return words[0].upper() + words[1:] if replaced[0].isupper() else words


def _spelling(document: Document) -> tuple[str, Sequence[tuple[int, int]]]:
    """The text and each node's place in it; for tokenised input, the words joined by spaces."""
    if document.text is not None and document.offsets is not None:
        return document.text, document.offsets
    pieces, offsets, length = [], [], 0
    for node, word in enumerate(document.words):
        word = "" if node in document.empty_nodes else word
        gap = " " * bool(word) * (not document.misc or "SpaceAfter=No" not in document.misc[node])
        offsets.append((length, length + len(word)))
        pieces.append(word + gap)
        length += len(pieces[-1])
    return "".join(pieces).rstrip(" "), offsets
