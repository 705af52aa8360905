"""brat's standoff annotation: NAME.ann, over the text in NAME.txt."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from ..corpus import Annotated, Source
from ..corpus.document import with_source
from ..util.errors import PlugcorefError, quote
from ..util.files import read_chunks
from .characters import Range, holds, placed_text, split_text, ways_of_counting
from .naming import default_id, file_names
from .notes import Unmodelled
from .standoff import (
    RELATION,
    LabelledChain,
    Marked,
    chains_of,
    is_apposition,
    is_identity,
    joined,
    labels_among,
)
from .writer import count_layers

name = "brat"
extensions = (".ann",)
may_be_blank = True  # a text in which nothing is marked

_SPAN = re.compile(r"(T\S+)\s+(\S+)\s+(\d{1,9} \d{1,9}(?:;\d{1,9} \d{1,9})*)(?:\s(.*))?")
_OTHER = re.compile(r"(\*|[REAMN#]\d\S*)\s+(\S+)(.*)")
_KINDS = {"E": "events", "A": "attributes", "M": "attributes", "N": "normalisations", "#": "notes"}
_CONFIGURATION = """[entities]
{labels}

[relations]
{relation}\tArg1:<ENTITY>, Arg2:<ENTITY>
<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>

[events]

[attributes]
"""
_TOOLS = "[options]\nSentences\tsplitter:newline\n"


class _Span(NamedTuple):
    line: int
    type: str
    ranges: list[Range]
    text: str


def sniff(lines: Sequence[str]) -> bool:
    fit = (_SPAN.fullmatch(line) or _OTHER.fullmatch(line) for line in lines[:3])
    return all(fit) and any(map(_SPAN.fullmatch, lines))


def read(lines: Iterator[str], path: str) -> Iterator[Annotated]:
    spans: dict[str, _Span] = {}
    relations: list[tuple[int, str, list[str]]] = []
    triggers, unread, lost = dict[str, str](), list[str](), Counter[str]()
    for number, line in enumerate(lines, 1):
        if span := _SPAN.fullmatch(line := line.strip(" \t\ufeff")):
            if span[1] in spans:
                raise PlugcorefError(f"{span[1]} is defined twice", path, number)
            parts = [(int(a), int(b)) for a, b in map(str.split, span[3].split(";"))]
            spans[span[1]] = _Span(number, span[2], parts, span[4] or "")
        elif other := _OTHER.fullmatch(line):
            id, label, rest = other.groups()
            if id[0] == "E":
                triggers[id] = label.partition(":")[2]
            if id[0] in _KINDS:
                lost[f"brat {_KINDS[id[0]]}"] += 1
                unread.append(label.partition(":")[0])
            else:
                relations.append((number, label, [end.rpartition(":")[2] for end in rest.split()]))
        elif line:
            raise PlugcorefError(f"{quote(line)} is no line of brat's standoff", path, number)
    text, spans = _placed(path, spans)
    passed_over = [
        ("differences in white space from the text that a span quotes", span.line)
        for span in spans.values()
        if span.text.split() not in ([], " ".join(text[a:b] for a, b in span.ranges).split())
    ]
    stand_ins, links = _chains_in_labels(spans)
    for number, label, ends in relations:
        ends = [stand_ins.get(own := triggers.get(end, end), own) for end in ends]
        # LitBank has these beside its chains, and keeps appositions out of them.
        if not is_identity(label) or (stand_ins and is_apposition(label)):
            passed_over.append((f"{quote(label)} relations", number))
            unread.append(label)
        elif len(ends) < 2 or not all(end in spans for end in ends):
            raise PlugcorefError("the relation's ends are not spans of this file", path, number)
        else:
            links.append(ends)
    marked: dict[Hashable, Marked] = {
        id: Marked(span.ranges, span.type, span.line)
        for id, span in spans.items()
        if stand_ins.get(id, id) == id
    }
    unread += [span.type for span in spans.values()]
    source = Source(name, path, None, (), Unmodelled(lost), passed_over, unread)
    document = with_source(split_text(text, default_id(path, 1)), source)
    yield Annotated(document, joined(document, marked, links, passed_over))


def _placed(path: str, spans: Mapping[str, _Span]) -> tuple[str, dict[str, _Span]]:
    """The text with the line ends that the offsets were counted on, and the spans within it."""
    beside = Path(path.removesuffix(".gz")).with_suffix(".txt")
    if not beside.is_file():
        raise PlugcorefError(f"its text must be beside it, in {beside.name}", path)
    saved = "".join(read_chunks(beside, translate_newlines=False))
    plain, misfits = re.sub(r"\r\n?", "\n", saved), []
    for text in dict.fromkeys((saved, plain, plain.replace("\n", "\r\n"))):
        for ours in ways_of_counting(text):
            moved = {
                id: span._replace(ranges=[(ours(a), ours(b)) for a, b in span.ranges])
                for id, span in spans.items()
            }
            misfits.append([own for own in moved.values() if not holds(text, own.ranges, own.text)])
            if not misfits[-1]:
                return text, moved
    span = min(misfits, key=len)[0]
    raise PlugcorefError(f"{beside.name} does not have {quote(span.text)} there", path, span.line)


def _chains_in_labels(spans: Mapping[str, _Span]) -> tuple[dict[str, str], list[list[str]]]:
    """LitBank marks a mention a second time, with a label such as Vera-0 that names its chain.

    Returns for each such span the first one of its mention, and the mentions of each chain.
    """
    naming = {id: span for id, span in spans.items() if re.fullmatch(r".+-\d+", span.type)}
    firsts = {tuple(span.ranges): id for id, span in spans.items() if id not in naming}
    stand_ins = {id: firsts.get(tuple(span.ranges), id) for id, span in naming.items()}
    if 2 * sum(id != first for id, first in stand_ins.items()) <= len(naming):
        return {}, []
    chains = defaultdict[str, list[str]](list)
    for id, span in naming.items():
        chains[span.type].append(stand_ins[id])
    return stand_ins, list(chains.values())


def write_files(documents: Iterable[Annotated], losses: Counter[str]) -> Iterator[tuple[str, str]]:
    labelled: dict[str, LabelledChain] = {}
    for stem, annotated in file_names(documents):
        placed = placed_text(annotated.document)
        count_layers(annotated.document, {"text", "offsets", "paragraph_starts"}, losses)
        chains = list(chains_of(annotated, placed, losses, gaps=True))
        labelled |= {chain.label: chain for chain in chains}
        yield f"{stem}.txt", placed.text
        yield f"{stem}.ann", "".join(_lines(chains, placed.text))
    labels = "\n".join(labels_among(labelled.values()))
    yield "annotation.conf", _CONFIGURATION.format(labels=labels, relation=RELATION)
    yield "tools.conf", _TOOLS


def _lines(chains: Sequence[LabelledChain], text: str) -> Iterator[str]:
    """Each mention is related to the one before it. No fragment may hold a line break."""
    line, spans, pairs = re.compile(r"\S(.*\S)?"), 0, list[tuple[int, int]]()
    for label, mentions in chains:
        pairs += pairwise(range(spans + 1, spans + len(mentions) + 1))
        for parts in mentions:
            fragments = [found for part in parts for found in line.finditer(text, *part)]
            places = ";".join(f"{found.start()} {found.end()}" for found in fragments)
            spans += 1
            yield f"T{spans}\t{label} {places}\t{' '.join(found[0] for found in fragments)}\n"
    for number, (antecedent, anaphor) in enumerate(pairs, 1):
        yield f"R{number}\t{RELATION} Arg1:T{anaphor} Arg2:T{antecedent}\t\n"
