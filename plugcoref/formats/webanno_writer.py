"""Writes WebAnno TSV 3.3, with the coreference layer that INCEpTION has built in."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator

from ..corpus import Annotated
from ..corpus.document import document_error, is_raw
from .characters import placed_text, utf16_length
from .naming import file_names
from .standoff import UNTYPED, chains_of
from .writer import count_layers

_HEADER = (
    "#FORMAT=WebAnno TSV 3.3\n"
    "#T_CH=de.tudarmstadt.ukp.dkpro.core.api.coref.type.CoreferenceLink"
    "|referenceRelation|referenceType\n\n"
)


def write_files(documents: Iterable[Annotated], losses: Counter[str]) -> Iterator[tuple[str, str]]:
    for stem, annotated in file_names(documents):
        if is_raw(annotated.document):
            raise document_error(annotated.document, "it is raw text, and webanno needs words")
        count_layers(annotated.document, set(), losses)
        if lines := list(_lines(annotated, losses)):
            yield f"{stem}.tsv", "".join([_HEADER, *lines])
        else:
            losses["documents with no words"] += 1


def _lines(annotated: Annotated, losses: Counter[str]) -> Iterator[str]:
    """A multiword token is one token, unless its words part its characters."""
    placed, sentences, end = placed_text(annotated.document), [], 0
    for nodes in annotated.document.sentences:
        own = []
        for found in filter(None, placed.ranges[nodes.start : nodes.stop]):
            if found[0] >= end and placed.text[slice(*found)].strip():
                own.append(found)
                end = found[1]
        sentences += [own] * bool(own)
    tokens = [token for own in sentences for token in own]
    starts, ends = [start for start, _ in tokens], [end for _, end in tokens]
    links: list[list[tuple[str, str]]] = [[] for _ in tokens]
    for number, (label, mentions) in enumerate(chains_of(annotated, placed, losses, gaps=False), 1):
        value = "*" if label == UNTYPED else label.replace("_", "\\_")
        for place, [(start, end)] in enumerate(mentions, 1):
            for at in range(bisect_right(ends, start), bisect_left(starts, end)):
                links[at].append((f"*->{number}-{place}", f"{value}[{number}]"))
    offset, cells = -1, iter(links)
    for number, own in enumerate(sentences, 1):
        text, rows, offset = "", [], offset + 1  # a line break parts the sentences
        for place, (start, end) in enumerate(own, 1):
            gap = " " * (place > 1 and own[place - 2][1] < start)
            word = re.sub(r"\s+", " ", placed.text[start:end]).strip()
            text, first = text + gap + word, offset + len(gap)
            offset = first + utf16_length(word)
            columns = list(map("|".join, zip(*next(cells), strict=True))) or ["_", "_"]
            rows.append("\t".join([f"{number}-{place}", f"{first}-{offset}", word, *columns, "\n"]))
        yield "\n#Text=" + text.replace("\\", "\\\\") + "\n"
        yield from rows
