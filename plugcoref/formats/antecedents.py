"""cort's antecedent files: `document<TAB>(first, last)<TAB>(first, last)`, anaphor first."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace

from ..corpus import Annotated, Link, Mention
from ..util.errors import PlugcorefError, quote
from ..util.files import StrPath, read_lines, write_text
from .conll_blocks import split_header
from .conll_writer import header

_SPAN = r"\( *(\d{1,9}), *(\d{1,9}) *\)"
_LINE = re.compile(rf"(.*\S)\s+{_SPAN}\s+{_SPAN}(?:\s+(-?\d+(?:\.\d+)?(?:e[-+]?\d+)?))?")


def antecedent_lines(annotated: Annotated) -> str:
    name = header(annotated.document)
    return "".join(
        f"{name}\t({anaphor.first}, {anaphor.last})\t({antecedent.first}, {antecedent.last})\n"
        for anaphor, antecedent, *_ in annotated.annotation.links
        if antecedent is not None
    )


def candidate_lines(annotated: Annotated) -> str:
    """The k best antecedents: the same columns, with - for the dummy, and then the score."""
    name = header(annotated.document)
    return "".join(
        f"{name}\t{m.first, m.last}\t{(to.first, to.last) if to else '-'}\t{score:.4f}\n"
        for m, to, score, _ in annotated.annotation.candidates
    )


def write_antecedents(path: StrPath, documents: Iterable[Annotated]) -> None:
    """Write each document's antecedent decisions. Positions count nodes from 0."""
    with write_text(path) as stream:
        stream.writelines(map(antecedent_lines, documents))


def read_antecedents(path: StrPath, documents: Iterable[Annotated]) -> list[Annotated]:
    """The documents of a response, with the decisions in `path` as their links."""
    documents = list(documents)
    positions = {split_header(header(d.document)): at for at, d in enumerate(documents)}
    mentions = [{(m.first, m.last): m for m in d.annotation.mentions} for d in documents]
    links: list[list[Link]] = [[] for _ in documents]
    for number, line in enumerate(read_lines(path), 1):
        if not line.strip():
            continue
        match = _LINE.fullmatch(line.strip()) if len(line) < 2000 else None
        if match is None:
            cause = "expected a document, an anaphor's (first, last) and its antecedent's"
            raise PlugcorefError(cause, str(path), number)
        at = positions.get(split_header(match[1]))
        if at is None:
            cause = f"the response has no document {quote(match[1], 80)}"
            raise PlugcorefError(cause, str(path), number)
        pair: list[Mention] = []
        for span in ((int(match[2]), int(match[3])), (int(match[4]), int(match[5]))):
            if span not in mentions[at]:
                cause = f"the response has no mention at {span}; is this its antecedent file?"
                raise PlugcorefError(cause, str(path), number)
            pair.append(mentions[at][span])
        links[at].append(Link(pair[0], pair[1], float(match[6]) if match[6] else None))
    return [
        Annotated(document, replace(annotation, links=tuple(found)))
        for (document, annotation), found in zip(documents, links, strict=True)
    ]
