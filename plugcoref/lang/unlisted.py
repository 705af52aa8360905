"""Any language that has no plugin. Its attributes come from UPOS, FEATS and DEPREL.

It borrows the English lists that seldom match another language, and that help on an English text
which is too short to be recognised. Models of attribute version 1 were trained with them.
"""

from .en import ENGLISH
from .language import Language


class Unlisted(Language):
    """Tells such a language from a plugin's, whatever code it is given."""


UNLISTED = Unlisted(
    code="und",
    numbers=ENGLISH.numbers,
    speech_verbs=ENGLISH.speech_verbs,
    copulas=ENGLISH.copulas,
    titles=ENGLISH.titles,
    articles=ENGLISH.articles,
    stem_endings=ENGLISH.stem_endings,
    closed_class=ENGLISH.closed_class,
    postmodifier_starts=ENGLISH.postmodifier_starts,
)
