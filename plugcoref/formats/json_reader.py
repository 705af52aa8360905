"""Reads JSON documents as e2e-coref and Maverick use them: on a line each, or in an array."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import zip_longest
from sys import intern
from typing import Any, NamedTuple

from ..corpus import Annotated, Annotation, Document, Entity, Mention, Source
from ..corpus.annotation import Verbatim, text_order, with_verbatim
from ..corpus.document import location_of, with_source
from ..corpus.spans import check_nesting
from ..corpus.speakers import UNSPLIT_SPEAKERS, speakers_by_word
from ..util.errors import PlugcorefError, quote
from . import crac_json, label_studio, sentence_marks
from .characters import holds, split_text
from .conll_blocks import identity
from .flat import ZEROS
from .json_details import (
    read_aliases,
    read_links,
    read_names,
    read_quotations,
    read_relations,
    read_types,
)
from .json_dialects import (
    CLUSTER_FIELDS,
    Fail,
    Record,
    checked_clusters,
    is_clusters,
    is_list_of,
    is_numbers,
    is_words,
    plain_record,
)
from .naming import default_id, read_inputs
from .standoff import Marked, joined

METADATA = ("genre", "topic", "subtopic")
COREFERENCE = frozenset(
    (
        *CLUSTER_FIELDS,
        *("entity_ids", "predicted_with_gold", "predicted_with_supplied"),
        *(sentence_marks.FIELD, "clusters_strings"),
        *("clusters_token_text", "clusters_char_offsets", "clusters_char_text"),
    )
)
# A line may have fields of its own under these names. Ours then start with BESIDE.
DETAILS = (
    *("offsets", "char_clusters", "antecedents", "candidates"),
    *("entity_names", "entity_types", "entity_aliases", "quotations", "anaphoric_relations"),
)
BESIDE = "predicted_"
_NAMES = ("doc_key", "doc_id", "id")
_HELD_ELSEWHERE = (
    sentence_marks.FIELD,
    "entity_ids",
    "char_clusters",
    "predicted_char_clusters",
    "predicted_with_gold",
    "predicted_with_supplied",
)
_CONLL_HEADER = re.compile(r"(?:#\s*begin document\s*)?(\(.*\)\s*(?:;|;?\s*part\s+\d+))\s*")
_SPACE = re.compile(r"[\s\ufeff]*")


class JsonRemainder(NamedTuple):
    """The object's fields, in order, with None for those that are written anew."""

    fields: Mapping[str, Any]
    unread: tuple[str, ...]
    dropped: Mapping[str, int]  # in making a plain record of another tool's
    is_raw: bool

    def contents(self) -> dict[str, int]:
        return {**{f'"{name}" fields': 1 for name in self.unread}, **self.dropped}


def read_lines(lines: Iterable[str], path: str, predicted: bool = False) -> Iterator[Annotated]:
    count = 0
    for number, line in enumerate(lines, 1):
        if line.strip(" \t\ufeff"):
            count += 1
            yield read_line(line, path, number, count, predicted)


def read_line(line: str, path: str, number: int, count: int, predicted: bool = False) -> Annotated:
    """`count` is its place among the file's documents."""
    try:
        record = json.loads(line.strip(" \t\ufeff"))
    except (ValueError, RecursionError) as error:
        cause = f"not one JSON object on one line ({_detail(error)}); is the line truncated?"
        raise PlugcorefError(cause, path, number) from None
    return _parse(record, Source("jsonl", path, number), count, predicted)


def read_whole(lines: Iterable[str], path: str, predicted: bool = False) -> Iterator[Annotated]:
    """An array of objects, or objects one after another, however they are spread over lines."""
    text, line, counted_to = "\n".join(lines), 1, 0
    try:
        for count, (start, record) in enumerate(_values(text), 1):
            line, counted_to = line + text.count("\n", counted_to, start), start
            yield _parse(record, Source("json", path, line), count, predicted)
    except (ValueError, RecursionError) as error:
        cause = f"not JSON ({_detail(error)}); is the file truncated?"
        raise PlugcorefError(cause, path, getattr(error, "lineno", line)) from None


def _values(text: str) -> Iterator[tuple[int, Any]]:
    """Each with where it starts, which `json.loads` would not tell."""

    def after_space(at: int) -> int:
        return next(_SPACE.finditer(text, at)).end()

    decoder, at = json.JSONDecoder(), after_space(0)
    while at < len(text):
        in_array = text[at] == "["
        at = after_space(at + in_array)
        while not (in_array and text.startswith("]", at)):
            value, end = decoder.raw_decode(text, at)
            yield at, value
            at = after_space(end)
            if not in_array or text.startswith("]", at):
                break
            if not text.startswith(",", at):
                raise json.JSONDecodeError("Expecting ',' or ']'", text, at)
            at = after_space(at + 1)
        at = after_space(at + in_array)


def _detail(error: Exception) -> str:
    return getattr(error, "msg", "it nests too deeply or has too long a number")


