"""Finds Markdown's markup, so that it is no part of any word.

Markdown parsers do not say where in the source their inline elements were, so these are patterns.
"""

from __future__ import annotations

import re
from typing import NamedTuple

_TARGET = r"\((?:[^()\s]|\([^()\s]*\))*(?: +\"[^\"\n]*\")?\)"
_FENCE, _RULE = r"(?:```|~~~)[^`\n]*", r"(?:[-*_] *){3,}|=+ *|\|(?: *:?-+:? *\|)+ *"
_WHOLE_LINE = re.compile(rf"^ {{0,3}}(?:{_FENCE}|{_RULE}|\[[^]\n]+\]: +\S+ *)$", re.MULTILINE)
_HEADING = re.compile(r"^ {0,3}#{1,6} +.*$", re.MULTILINE)
_HASHES = re.compile(r"^ *#+| #+ *$")
_QUOTED_BLOCK = re.compile(r"^(?: {0,3}>)+", re.MULTILINE)
_ITEM = re.compile(r"^ *(?:[-*+•]|\d{1,2}[.)]) +(?:\[[ xX]\] +)?(?=\S)", re.MULTILINE)
_TABLE_ROW = re.compile(r"^ *\|.*\| *$", re.MULTILINE)
_TAG = re.compile(r"</?(?:[abipu]|br|em|strong|span|div|code|su[bp]|img|del)(?: +\w+=[^<>]*)? ?/?>")
# The first and the last group of each of these are markup.
_EMPHASIS = [
    re.compile(
        rf"(?<![^\W_]|{mark})({mark}{{1,3}})(?!\s)(?:(?!{mark}|\n *\n)[\s\S]){{1,600}}"
        rf"(?<!\s)({mark}{{1,3}})(?![^\W_])"
    )
    for mark in (r"\*", "_")
]
_PAIRS = [
    re.compile(rf"(!?\[)[^][]{{0,300}}(\]{_TARGET}|\]\[[A-Za-z][\w -]*\])"),
    re.compile(r"(?<!`)(`)[^`'\n]+(`)(?!`)"),
    re.compile(r"(~~)(?=\S)[^~]{1,600}(?<=\S)(~~)"),
]


class Unmarked(NamedTuple):
    """A Markdown text without its markup."""

    text: str  # as long as the source, with spaces for the markup
    blocks: set[int]  # where headings, list items and table cells start and end


def unmarked(text: str) -> Unmarked:
    """
    >>> unmarked("# On **[Ada](ada.md)**'s work").text
    "  On    Ada           's work"
    """
    blocks = set[int]()

    def blank_block(match: re.Match[str]) -> str:
        blocks.add(match.start())
        return _blank(match)

    def item(match: re.Match[str]) -> str:
        """A wrapped line of prose may start with a number, but no sentence ends just before it."""
        before = match.string[max(0, match.start() - 200) : match.start()]
        is_wrapped = match[0].strip()[0].isdigit() and re.search(r"[a-z,] ?\n\Z", before)
        listed = not is_wrapped or _ITEM.search(before)
        return blank_block(match) if listed else match[0]

    def heading(match: re.Match[str]) -> str:
        blocks.update(match.span())
        return _HASHES.sub(_blank, match[0])

    def row(match: re.Match[str]) -> str:
        blocks.update(match.start() + at for at, mark in enumerate(match[0]) if mark == "|")
        return match[0].replace("|", " ")

    text = _WHOLE_LINE.sub(blank_block, _QUOTED_BLOCK.sub(_blank, text))
    text = _TABLE_ROW.sub(row, _HEADING.sub(heading, _ITEM.sub(item, text)))
    text = _TAG.sub(_blank, text)
    for pattern in [*_EMPHASIS, *_EMPHASIS, *_PAIRS]:  # emphasis nests
        text = pattern.sub(_blank_ends, text)
    return Unmarked(text, blocks)


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])


def _blank_ends(match: re.Match[str]) -> str:
    return " " * len(match[1]) + match.string[match.end(1) : match.start(2)] + " " * len(match[2])
