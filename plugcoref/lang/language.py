"""What plugcoref can be told about a language."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

Pronoun = tuple[str, str, str, str]


def _as_it_is(word: str, tag: str) -> str:
    return word


@dataclass(frozen=True, kw_only=True, eq=False)
class Language:
    """Word lists and rules, which add to what a document's UPOS, FEATS and DEPREL say.

    All but `code` are optional, and words are in lower case. A module with these names, in the
    entry point group `plugcoref.languages`, is a language too.

    >>> dutch = Language(code="nl", pronouns={"hem": ("hij", "3", "Sing", "Masc")})
    >>> dutch.pronouns["hem"][0]
    'hij'
    """

    code: str
    version: int = 1
    """Raise it whenever a list or rule changes, since models learn from their values."""
    earlier_versions: Sequence[Language] = ()
    """The language as it was, for the models that were trained on it then."""
    common_words: Collection[str] = ()
    """Where no language is set, a document is in this one if 4% of its words are among these."""

    pronouns: Mapping[str, Pronoun] = field(default_factory=dict)
    """A personal pronoun's citation form, person, number and gender; "" where it shows none."""
    relative_pronouns: Collection[str] = ()
    lists_all_pronouns: bool = False
    """Whether any other word that is tagged as a pronoun counts as a nominal."""
    determiners: Mapping[str, str] = field(default_factory=dict)
    """definite, indefinite, demonstrative or quantified."""
    numbers: Mapping[str, str] = field(default_factory=dict)
    """Sing or Plur, for heads whose tags do not say."""
    genders: Mapping[str, str] = field(default_factory=dict)
    """Masc or Fem, for the lemmas of nouns and for first names."""
    natural_gender: bool = False
    """Whether gender is the referent's, and a possessive's is the possessor's, as in English."""
    semantic_classes: Mapping[str, str] = field(default_factory=dict)
    """person, group, place, time, animal, abstract or object, for lemmas."""
    person_endings: tuple[str, ...] = ()
    abstract_endings: tuple[str, ...] = ()
    speech_verbs: Collection[str] = ()
    copulas: Collection[str] = ()
    titles: Collection[str] = ()
    articles: Collection[str] = ()
    """Left out of a name's initials."""
    stem_endings: Sequence[str] = ()
    """The first that fits is cut from a lemma to give its stem."""

    focus_words: Collection[str] = ()
    """Cut from the start of a noun phrase to give its mention."""
    appositions_apart: bool = False
    """Whether a mention ends before its apposition."""

    penn_tags: bool = False
    """Whether XPOS holds Penn Treebank tags, which then stand in for universal ones."""
    closed_class: Mapping[str, str] = field(default_factory=dict)
    """The universal tags of function words, for text that has no tags."""
    postmodifier_starts: Collection[str] = ()
    """Words that come after a phrase's head, for text that has no trees."""
    guess_lemma: Callable[[str, str], str] = _as_it_is
    """From a word and its tag, for text that has no lemmas."""


def by_member(groups: Mapping[str, str]) -> dict[str, str]:
    """From each group's words, separated by spaces, to each word's group."""
    return {member: name for name, members in groups.items() for member in members.split()}
