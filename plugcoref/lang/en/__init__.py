"""English. To change a list or rule, keep this language among the `earlier_versions` of the new."""

from ..language import Language
from . import words
from .lemmas import guess_lemma

ENGLISH = Language(
    code="en",
    version=1,
    common_words=words.COMMON_WORDS,
    pronouns=words.PRONOUNS,
    relative_pronouns=("who", "whom", "whose", "which"),
    lists_all_pronouns=True,
    determiners=words.DETERMINERS,
    numbers={"this": "Sing", "that": "Sing", "these": "Plur", "those": "Plur"},
    genders=words.GENDERS,
    natural_gender=True,
    semantic_classes=words.SEMANTIC_CLASSES,
    person_endings=words.PERSON_ENDINGS,
    abstract_endings=words.ABSTRACT_ENDINGS,
    speech_verbs=words.SPEECH_VERBS,
    copulas=("be",),
    titles=words.TITLES,
    articles=("the",),
    stem_endings=words.STEM_ENDINGS,
    focus_words=words.FOCUS_WORDS,
    appositions_apart=True,
    penn_tags=True,
    closed_class=words.CLOSED_CLASS,
    postmodifier_starts=("who", "whom", "which", "that"),
    guess_lemma=guess_lemma,
)
