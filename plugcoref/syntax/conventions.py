"""How a model reads documents: in which language, and with which version of the attribute code."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from ..lang import Language
from ..lang.en import ENGLISH
from ..lang.installed import installed_languages
from ..lang.unlisted import UNLISTED, Unlisted
from ..util.errors import warn

# Raise it with any change to what syntax/, mentions/ or lang/unlisted.py make of a document, and
# keep the old behaviour for `conventions.attribute_version` below the new number.
ATTRIBUTE_VERSION = 1

AUTO = "auto"
_SAMPLE = 2000  # words by which a document's language is recognised
_SHORT = 50  # words, among which none of a language's commonest need be


@dataclass(frozen=True)
class Conventions:
    """With no `language`, each document is recognised as one of `known`, or as none of them.

    A short one that is not recognised is in the `usual` language, if there is one.
    """

    language: Language | None = None
    known: tuple[Language, ...] = (ENGLISH,)
    attribute_version: int = ATTRIBUTE_VERSION
    usual: Language | None = None

    def choosing(self, code: str, installed: Mapping[str, Language]) -> Conventions:
        """With the language of this code. A known version wins over the installed one."""
        if code in (AUTO, "xx"):  # spaCy's code for text in any language
            return replace(self, language=None)
        languages = {**installed, **{language.code: language for language in self.known}}
        return replace(self, language=languages.get(code) or replace(UNLISTED, code=code))

    def narrowed(self, codes: Collection[str]) -> Conventions:
        """Knowing English and these alone, so that a model needs no plugin that it never used."""
        known = (
            language
            for language in self.known
            if language.code in codes or language.code == ENGLISH.code
        )
        return replace(self, known=tuple(known))

    def usually(self, code: str | None) -> Conventions:
        return replace(self, usual=next((own for own in self.known if own.code == code), None))

    def language_of(self, words: Sequence[str], *, has_phrases: bool) -> Language:
        """`words` are in lower case."""
        if self.language is None:
            usual = self.usual if len(words) < _SHORT else None
            return self._recognised(words) or usual or (self._penn() if has_phrases else UNLISTED)
        chosen = self.language.code
        if isinstance(self.language, Unlisted) and words[50:] and (like := self._recognised(words)):
            warn(
                f"the language {chosen!r} has no word lists, and the text looks like {like.code!r}"
            )
        return self.language

    def _recognised(self, words: Sequence[str]) -> Language | None:
        sample = words[:_SAMPLE]
        counts = [sum(map(language.common_words.__contains__, sample)) for language in self.known]
        best = max(counts, default=-1)
        return self.known[counts.index(best)] if 25 * best >= len(sample) else None

    def _penn(self) -> Language:
        return next((language for language in self.known if language.penn_tags), UNLISTED)


DEFAULT_CONVENTIONS = Conventions()


def latest_conventions(code: str) -> Conventions:
    """Those of a new model."""
    installed = installed_languages()
    return Conventions(known=tuple(installed.values())).choosing(code, installed)
