"""The words that matter when a pronoun is replaced by what it refers to."""

PLAIN_PRONOUNS = frozenset(("he", "him", "she", "her", "it", "they", "them"))
POSSESSIVE_PRONOUNS = frozenset(("his", "hers", "its", "their", "theirs"))
CONTRACTIONS = {"'re": " are", "'ve": " have", "'ll": " will"}
NO_DESCRIPTION = frozenset(
    "this that these those there here then who whom whose which what one both all each".split()
)
DESCRIPTION_ENDS = frozenset((",", "(", "—", "--", ";", ":", "who", "whom", "whose", "which"))

ADVERBS = frozenset(
    "again away back down up out off there here now then today yesterday tomorrow too so".split()
)
