"""Other tools' JSON documents, as records with `sentences` of words and `clusters` of spans."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from itertools import accumulate, chain, groupby, pairwise
from operator import itemgetter
from typing import Any

import msgspec

from ..util.errors import PlugcorefError, quote
from .characters import spaced_text

Record = dict[str, Any]
Fail = Callable[[str], PlugcorefError]

CLUSTER_FIELDS = ("clusters", "predicted_clusters", "clusters_token_offsets")

_SPECIAL_PIECES = frozenset(("[CLS]", "[SEP]", "<s>", "</s>"))
_PIECE_MARK = re.compile(r"^(##(?=.)|[▁Ġ])")


def is_list_of(value: object, is_item: Callable[[Any], bool]) -> bool:
    return isinstance(value, list) and all(map(is_item, value))


def is_words(value: object) -> bool:
    return is_list_of(value, lambda word: isinstance(word, str))


def is_numbers(value: Any, count: int | None = None) -> bool:
    return is_list_of(value, lambda n: type(n) is int) and count in (None, len(value))


def is_clusters(value: object, numbers: int = 2) -> bool:
    return is_list_of(value, lambda cluster: is_list_of(cluster, lambda m: is_numbers(m, numbers)))


def checked_clusters(record: Record, key: str, size: int, fail: Fail) -> list[list[list[int]]]:
    """`size` is the number of positions that there are."""
    clusters: list[list[list[int]]] = record.get(key) or []
    if not is_clusters(clusters):
        raise fail(f'"{key}" must be a list of lists of [first, last] word positions')
    for first, last in chain.from_iterable(clusters):
        if not 0 <= first <= last < size:
            raise fail(f"the span {quote([first, last])} is not within the {size} words")
    return clusters


def plain_record(record: Record, fail: Fail, dropped: Counter[str]) -> Record:
    """Any other record is as it was. `dropped` counts what the plain record lacks."""
    if "cased_words" in record and "sentences" not in record:
        return _from_wl_coref(record, fail, dropped)
    if is_list_of(record.get("sentences") or None, _has_tokens):
        return _from_corenlp(record, fail, dropped)
    if not is_list_of(record.get("sentences"), is_words):
        return record
    if "mention_clusters" in record and "clusters" not in record:
        return _from_preco(record, fail)
    if "subtoken_map" in record:
        return _from_pieces(record, fail, dropped)
    return record


def _from_wl_coref(record: Record, fail: Fail, dropped: Counter[str]) -> Record:
    """Its spans are half-open. Its predictions are `span_clusters`."""
    words = record["cased_words"]
    if not (is_words(words) and is_numbers(numbers := record.get("sent_id"), len(words))):
        raise fail('"cased_words" must be strings, and "sent_id" must have a number for each')
    key = "span_clusters" if "span_clusters" in record else "clusters"
    if not is_clusters(clusters := record.get(key) or []):
        raise fail(f'"{key}" must be a list of lists of [start, end] word positions')
    runs = groupby(zip(numbers or (), words, strict=True), itemgetter(0))
    plain = {k: value for k, value in record.items() if not isinstance(value, list | dict)}
    part = plain.pop("part_id", 0)
    if name := plain.pop("document_id", None):
        plain["doc_key"] = f"{name}_{part}" if part else name
    plain["sentences"] = [[word for _, word in run] for _, run in runs]
    plain["clusters"] = [[[start, end - 1] for start, end in own] for own in clusters]
    if is_words(record.get("speaker")) and len(record["speaker"]) == len(words):
        plain["speakers"] = record["speaker"]
    used = {key, "cased_words", "sent_id", "speaker", "document_id", "part_id", *plain}
    dropped.update(f'"{other}" fields' for other in record.keys() - used)
    return plain


def _has_tokens(sentence: object) -> bool:
    return isinstance(sentence, dict) and "tokens" in sentence


class _CoreNlpToken(msgspec.Struct, rename="camel"):
    word: str
    original_text: str = ""
    character_offset_begin: int = 1
    character_offset_end: int = 0


class _CoreNlpSentence(msgspec.Struct):
    tokens: list[_CoreNlpToken]


class _CoreNlpMention(msgspec.Struct, rename="camel"):
    """Sentences and words count from 1, and it ends before its `end_index`."""

    sent_num: int
    start_index: int
    end_index: int


class _CoreNlpDocument(msgspec.Struct):
    sentences: list[_CoreNlpSentence]
    corefs: dict[str, list[_CoreNlpMention]] = {}


def _from_corenlp(record: Record, fail: Fail, dropped: Counter[str]) -> Record:
    try:
        given = msgspec.convert(record, _CoreNlpDocument)
    except msgspec.ValidationError as error:
        raise fail(f"this is not CoreNLP's JSON as it writes it: {error}") from None
    tokens = [sentence.tokens for sentence in given.sentences]
    sentences = [[token.original_text or token.word for token in own] for own in tokens]
    ends = [(t.character_offset_begin, t.character_offset_end) for t in chain.from_iterable(tokens)]
    gaps = [min(own[0] - before[1], 1) for before, own in pairwise([(0, 1), *ends])]
    document = spaced_text(sentences, gaps, "")
    clusters = [
        [[m.sent_num - 1, m.start_index - 1, m.end_index - 1] for m in own]
        for own in given.corefs.values()
    ]
    dropped["documents' other annotations by CoreNLP"] += 1
    plain = {"sentences": sentences, "mention_clusters": clusters, "text": document.text}
    named = {"id": str(record["docId"]).removesuffix(".txt")} if record.get("docId") else {}
    offsets = list(map(list, document.offsets or ()))
    return _from_preco(plain, fail, counts_from=1) | named | {"offsets": offsets}


def _from_preco(record: Record, fail: Fail, counts_from: int = 0) -> Record:
    """A mention is [sentence, start, end), within that sentence. Errors count as the file does."""
    sizes, clusters = list(map(len, record["sentences"])), record["mention_clusters"] or []
    if not is_clusters(clusters, 3):
        raise fail('"mention_clusters" must be a list of lists of [sentence, start, end]')
    for sentence, start, end in chain.from_iterable(clusters):
        if not (0 <= sentence < len(sizes) and 0 <= start < end <= sizes[sentence]):
            written = [number + counts_from for number in (sentence, start, end)]
            raise fail(f"the mention {written} is not within its sentence")
    at = list(accumulate(sizes, initial=0))
    spans = [[[at[s] + start, at[s] + end - 1] for s, start, end in c] for c in clusters]
    renamed = {"doc_key" if key == "id" else key: value for key, value in record.items()}
    del renamed["mention_clusters"]
    return renamed | {"clusters": spans}


def _from_pieces(record: Record, fail: Fail, dropped: Counter[str]) -> Record:
    """As SpanBERT's tools write it: `sentences` are segments of word pieces, which spans count."""
    pieces = list(chain.from_iterable(record["sentences"]))
    owners = record["subtoken_map"]
    segments = [at for at, segment in enumerate(record["sentences"]) for _ in segment]
    numbers = record.get("sentence_map") or segments
    for name, values in (("subtoken_map", owners), ("sentence_map", numbers)):
        if not is_numbers(values, len(pieces)):
            raise fail(f'"{name}" must have a number for each of the {len(pieces)} word pieces')
    if owners != sorted(owners) or not all(0 <= word < 2 * len(pieces) for word in owners):
        raise fail('"subtoken_map" must be ascending word positions')
    of_word: list[list[int]] = [[] for _ in range(owners[-1] + 1 if owners else 0)]
    for at, piece in enumerate(pieces):
        if piece not in _SPECIAL_PIECES:
            of_word[owners[at]].append(at)
    words = record.get("tokens")
    if not (is_words(words) and len(words or ()) == len(of_word)):
        words = [_word([pieces[at] for at in own]) for own in of_word]
    assert words is not None
    # A tokenizer may have left nothing of a word, which then goes with the one before.
    firsts = list(accumulate((own[0] if own else 0 for own in of_word), max))
    sentences = [list(g) for _, g in groupby(range(len(words)), lambda n: numbers[firsts[n]])]
    plain = {key: value for key, value in record.items() if not isinstance(value, list)}
    plain["sentences"] = [[words[n] for n in sentence] for sentence in sentences]
    if is_list_of(speakers := record.get("speakers") or None, lambda s: isinstance(s, list)):
        if len(speakers := list(chain.from_iterable(speakers or ()))) != len(pieces):
            raise fail('"speakers" must have one value for each word piece')
        plain["speakers"] = [[speakers[firsts[n]] for n in sentence] for sentence in sentences]
    for key in filter(record.__contains__, CLUSTER_FIELDS):
        clusters = checked_clusters(record, key, len(pieces), fail)
        plain[key] = [[[owners[first], owners[last]] for first, last in c] for c in clusters]
    dropped["documents' word pieces (their words are kept)"] += 1
    for key in record.keys() - plain.keys() - {"subtoken_map", "sentence_map", "tokens"}:
        dropped[f'"{key}" fields'] += bool(record[key])
    return plain


def _word(pieces: list[str]) -> str:
    """One that is not known is _, which pairs with any word."""
    if "[UNK]" in pieces or "<unk>" in pieces:
        return "_"
    return "".join(_PIECE_MARK.sub("", piece) for piece in pieces) or "_"
