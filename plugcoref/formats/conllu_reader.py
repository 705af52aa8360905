"""Reads CoNLL-U, with CorefUD's coreference."""

from __future__ import annotations

import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from sys import intern
from typing import NamedTuple

from ..corpus import ROOT, UNATTACHED, Annotated, Annotation, Document, Entity, Source
from ..corpus.annotation import Verbatim, with_verbatim
from ..corpus.document import with_source
from ..util.errors import PlugcorefError, quote
from .brackets import MAX_ROW_CHARACTERS, Fail, check_row_length
from .conllu_dialects import EARLY_KEY, STANZA_KEY, Attributes, early_entities, stanza_entities
from .conllu_entities import STANDARD_LAYOUT, Layout, parse_entities
from .conllu_placeholders import NOTE, without_placeholders
from .conllu_relations import KEY as RELATION_KEY, parse_relations
from .naming import INPUTS_NOTE, default_id, noted_inputs
from .sentence_marks import COMMENT, if_any, mark_in
from .udapi_heads import with_tree_heads

NEWDOC = re.compile(r"#\s*newdoc(?:\s+id\s*=(.*)|\s*)")
GLOBAL_ENTITY = re.compile(r"#\s*global\.Entity\s*=(.*)")
_KEY_VALUE = re.compile(r"#\s*(speaker|addressee|newpar|meta::genre)\b[^=]*=?(.*)")
_RANGE_ID = re.compile(r"(\d{1,9})-(\d{1,9})")
_EMPTY_ID = re.compile(r"(\d{1,9})\.\d{1,9}")
_MAY_HOLD_COREFERENCE = re.compile(r"Entity=|Bridg|Split|Cluster|Mention|coref_chains=")
_EARLY_GUM_MENTION = re.compile(r"\([a-z]+-\d")
_KNOWN_MISC = re.compile(r"Spaces?(After|Before)|TokenRange|(start|end)_char|name|NER?|ner|_")
_NAME_TAG = re.compile(r"(?:^|\|)(?:name|NE|NER|ner)=([BIES]-[^|]+)")


class ConlluRemainder(NamedTuple):
    """The lines that are not nodes."""

    comments: tuple[tuple[str, ...], ...]  # per sentence
    multiword_tokens: Mapping[int, str]  # by the position of the node that follows
    trailing_comments: tuple[str, ...] = ()
    had_empty_nodes: bool = False

    def contents(self) -> dict[str, int]:
        return {
            "comment lines": sum(map(len, self.comments)) + len(self.trailing_comments),
            "multiword tokens (their words are kept)": len(self.multiword_tokens),
        }


@dataclass
class _Sentence:
    comments: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    line: int = 0


def read(lines: Iterable[str], path: str, predicted: bool = False) -> Iterator[Annotated]:
    """Where MISC has both Stanza's chains and other coreference, `predicted` picks the former."""
    sentences: list[_Sentence] = []
    layout: Layout | None = None
    count = 0
    for sentence in _sentences(lines, path):
        if sentences and any(map(NEWDOC.fullmatch, sentence.comments)):
            count += 1
            yield _parse(sentences, layout, path, count, predicted)
            sentences = []
        for comment in sentence.comments:
            if declared := GLOBAL_ENTITY.fullmatch(comment):
                layout = Layout(declared[1].strip())
                if layout.id is None:
                    cause = f"global.Entity names no eid or GRP field: {quote(declared[1].strip())}"
                    raise PlugcorefError(cause, path, sentence.line)
        sentences.append(sentence)
    if sentences:
        yield _parse(sentences, layout, path, count + 1, predicted)


def _sentences(lines: Iterable[str], path: str) -> Iterator[_Sentence]:
    """Sentences end where word ids restart, so that blank lines may be missing or doubled."""
    sentence, comments, comment_line = _Sentence(), list[str](), 0
    words = 0
    for number, line in enumerate(lines, 1):
        text = line.strip(" \t\ufeff")
        if not text:
            continue
        if len(text) > MAX_ROW_CHARACTERS:
            check_row_length(text, path, number)
        if text[0] == "#":
            if not comments:
                comment_line = number
            elif NEWDOC.fullmatch(text) and any(map(NEWDOC.fullmatch, comments)):
                if sentence.rows:
                    yield sentence
                yield _Sentence(comments, line=comment_line)  # a document with no words
                sentence, comments, comment_line, words = _Sentence(), [], number, 0
            comments.append(text)
            continue
        row = text.split("\t")
        if len(row) != 10 or " " in text:
            row = _untidy_row(text, path, number)
        if row[0] == "1" or row[0].startswith(("0.", "1-")):
            if words:
                yield sentence
                sentence, words = _Sentence(), 0
            sentence.line = sentence.line or (comment_line if comments else number)
        if comments:
            sentence.comments += comments
            comments = []
        if row[0] == str(words + 1):
            words += 1
        else:
            _check_id(row[0], words, path, number)
        sentence.rows.append(row)
        sentence.lines.append(number)
    if sentence.rows:
        yield sentence
    if comments:
        if any(re.match(r"#\s*(sent_id|text)\b", comment) for comment in comments):
            cause = "the file ends before this sentence's words: it is truncated"
            raise PlugcorefError(cause, path, comment_line)
        yield _Sentence(comments, line=comment_line)


