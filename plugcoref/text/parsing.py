"""Words, sentences and, with a parser, UD syntax for raw text."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any

from ..corpus import ROOT, Document
from ..corpus.document import source_of
from ..util.errors import PlugcorefError
from ..util.extras import require
from .clearnlp import is_clearnlp, to_universal
from .words import Sentence, Word

_LONGEST_CHUNK = 100_000  # characters that a pipeline takes at once
_LONGEST_SENTENCE = 400  # words, in text that has no punctuation to go by


class NoRules(Exception):
    """spaCy cannot split a language by itself."""


class TextParser:
    def sentences(self, texts: Iterable[str]) -> Iterator[list[Sentence]]:
        raise NotImplementedError

    def tokenised(self, sentences: Sequence[Sequence[str]]) -> Iterator[Sentence]:
        """Parse words as they are given."""
        raise NotImplementedError

    def split(self, document: Document, text: str, breaks: Collection[int] = ()) -> Document:
        """The document with this text, in which `breaks` start paragraphs."""
        chunks = list(_chunks(text, breaks))
        found = self.sentences(text[start:end].replace("\n", " ") for start, end, _ in chunks)
        sentences, paragraphs, count = list[Sentence](), [], 0
        for (start, _, opens), parsed in zip(chunks, found, strict=True):
            paragraphs += [count] * (opens and bool(parsed))
            sentences += [
                [Word(w.start + start, w.end + start, *w[2:]) for w in s] if start else s
                for s in parsed
            ]
            count += sum(map(len, parsed))
        split = from_sentences(text, sentences, document.id)
        kept: dict[str, Any] = {"metadata": document.metadata, "_source": source_of(document)}
        return replace(split, paragraph_starts=tuple(paragraphs), **kept)

    def parse(self, document: Document) -> Document:
        words = [document.words[nodes.start : nodes.stop] for nodes in document.sentences]
        return replace(document, **_layers(list(self.tokenised(words))))


def _chunks(text: str, breaks: Collection[int]) -> Iterator[tuple[int, int, bool]]:
    """The start and end of each, and whether it opens a paragraph."""
    blank_lines = (at for match in re.finditer(r"\n\s*\n", text) for at in match.span())
    for position, end in pairwise(sorted({0, *blank_lines, *breaks, len(text)})):
        start = end if text[position:end].isspace() else position
        while start < end:
            limit = start + _LONGEST_CHUNK
            cuts = (text.rfind(mark, start + 1, limit) + 1 for mark in (". ", "\n", " "))
            cut = end if end <= limit else next(filter(None, cuts), limit)
            yield start, cut, start == position
            start = cut


def from_sentences(text: str, sentences: Sequence[Sentence], id: str) -> Document:
    if not any(word.deprel for sentence in sentences for word in sentence[:1]):
        step = _LONGEST_SENTENCE
        sentences = [
            sentence[at : at + step]
            for sentence in sentences
            for at in range(0, len(sentence), step)
        ]
    return Document.from_sentences(
        ([word.form or text[word.start : word.end] for word in sentence] for sentence in sentences),
        id,
        text=text,
        offsets=tuple((word.start, word.end) for sentence in sentences for word in sentence),
        **_layers(sentences),
    )


def _layers(sentences: Sequence[Sentence]) -> dict[str, Any]:
    words = [word for sentence in sentences for word in sentence]
    if not any(word.deprel for word in words):
        return {}
    starts = accumulate(map(len, sentences), initial=0)
    placed = zip(sentences, starts, strict=False)
    layers: dict[str, Any] = {
        "heads": tuple(
            ROOT if w.head < 0 else at + w.head for sentence, at in placed for w in sentence
        )
    }
    fields = {"lemmas": "lemma", "deprels": "deprel", "names": "name"}
    for layer in ("lemmas", "upos", "xpos", "feats", "deprels", "names"):
        values = tuple(getattr(word, fields.get(layer, layer)) or "_" for word in words)
        layers[layer] = values if set(values) - {"_"} else None
    return layers


def spacy_sentences(doc: Any) -> list[Sentence]:
    """A spaCy Doc's sentences without their white space, with ClearNLP labels made universal."""
    parsed = doc.has_annotation("DEP")
    spans = doc.sents if doc.has_annotation("SENT_START") else [doc[:]]
    sentences = [_spacy_words(span, parsed) for span in spans]
    if parsed and is_clearnlp(token.dep_ for token in doc):
        sentences = list(map(to_universal, sentences))
    return [sentence for sentence in sentences if sentence]


