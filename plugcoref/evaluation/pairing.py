"""Pairs the documents of a key and a response, and checks that they are the same text."""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Sequence

from ..corpus import Annotated, Annotation, Document
from ..corpus.coverage import unannotated, with_mentions_where
from ..corpus.document import document_error, location_of, source_of
from ..corpus.editing import word_nodes, word_positions
from ..formats import crac_json
from ..formats.naming import file_name, plain_name
from ..formats.tagged_documents import on_skeleton
from ..syntax.tokens import unescape
from ..util.errors import PlugcorefError, counted, quote, warn

_SCRATCH_COLUMNS = 4
_DIFFERENT_LETTERS = 0.002  # their share, in what is still the same text


def pair_documents(
    key: Sequence[Annotated], response: Sequence[Annotated]
) -> list[tuple[Annotated, Annotated]]:
    """Pairs in the key's order. A file with no documents stands for one with no entities."""
    if not key or not response:
        if key or response:
            warn(f"the {'response' if key else 'key'} has no documents, so it has no entities")
        blank = [Annotated(document, Annotation()) for document, _ in key or response]
        return list(zip(key or blank, response or blank, strict=True))
    pairs = same_texts(key, response)
    _warn_of_no_mentions(pairs)
    if count := sum(len(unannotated(own.annotation)) for own in key):
        warn(f"{count:,} sentences are not scored, since the key marks them as not annotated")
    return [_where_annotated(*pair) for pair in pairs] if count else pairs


def _where_annotated(key: Annotated, response: Annotated) -> tuple[Annotated, Annotated]:
    """Where the key has no singletons, those that this leaves in the response go too."""
    sentences, positions = key.document.sentences, word_positions(key.document)
    words = {
        positions[node]
        for at in unannotated(key.annotation)
        for node in sentences[at]
        if node not in key.document.empty_nodes
    }

    def inside(annotated: Annotated) -> Annotation:
        own, empty = word_positions(annotated.document), annotated.document.empty_nodes
        return with_mentions_where(  # an empty node goes with the word before it
            annotated.annotation, lambda m: words.isdisjoint(own[n] - (n in empty) for n in m.nodes)
        )

    gold, found = inside(key), inside(response)
    if all(entity.mentions[1:] for entity in gold.entities):
        linked = {m for e in response.annotation.entities if e.mentions[1:] for m in e.mentions}
        alone = {e.mentions[0] for e in found.entities if not e.mentions[1:]} & linked
        found = with_mentions_where(found, lambda mention: mention not in alone)
    return Annotated(key.document, gold), Annotated(response.document, found)


def same_texts(
    key: Sequence[Annotated], response: Sequence[Annotated]
) -> list[tuple[Annotated, Annotated]]:
    unnamed = any("unnamed" in document.metadata for document, _ in (*key, *response))
    key_ids, response_ids = (sorted(document.id for document, _ in s) for s in (key, response))
    if unnamed and len(key) == len(response) and key_ids != response_ids:
        pairs = list(zip(key, response, strict=True))
    else:
        pairs = _pair_by_id(key, response)
    repairs = Counter[str]()
    pairs = [(k, _on_same_words(k.document, r, repairs)) for k, r in pairs]
    if repairs := +repairs:
        warn(f"the response is put on the key's words by its characters, with {counted(repairs)}")
    relabelled = sum(not _same_words(k.document, r.document) for k, r in pairs)
    if relabelled:
        warn(f"key and response label their words differently in {relabelled} documents")
    return [(_segmented(k, r.document), _segmented(r, k.document)) for k, r in pairs]


def _on_same_words(key: Document, response: Annotated, repairs: Counter[str]) -> Annotated:
    """Where one side is raw text that a tool has split in its own way, and only there."""
    document = response.document
    words = [[own.words[node] for node in word_nodes(own)] for own in (key, document)]
    if (key.text is None and document.text is None) or words[0] == words[1] or not all(words):
        return response
    from ..formats.skeleton import Alignment

    alignment = Alignment(document, key)
    if max(alignment.lacking, alignment.surplus) > _DIFFERENT_LETTERS:
        return response
    repairs["documents that are split otherwise"] += 1
    repairs["documents whose text differs a little"] += alignment.lacking + alignment.surplus > 0
    return alignment.carried(response, repairs)


def _segmented(annotated: Annotated, other: Document) -> Annotated:
    """Zeros are matched by sentence and heads come from trees, which the CRAC JSON lacks."""
    own, others = (getattr(source_of(d), "format", None) for d in (annotated.document, other))
    if own == crac_json.NAME and others == "conllu":
        return on_skeleton(annotated, other)
    return annotated


def _warn_of_no_mentions(pairs: Sequence[tuple[Annotated, Annotated]]) -> None:
    for side, documents in zip(("key", "response"), zip(*pairs, strict=True), strict=False):
        if not any(annotation.entities for _, annotation in documents):
            path = location_of(documents[0].document)[0]
            warn(f"the {side}{f' {path}' if path else ''} has no mentions at all")


def _pair_by_id(
    key: Sequence[Annotated], response: Sequence[Annotated]
) -> list[tuple[Annotated, Annotated]]:
    waiting = defaultdict[str, deque[Annotated]](deque)
    for annotated in response:
        waiting[plain_name(annotated.document.id) or "_"].append(annotated)
    pairs = []
    for annotated in key:
        id = plain_name(annotated.document.id) or "_"
        # e2e-coref's JSON Lines append the part number even when it is 0.
        names = id, f"{id}_0", id.removesuffix("_0"), file_name(id)
        found = next(filter(None, map(waiting.get, names)), None)
        if not found:
            where = location_of(response[0].document)[0] or ""
            raise document_error(
                annotated.document, f"it is in the key but not in the response {where}"
            )
        pairs.append((annotated, found.popleft()))
    for left in waiting.values():
        if left:
            raise document_error(left[0].document, "it is in the response but not in the key")
    return pairs


def _same_words(key: Document, response: Document) -> bool:
    """Raises if the words differ, except in a layout whose word column may hold mere labels."""
    if key.words == response.words and key.empty_nodes.keys() == response.empty_nodes.keys():
        return True
    key_nodes, response_nodes = (
        [node for node in range(len(document)) if node not in document.empty_nodes]
        for document in (key, response)
    )
    same_length = len(key_nodes) == len(response_nodes)
    for at, other in zip(key_nodes, response_nodes, strict=False):
        expected, found = key.words[at], response.words[other]
        if expected != found and _plain(expected) != _plain(found) and "_" not in (expected, found):
            if same_length and _is_scratch(key) and _is_scratch(response):
                return False
            path, line = location_of(key, at)
            cause = f"the word is {quote(found)} where the key has {quote(expected)}"
            raise document_error(
                response, cause + (f" ({path}, line {line})" if path else ""), other
            )
    if not same_length:
        cause = f"the response has {len(response_nodes)} words, and the key {len(key_nodes)}"
        end = min(len(key_nodes), len(response_nodes) - 1)
        raise document_error(response, cause, response_nodes[end] if response_nodes else None)
    return True


def _plain(word: str) -> str:
    return plain_name(unescape(word)).replace(" ", "_") or "_"


def _is_scratch(document: Document) -> bool:
    """The reference scorer's own test files have five columns, and rename words freely."""
    source = source_of(document)
    return bool(source and source.format == "conll" and source.remainder.width == _SCRATCH_COLUMNS)


def check_topics(documents: Sequence[Document]) -> None:
    for document in documents:
        if "topic" not in document.metadata:
            raise PlugcorefError(
                f'the scope is topic, but document {document.id!r} has no "topic"',
                *location_of(document),
            )
