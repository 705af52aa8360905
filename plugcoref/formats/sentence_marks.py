"""How files say that a sentence is not annotated, or that it is annotated though it is empty."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from ..corpus import Annotated

FIELD = "annotated_sentences"  # of JSON
COMMENT = re.compile(r"#\s*annotated\s*=\s*(yes|no|true|false)\s*", re.IGNORECASE)
LABELS = {False: "Unannotated", True: "Empty"}  # of spans, in annotation tools


def mark_in(comments: Iterable[str]) -> bool | None:
    found = [match[1].lower() for match in map(COMMENT.fullmatch, comments) if match]
    return found[-1] in ("yes", "true") if found else None


def comment_for(mark: bool | None) -> list[str]:
    return [] if mark is None else [f"# annotated = {'yes' if mark else 'no'}"]


def if_any(marks: Sequence[bool | None]) -> tuple[bool | None, ...]:
    return tuple(marks) if any(mark is not None for mark in marks) else ()


def labelled_stretches(annotated: Annotated) -> Iterator[tuple[range, str]]:
    """The nodes of each run of sentences that needs one of `LABELS`."""
    document, annotation = annotated
    marks = list(annotation.annotated_sentences)
    for mention in annotation.mentions if marks else ():
        if marks[at := document.sentence_of(mention.first)]:
            marks[at] = None
    for mark, run in groupby(zip(marks, document.sentences, strict=False), lambda each: each[0]):
        sentences = [nodes for _, nodes in run]
        if mark is not None:
            yield range(sentences[0].start, sentences[-1].stop), LABELS[mark]
