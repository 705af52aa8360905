"""Whatever `predict` is given, as a document."""

from __future__ import annotations

import json
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Sequence, Sized
from dataclasses import replace
from operator import index
from typing import TYPE_CHECKING, Any

from ..corpus import Document, Mention
from ..corpus.document import document_error, is_raw, raw_document
from ..corpus.speakers import UNSPLIT_SPEAKERS, line_starts, speakers_by_word
from ..syntax.conventions import AUTO
from ..syntax.guessing import guess_sentences
from ..util.errors import PlugcorefError, quote, warn
from .prose import Prose, installed_layouts
from .recognition import language_of, sample_of

if TYPE_CHECKING:
    from .parsing import TextParser

Text = str | Sequence[str] | Sequence[Sequence[str]]
Speakers = Sequence[str] | Sequence[Sequence[str]]

_SAMPLE = 50_000  # characters, unless the text may be a page whose prose starts late


class TextPreparer:
    """Splits and parses what `predict` is given. Text `is_structured` unless it is all prose.

    With `languages`, those that the model knows, the language "auto" is that of each text.
    """

    def __init__(
        self,
        parser: str | None,
        language: str,
        *,
        is_structured: bool = True,
        languages: Collection[str] = (),
    ) -> None:
        self._name, self._is_structured = parser, is_structured
        self._language, self._languages = language, languages
        self._parsers: dict[str, TextParser] = {}

    def _parser(self, language: str) -> TextParser:
        from .splitters import load_parser  # which a corpus file does without

        language = "" if self._name else "en" if language == AUTO else language
        if language not in self._parsers:
            self._parsers[language] = load_parser(self._name, language, self._is_structured)
        return self._parsers[language]

    def document(
        self, given: Document | Text, speakers: Speakers | None = None, language: str | None = None
    ) -> Document:
        """Its metadata has its language, if that was given or recognised."""
        document, language = as_document(given), language or self._language
        if language not in (AUTO, "xx") and self._languages:
            document = _in_language(document, language)
        if is_split := is_raw(document):
            own = (metadata := dict(document.metadata)).pop(UNSPLIT_SPEAKERS, "null")
            speakers = json.loads(own) if speakers is None else speakers
            document = self._split(replace(document, metadata=metadata), speakers, language)
        else:
            document = self.parsed(document)
        if (
            language == "en"
            and document.text
            and (code := language_of(sample_of(document), enough=0.1)) != "en"
        ):
            advice = "the model is for English, and the bundled multilingual one for any"
            warn(f"{document.id!r} looks like the language {code!r}; {advice}")
        if speakers is None:
            return document
        addressees = None if is_split else document.addressees
        return replace(
            document, speakers=speakers_by_word(document, speakers), addressees=addressees
        )

    def parsed(self, document: Document) -> Document:
        """With the parser's trees, if one is named and the document's words have none."""
        if not self._name or document.heads or document.parse or is_raw(document):
            return document
        if document.empty_nodes:
            warn(f"{document.id!r} is not parsed, since a parser cannot attach its empty nodes")
            return document
        return self._parser(self._language).parse(document)

    def _split(self, document: Document, speakers: Speakers | None, language: str) -> Document:
        from .splitters import ANY_SCRIPT, is_unspaced

        text = document.text or ""
        try:
            prose = self.prose(text)
        except PlugcorefError as error:
            raise (error if error.path else document_error(document, error.cause)) from None
        lines = line_starts(text) if self._is_structured else []
        by_line = isinstance(speakers, Sized) and len(speakers) == len(lines)
        if language in (AUTO, "xx") and self._languages:
            document = _in_language(document, language := language_of(prose.text, self._languages))
        # spaCy's own rules would make one word of it, or of Chinese a word of each character.
        if is_unspaced(prose.text) and (language in (AUTO, "xx") or self._languages):
            language = ANY_SCRIPT
        return prose.placed(
            self._parser(language).split(document, prose.text, prose.breaks(lines * by_line))
        )

    def sample(self, text: str) -> str:
        """Enough of a text's prose to tell its language."""
        try:
            return self.prose(text[:_SAMPLE] if "<" not in text[:_SAMPLE] else text).text.strip()
        except PlugcorefError:  # which comes again, with the document's name, when it is split
            return ""

    def prose(self, text: str) -> Prose:
        return Prose(text, installed_layouts() if self._is_structured else ())


def as_document(given: Document | Text) -> Document:
    if isinstance(given, str):
        return raw_document(given)
    return given if isinstance(given, Document) else _from_words(given)


def _in_language(document: Document, code: str) -> Document:
    return replace(document, metadata={**document.metadata, "language": code})


def _from_words(given: object) -> Document:
    items: list[Any] = list(given) if isinstance(given, list | tuple) else [None]
    if all(isinstance(item, str) for item in items):
        spaced = [item for item in items if len(item.split()) > 1]
        if spaced and (2 * len(spaced) >= len(items) or max(len(i.split()) for i in spaced) > 4):
            raise PlugcorefError(
                f"a list of strings is the words of one text, and {quote(spaced[0])} is no word. "
                "Give several texts to predict_all, and words with spaces as a list of sentences"
            )
        return Document.from_sentences(guess_sentences(items))
    if all(isinstance(s, list | tuple) and all(isinstance(w, str) for w in s) for s in items):
        return Document.from_sentences(items)
    expected = "a Document, a string, a list of words, or a list of such lists"
    raise PlugcorefError(f"predict takes {expected}, not {quote(given)}")


def preset_mentions(
    document: Document, spans: Iterable[Mention | Sequence[int]], *, characters: bool
) -> list[Mention]:
    starts, ends = zip(*(document.offsets or [(0, 0)]), strict=True)
    mentions = []
    for span in spans:
        if isinstance(span, Mention):
            mentions.append(span)
            continue
        if not (isinstance(span, Sequence) and len(span) == 2):
            raise PlugcorefError(f"a mention is a Mention or a pair of positions: {quote(span)}")
        first, last = map(index, list[Any](span))
        if characters:
            first, last = bisect_right(ends, first), bisect_left(starts, last) - 1
        if not 0 <= first <= last < len(document):
            raise document_error(document, f"the mention {tuple(span)} covers none of its words")
        mentions.append(Mention.span(first, last))
    return mentions