def _untidy_row(text: str, path: str, line: int) -> list[str]:
    by_tabs = [value.strip(" ") for value in text.split("\t")]
    if len(by_tabs) == 10:
        return by_tabs
    if len(by_tabs) == 9 and by_tabs[6].strip("0123456789") in ("", "_"):
        return [*by_tabs, "_"]  # nothing in the last column
    for separator in (r"[ \t]+", r"[ \t]{2,}|\t"):
        if len(row := re.split(separator, text)) == 10:
            return row
    found = len(by_tabs) if len(by_tabs) > 1 else len(text.split())
    cause = f"the line has {found} columns where CoNLL-U has 10: it is truncated or not CoNLL-U"
    raise PlugcorefError(cause, path, line)


def _check_id(id: str, words: int, path: str, line: int) -> None:
    if (token := _RANGE_ID.fullmatch(id)) and int(token[1]) == words + 1:
        return
    if (empty := _EMPTY_ID.fullmatch(id)) and int(empty[1]) == words:
        return
    raise PlugcorefError(f"expected word id {words + 1}, found {quote(id)}", path, line)


def _parse(
    sentences: list[_Sentence], layout: Layout | None, path: str, count: int, predicted: bool
) -> Annotated:
    rows: list[list[str]] = []
    node_lines = array("i")
    starts, heads = list[int](), list[int]()
    tokens: dict[int, str] = {}
    empty: dict[int, str] = {}

    def fail(cause: str, node: int) -> PlugcorefError:
        return PlugcorefError(cause, path, node_lines[node])

    worded = [sentence for sentence in sentences if sentence.rows]
    for sentence in worded:
        starts.append(len(rows))
        for row, line in zip(sentence.rows, sentence.lines, strict=True):
            if "-" in row[0]:
                if not any(other[0] == row[0].partition("-")[2] for other in sentence.rows):
                    cause = f"the multiword token {row[0]} runs past the end of its sentence"
                    raise PlugcorefError(cause, path, line)
                if re.search(r"(^|\|)(Entity|coref_chains)=|ClusterId", row[9]):
                    cause = "a mention belongs on the words of a multiword token, not on the token"
                    raise PlugcorefError(cause, path, line)
                tokens[len(rows)] = "\t".join(row)
                continue
            if "." in row[0]:
                empty[len(rows)] = row[0]
            rows.append(row)
            node_lines.append(line)
        heads += _tree(rows, starts[-1], fail)

    cells, attributes = _take_coreference(rows)
    comments = [comment for sentence in sentences for comment in sentence.comments]
    name = next((new[1].strip() for new in map(NEWDOC.fullmatch, comments) if new and new[1]), "")
    remainder = ConlluRemainder(
        tuple(tuple(c for c in s.comments if not _is_ours(c)) for s in worded),
        tokens,
        tuple(comment for s in sentences if not s.rows for comment in s.comments),
        bool(empty),
    )
    columns = [tuple(map(intern, column)) for column in zip(*rows, strict=True)] or [()] * 10
    lemmas, upos, xpos, feats, _, deprels, deps, misc = (
        column if any(value != "_" for value in column) else None for column in columns[2:]
    )
    said = [{m[1]: m[2].strip() for m in map(_KEY_VALUE.match, s.comments) if m} for s in worded]
    metadata = {} if name else {"unnamed": "yes"}
    if said and "meta::genre" in said[0]:
        metadata["genre"] = said[0]["meta::genre"]
    document = Document(
        id=name or default_id(path, count),
        words=columns[1],
        sentence_starts=tuple(starts),
        lemmas=lemmas,
        upos=upos,
        xpos=xpos,
        feats=feats,
        heads=tuple(heads) if any(head != UNATTACHED for head in heads) else None,
        deprels=deprels,
        deps=deps,
        misc=misc,
        names=_names(misc),
        speakers=_per_node([s.get("speaker", "") for s in said], starts, len(rows)),
        addressees=_per_node([s.get("addressee", "") for s in said], starts, len(rows)),
        paragraph_starts=tuple(at for at, s in zip(starts, said, strict=True) if "newpar" in s),
        empty_nodes=empty,
        metadata=metadata,
    )
    if NOTE in comments:
        document = without_placeholders(document)
    source = Source("conllu", path, sentences[0].line, node_lines, remainder)
    document = with_source(document, source)
    entities, verbatim = _coreference(document, attributes, layout, fail, predicted)
    if misc:
        keys = (
            item.partition("=")[0] for cell in dict.fromkeys(misc or ()) for item in cell.split("|")
        )
        unread = [key for key in dict.fromkeys(keys) if not _KNOWN_MISC.fullmatch(key)]
        document = with_source(document, replace(source, unread=unread))
    entities, extras = with_tree_heads(document, entities), Counter(verbatim.extras)
    annotation = Annotation(
        entities,
        relations=parse_relations(attributes, entities, extras),
        annotated_sentences=if_any([mark_in(sentence.comments) for sentence in worded]),
        **noted_inputs(comments),
    )
    verbatim = replace(verbatim, cells=cells, extras=extras)
    return Annotated(document, with_verbatim(annotation, verbatim))