def _spacy_words(span: Any, parsed: bool) -> Sentence:
    tokens = [token for token in span if not token.is_space]
    if not parsed:
        return [Word(token.idx, token.idx + len(token)) for token in tokens]
    places = {token.i: at for at, token in enumerate(tokens)}
    return [
        Word(
            *(token.idx, token.idx + len(token), token.lemma_, token.pos_, token.tag_),
            str(token.morph),
            head := next((places[a.i] for a in token.ancestors if a.i in places), ROOT),
            "root" if head < 0 else token.dep_,
            f"{token.ent_iob_}-{token.ent_type_}" if token.ent_type_ else "O",
        )
        for token in tokens
    ]


class SpacyParser(TextParser):
    """A pipeline by its name, or else a language's tokenizer that is not made of rules."""

    def __init__(self, name: str | None, language: str, dialogue: bool) -> None:
        require("text", "raw text")
        import spacy

        try:
            self._nlp = spacy.load(name) if name else spacy.blank(language)
        except (OSError, ImportError, ValueError):
            if name:
                cause = (
                    f"spaCy has no pipeline {name!r}; get it with python -m spacy download {name}"
                )
                raise PlugcorefError(cause) from None
            raise NoRules(language) from None
        if not {"parser", "senter", "sentencizer"} & set(self._nlp.pipe_names):
            self._nlp.add_pipe("sentencizer")
        self._has_parser, self._dialogue = "parser" in self._nlp.pipe_names, dialogue

    def sentences(self, texts: Iterable[str]) -> Iterator[list[Sentence]]:
        for doc in self._nlp.pipe(texts, batch_size=32):
            sentences = spacy_sentences(doc)
            yield (
                sentences
                if self._has_parser
                else mended_sentences(sentences, doc.text, self._dialogue)
            )

    def tokenised(self, sentences: Sequence[Sequence[str]]) -> Iterator[Sentence]:
        from spacy.tokens import Doc

        docs = (
            Doc(
                self._nlp.vocab,
                [word if word.strip() else "_" for word in words],
                sent_starts=[at == 0 for at in range(len(words))],
            )
            for words in sentences
        )
        return (spacy_sentences(doc)[0] for doc in self._nlp.pipe(docs))


def mended_sentences(sentences: list[Sentence], text: str, dialogue: bool) -> list[Sentence]:
    """Of those that were found by their punctuation alone."""
    sentences = _with_opening_marks(sentences, text)
    return _with_tags(sentences, text) if dialogue else sentences


def _with_opening_marks(sentences: list[Sentence], text: str) -> list[Sentence]:
    """spaCy's rules end a sentence after all punctuation, the next one's opening quote included."""
    for before, after in pairwise(sentences):
        while (
            len(before) > 1
            and before[-1].end == after[0].start
            and text[before[-1].start] in "\"'“‘([«_"
        ):
            after.insert(0, before.pop())
    return sentences


def _with_tags(sentences: list[Sentence], text: str) -> list[Sentence]:
    """Joins `"Why?"` and `she asked.`, and `Oh!` and `how sad.`"""
    joined = sentences[:1]
    for sentence in sentences[1:]:
        if text[sentence[0].start].islower() and text[joined[-1][-1].start] != ".":
            joined[-1] += sentence
        else:
            joined.append(sentence)
    return joined


def _stanza_word(word: Any) -> Word:
    # The words of a multiword token may have no characters of their own.
    place = word.parent if word.start_char is None else word
    lemma, upos, xpos, feats = (
        value or "" for value in (word.lemma, word.upos, word.xpos, word.feats)
    )
    layers = lemma, upos, xpos, feats, word.head - 1, word.deprel
    form = word.text if place is not word else ""
    return Word(place.start_char, place.end_char, *layers, form=form)


class StanzaParser(TextParser):
    def __init__(self, language: str) -> None:
        require("stanza", "this parser", "stanza")
        self._language = language
        self._pipelines: dict[bool, Any] = {}

    def _run(self, given: Any, *, tokenised: bool) -> list[Sentence]:
        import stanza

        if tokenised not in self._pipelines:
            steps = "tokenize,pos,lemma,depparse"
            try:
                self._pipelines[tokenised] = stanza.Pipeline(
                    self._language,
                    processors=steps,
                    tokenize_pretokenized=tokenised,
                    verbose=False,
                    download_method="reuse_resources",  # or it fetches its index every time
                )
            except (OSError, ValueError) as error:
                raise PlugcorefError(f"Stanza cannot load {self._language!r}: {error}") from None
        sentences = self._pipelines[tokenised](given).sentences
        return [list(map(_stanza_word, sentence.words)) for sentence in sentences]

    def sentences(self, texts: Iterable[str]) -> Iterator[list[Sentence]]:
        return (self._run(text, tokenised=False) for text in texts)

    def tokenised(self, sentences: Sequence[Sequence[str]]) -> Iterator[Sentence]:
        return iter(self._run(list(map(list, sentences)), tokenised=True) if sentences else ())
