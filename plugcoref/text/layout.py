"""What the lines of a raw text show: where its paragraphs start, and who speaks in a transcript."""

from __future__ import annotations

import re
from typing import NamedTuple

_TIME = r"[\[(]?\d{1,2}(?::\d\d){1,2}(?:\.\d+)?(?: ?[AP]M)?[\])]?"
_NAME = r"[^\W\d_][\w.'’-]{0,30}(?: [\w.'’-]{1,30}){0,3}"
_LABEL = re.compile(
    rf"^ *(?:{_TIME} +)?(?P<name>{_NAME})(?: +(?:{_TIME}|\([^()\n]{{1,40}}\)))? *:(?=\s)",
    re.MULTILINE,
)
_FIELDS = frozenset(
    """from to cc bcc subject date sent time note notes warning tip example step chapter part
    section figure table title author source summary abstract location update ingredients
    method methods results conclusion conclusions background address phone email name dear
    ps p.s. re""".split()
)
_SINGLE_BREAK = re.compile(r"(\S) *\n(?= *\S)")
_CLOSES = frozenset(".!?…\"”'’»—")


class Label(NamedTuple):
    """The `NAME:` that opens a turn."""

    start: int
    speaker: str


def speaker_labels(text: str) -> list[Label]:
    """None unless two speakers or more open a good part of the text's paragraphs or lines.

    >>> speaker_labels("ANN: Hello.\\nBo Li (laughing): Hi.")
    [Label(start=0, speaker='ANN'), Label(start=12, speaker='Bo Li')]
    """
    labels = [
        Label(match.start(), name)
        for match in _LABEL.finditer(text)
        if _is_name(name := match["name"])
    ]
    paragraphs = 1 + len(re.findall(r"\S\s*\n *\n\s*(?=\S)", text))
    speakers = {label.speaker.casefold() for label in labels}
    if len(speakers) < 2 or 4 * len(labels) < paragraphs:
        return []
    spellings = {label.speaker.casefold(): label.speaker for label in reversed(labels)}
    return [label._replace(speaker=spellings[label.speaker.casefold()]) for label in labels]


def _is_name(label: str) -> bool:
    words = label.split()
    is_capitalised = not (words[0][0].islower() or words[-1][0].islower())
    return is_capitalised and words[0].lower() not in _FIELDS and words[-1] != "I"


def unwrapped_lines(text: str) -> list[int]:
    """Where lines start that are paragraphs, in a text whose lines mostly end with a sentence."""
    breaks = list(_SINGLE_BREAK.finditer(text))
    closed = [match.end() for match in breaks if match[1] in _CLOSES]
    return closed if 2 * len(closed) >= len(breaks) else []