def _is_ours(comment: str) -> bool:
    """Whether it speaks of the annotation, and so is written anew with that."""
    return bool(INPUTS_NOTE.fullmatch(comment) or COMMENT.fullmatch(comment))


def _coreference(
    document: Document, attributes: Attributes, layout: Layout | None, fail: Fail, predicted: bool
) -> tuple[tuple[Entity, ...], Verbatim]:
    """Only `Entity` is written back as it was. The others are written as that."""
    keys = Counter(key for own in attributes.values() for key in own)
    extras = Counter[str]()
    kinds = {"Entity": keys["Entity"], "ClusterId": keys["ClusterId"] + keys["ClusterId[1]"]}
    kinds = {STANZA_KEY: 0, **kinds} if predicted else kinds
    kinds[STANZA_KEY] = keys[STANZA_KEY]
    kind = next((kind for kind, count in kinds.items() if count), "Entity")
    extras.update({f"{other} attributes": n for other, n in kinds.items() if other != kind})
    if kind == STANZA_KEY:
        return stanza_entities(attributes, fail, extras), Verbatim(kind, extras=extras)
    if kind == "ClusterId":
        entities = early_entities(document, attributes, fail, extras)
        return entities, Verbatim(kind, extras=extras, shares_ids=True)
    cells = {node: own["Entity"] for node, own in attributes.items() if "Entity" in own}
    if layout is None:  # and early GUM's (person-1 must not make one entity of all people
        is_early_gum = _EARLY_GUM_MENTION.match(next(iter(cells.values()), ""))
        layout = Layout("entity-GRP" if is_early_gum else STANDARD_LAYOUT)
    entities = parse_entities(cells, layout, fail, extras)
    return entities, Verbatim("conllu", {}, layout.declaration, extras, shares_ids=True)


def _tree(rows: Sequence[list[str]], start: int, fail: Fail) -> list[int]:
    """The head positions of the sentence at the end of `rows`."""
    nodes = range(start, len(rows))
    position = {rows[node][0]: node for node in nodes} | {"0": ROOT, "_": UNATTACHED}
    heads = []
    for node in nodes:
        row = rows[node]
        if "." in row[0]:
            heads.append(UNATTACHED)
        elif row[6] in position and "." not in row[6]:
            heads.append(position[row[6]])
        else:
            cause = f"broken tree: the head {quote(row[6])} is no word of this sentence"
            raise fail(f"{cause} (is the sentence truncated?)", node)
    reached_from = [-1] * len(heads)
    for node in nodes:
        at = node
        while at >= 0 and reached_from[at - start] < 0:
            reached_from[at - start] = node
            at = heads[at - start]
        if at >= 0 and reached_from[at - start] == node:
            raise fail(f"broken tree: word {rows[at][0]} is its own ancestor (a cycle)", at)
    return heads


def is_coreference(key: str) -> bool:
    """Of an attribute in MISC."""
    return key in ("Entity", STANZA_KEY) or bool(
        RELATION_KEY.fullmatch(key) or EARLY_KEY.fullmatch(key)
    )


def _take_coreference(rows: Sequence[list[str]]) -> tuple[dict[int, str], Attributes]:
    """Remove coreference from MISC. Returns the old MISC and what was taken, by node."""
    cells, attributes = dict[int, str](), dict[int, dict[str, str]]()
    for node, row in enumerate(rows):
        misc = row[9]
        if misc in ("", "-"):
            row[9] = "_"
        elif misc != "_" and _MAY_HOLD_COREFERENCE.search(misc):
            others, taken = [], dict[str, str]()
            for item in misc.split("|"):
                key, _, value = item.partition("=")
                if is_coreference(key):
                    taken[key] = taken.get(key, "") + value
                else:
                    others.append(item)
            cells[node], attributes[node], row[9] = misc, taken, "|".join(others) or "_"
    return cells, attributes


def _per_node(values: list[str], starts: list[int], size: int) -> tuple[str, ...] | None:
    if not any(values):
        return None
    layer: list[str] = []
    for value, end in zip(values, [*starts[1:], size], strict=True):
        layer += [value] * (end - len(layer))
    return tuple(layer)


def _names(misc: Sequence[str] | None) -> tuple[str, ...] | None:
    tags = {value: found[1] for value in set(misc or ()) if (found := _NAME_TAG.search(value))}
    return tuple(tags.get(value, "O") for value in misc) if misc and tags else None