def _parse(record: Any, source: Source, count: int, predicted: bool) -> Annotated:
    def fail(cause: str) -> PlugcorefError:
        return PlugcorefError(cause, source.path, source.line)

    dropped, default = Counter[str](), default_id(source.path, count)
    if isinstance(record, dict) and label_studio.is_task(record):
        return label_studio.parse(record, source, default, fail)
    record = fields = plain_record(record, fail, dropped) if isinstance(record, dict) else {}
    is_raw = not fields.keys() & {"sentences", "tokens"}
    if is_raw and not isinstance(fields.get("text", ""), str):
        raise fail(f'"text" must be a string, not {quote(json.dumps(fields["text"]))}')
    if is_raw and "text" not in fields:
        found = f"; this one has {', '.join(map(quote, list(fields)[:12]))}" * bool(fields)
        raise fail(f'expected a JSON object with "sentences", or with raw "text"{found}')
    if crac_json.is_crac(record):
        return crac_json.parse(record, source, fail)
    names = {name: BESIDE + name if BESIDE + name in record else name for name in DETAILS}
    view = record | {name: record[own] for name, own in names.items() if own in record}
    document, used = _document(view, default, fail)
    document, used = with_source(document, source), {names.get(name, name) for name in used}
    preference = (*CLUSTER_FIELDS[1:], "clusters") if predicted else CLUSTER_FIELDS
    key = next((key for key in preference if key in record), "clusters")
    passed_over: list[tuple[str, int]] = []
    if by_characters := is_raw and bool(record.get(key)):
        document, annotation = _from_characters(record, key, document, fail, passed_over)
    else:
        annotation = _annotation(view, key, document, fail)
    ours = COREFERENCE | {names[name] for name in _our_details(view, annotation) if not is_raw}
    unread = tuple(name for name in record if name not in ours and name not in used)
    passed_over += [
        (f"{quote(name)} fields, which look like clusters", source.line or 1)
        for name in unread
        if annotation.entities and is_clusters(record[name]) and any(record[name])
    ]
    kept = {name: None if name in ours else value for name, value in record.items()}
    remainder = JsonRemainder(kept, unread, dropped, is_raw)
    source = replace(source, remainder=remainder, passed_over=passed_over, unread=unread)
    if by_characters:
        return Annotated(with_source(document, source), annotation)
    others = {name: record[name] for name in record if name in ours and name != key}
    extras = {f'"{name}" fields': 1 for name in others if name not in _HELD_ELSEWHERE}
    if is_clusters(spans := record.get(names["char_clusters"])):
        extras[ZEROS] = sum(start == end for cluster in spans or () for start, end in cluster)
    # The others describe `clusters`, so they can be written back only beside that.
    verbatim = Verbatim("json" if key == "clusters" else key, layout=others, extras=extras)
    return Annotated(with_source(document, source), with_verbatim(annotation, verbatim))


def _from_characters(
    record: Record, key: str, raw: Document, fail: Fail, passed_over: list[tuple[str, int]]
) -> Annotated:
    """As fastcoref writes it: half-open characters of `text`, and null for a span that it lost."""
    text, line, clusters = raw.text or "", location_of(raw)[1] or 1, record[key]

    def is_span(value: object) -> bool:
        return is_numbers(value, 2) or value in (None, [None, None])

    if not is_list_of(clusters, lambda cluster: is_list_of(cluster, is_span)):
        raise fail(f'beside raw "text", "{key}" must be lists of [start, end] characters')
    strings = record.get("clusters_strings")
    quoted = dict(enumerate(strings or ())) if is_list_of(strings, is_words) else {}
    spans: dict[Hashable, Marked] = {}
    for number, cluster in enumerate(clusters):
        for at, (span, words) in enumerate(
            zip_longest(cluster, quoted.get(number, [])[: len(cluster)])
        ):
            if not is_numbers(span):
                passed_over.append(("mentions that are null", line))
            elif holds(text, [tuple(span)], words or ""):
                spans[number, at] = Marked([tuple(span)], None, line)
            else:
                raise fail(f"the text does not have {quote(words or 'any word')} at {quote(span)}")
    split = split_text(text, raw.id)
    document = replace(
        raw, words=split.words, sentence_starts=split.sentence_starts, offsets=split.offsets
    )
    links = ([(number, at) for at in range(len(own))] for number, own in enumerate(clusters))
    return Annotated(document, joined(document, spans, links, passed_over))


def _our_details(record: Record, annotation: Annotation) -> Iterator[str]:
    """Those that have the shape in which we write them."""

    def is_link(link: object) -> bool:
        return isinstance(link, dict) and link.keys() >= {"anaphor", "antecedent", "score"}

    entities = annotation.entities
    found = {
        "char_clusters": is_clusters(record.get("char_clusters")),
        "antecedents": is_list_of(record.get("antecedents"), is_link),
        "candidates": is_list_of(record.get("candidates"), is_link),
        "entity_names": any(e.name for e in entities) or record.get("entity_names") == [],
        "entity_types": any(entity.type for entity in entities),
        "entity_aliases": any(entity.aliases for entity in entities),
        "quotations": bool(annotation.quotations),
        "anaphoric_relations": bool(annotation.relations),
    }
    return (name for name, is_ours in found.items() if is_ours)


def _document(record: Record, default: str, fail: Fail) -> tuple[Document, set[str]]:
    """Also the fields that it was made from."""
    name = next((key for key in _NAMES if record.get(key) not in (None, "")), "")
    id = str(record.get(name, default))
    metadata = {key: str(record[key]) for key in METADATA if record.get(key) is not None}
    if (header := _CONLL_HEADER.fullmatch(id)) and (named := identity(header[1])):
        id, metadata = named[0], metadata | named[1]
    if name in ("", "id"):  # which may be a mere row number
        metadata["unnamed"] = "yes"
    used, text, offsets = {name, *METADATA}, record.get("text"), record.get("offsets")
    words = next((key for key in ("sentences", "tokens") if key in record), None)
    if words is None:
        if record.get("speakers"):
            metadata[UNSPLIT_SPEAKERS] = json.dumps(record["speakers"])
        raw = Document(id=id, words=(), sentence_starts=(), text=text, metadata=metadata)
        return raw, used | {"text", *["speakers"] * (UNSPLIT_SPEAKERS in metadata)}
    sentences = record[words] if words == "sentences" else [record[words]]
    if not is_list_of(sentences, is_words):
        raise fail('"sentences" must be a list of lists of strings')
    has_offsets = isinstance(text, str) and is_list_of(offsets, lambda o: is_numbers(o, 2))
    has_offsets = has_offsets and len(offsets or ()) == sum(map(len, sentences))
    document = Document.from_sentences(
        ([intern(word) for word in sentence] for sentence in sentences),
        id,
        text=text if has_offsets else None,
        offsets=tuple(map(tuple, offsets or ())) if has_offsets else None,
        metadata=metadata,
    )
    if given := record.get("speakers"):
        document = replace(document, speakers=_speakers(given, sentences, document, fail))
    given = record.get("addressees")  # another tool's may have any shape
    if is_list_of(given, is_words) and list(map(len, given or ())) == list(map(len, sentences)):
        document = replace(document, addressees=_speakers(given, sentences, document, fail))
        used.add("addressees")
    return document, used | {words, "speakers", *("text", "offsets") * has_offsets}


def _annotation(record: Record, key: str, document: Document, fail: Fail) -> Annotation:
    clusters = checked_clusters(record, key, len(document), fail)
    check_nesting(document, [(first, last) for cluster in clusters for first, last in cluster])
    ids = record.get("entity_ids") if key == "clusters" else None
    if ids is not None and not (isinstance(ids, list) and len(ids) == len(clusters)):
        raise fail('"entity_ids" must be a list with one id for each cluster')
    nodes, groups = tuple(range(len(document))), dict[str, list[Mention]]()
    for at, cluster in enumerate(clusters):
        for first, last in cluster:
            id = str(at) if ids is None else str(ids[at])
            groups.setdefault(id, []).append(Mention(nodes[first : last + 1]))
    entities = [Entity(id, tuple(sorted(ms, key=text_order))) for id, ms in groups.items()]
    details = record if key == "clusters" and len(entities) == len(clusters) else {}
    entities = read_names(details.get("entity_names"), entities)
    entities = read_types(details.get("entity_types"), entities)
    entities = read_aliases(details.get("entity_aliases"), entities)
    return Annotation(
        tuple(entities),
        links=read_links(record.get("antecedents"), entities) if key == "clusters" else (),
        quotations=read_quotations(details.get("quotations"), entities, len(document)),
        relations=read_relations(details.get("anaphoric_relations"), entities),
        annotated_sentences=_marks(record, fail),
        cross_document=ids is not None,
        **read_inputs(record),
    )


def _marks(record: Record, fail: Fail) -> tuple[bool | None, ...]:
    if (marks := record.get(sentence_marks.FIELD)) is None:
        return ()
    sentences = record.get("sentences", [record.get("tokens")])
    if not is_list_of(marks, lambda m: m is None or type(m) is bool) or len(marks) != len(
        sentences
    ):
        raise fail(f'"{sentence_marks.FIELD}" must have true, false or null for each sentence')
    return sentence_marks.if_any([m for m, own in zip(marks, sentences, strict=True) if own])


def _speakers(
    given: Any, sentences: list[list[str]], document: Document, fail: Fail
) -> tuple[str, ...] | None:
    if isinstance(given, list) and len(given) == len(sentences):  # the document has no empty ones
        given = [own for own, sentence in zip(given, sentences, strict=True) if sentence]
    try:
        names = tuple(map(intern, speakers_by_word(document, given)))
    except PlugcorefError as error:
        raise fail(error.cause) from None
    return names if any(names) else None
