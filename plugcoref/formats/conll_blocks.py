"""The documents of a CoNLL file, as the lines that lie between a begin and an end."""

from __future__ import annotations

import re
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ..util.errors import PlugcorefError
from .brackets import MAX_ROW_CHARACTERS, Fail, check_row_length
from .naming import INPUTS_NOTE
from .sentence_marks import COMMENT, mark_in

BEGIN = re.compile(r"#\s*begin\s+document\b\s*(.*)", re.IGNORECASE)
_END = re.compile(r"#\s*end\s+document\b", re.IGNORECASE)
_NAME_AND_PART = re.compile(r"(.*?)[\s;]*(?:(?<![^\s;)])part\s+(\d{1,9}))?[\s;]*", re.IGNORECASE)
NUMBERED_CELL = re.compile(r"(?=.*(\(\d|\d\)))[\d()|_+-]+")
BLANK_CELLS = frozenset(("-", "_", ""))


@dataclass
class ConllBlock:
    """The lines from `#begin document` to `#end document`."""

    line: int
    header: str
    rows: list[str] = field(default_factory=list)
    row_lines: array[int] = field(default_factory=lambda: array("i"))
    before_row: dict[int, str] = field(default_factory=dict)  # blank lines and comments
    inputs_notes: list[str] = field(default_factory=list)
    passed_over: list[tuple[str, int]] = field(default_factory=list)
    marks: dict[int, bool | None] = field(default_factory=dict)  # of sentences, by a row of each
    comments: int = 0

    def note(self, text: str) -> None:
        self.comments += bool(text) and not (BEGIN.match(text) or _END.match(text))
        at = len(self.rows)
        earlier = self.before_row.get(at, "")
        if text or not (earlier == "\n" or earlier.endswith("\n\n")):
            self.before_row[at] = f"{earlier}{text}\n"


def blocks_in(lines: Iterable[str], path: str) -> Iterator[ConllBlock]:
    """What lies between two goes with the second, and what follows the last goes with that."""
    block: ConllBlock | None = None
    ended: ConllBlock | None = None
    comments, strays = list[str](), list[tuple[str, int]]()
    number = 0
    for number, line in enumerate(lines, 1):
        if block and line[:1].isalnum() and len(line) < MAX_ROW_CHARACTERS:  # nearly every line
            block.rows.append(line)
            block.row_lines.append(number)
            continue
        text = line.strip(" \t\ufeff")
        if len(text) > MAX_ROW_CHARACTERS:
            check_row_length(text, path, number)
        if not text:
            if block:
                block.note("")
        elif begin := BEGIN.match(text):
            if block:
                cause = f"the document begun on line {block.line} has no '#end document'"
                raise PlugcorefError(cause, path, number)
            if ended:
                yield ended
            block = ConllBlock(number, begin[1], passed_over=strays)
            for kept in (*comments, line.lstrip("\ufeff \t")):
                if INPUTS_NOTE.fullmatch(kept):
                    block.inputs_notes.append(kept)
                else:
                    block.note(kept)
            comments, strays = [], []
        elif block and (text[0] != "#" or _is_row(text)):
            block.rows.append(line if line[0] == text[0] else text)
            block.row_lines.append(number)
        elif block and COMMENT.fullmatch(text):
            block.marks[len(block.rows)] = mark_in([text])
        elif block:
            block.note(text)
            if _END.match(text):
                block, ended = None, block
        elif _END.match(text) and len(strays) > 1:  # no litter, but a document without its start
            cause = f"the document that ends on line {number} has no '#begin document'"
            raise PlugcorefError(cause, path, strays[0][1])
        elif text[0] != "#" or _END.match(text):
            strays.append(("lines outside any document", number))
        else:
            comments.append(text)
    if block:
        cause = f"the file ends inside the document begun on line {block.line}: it is truncated"
        raise PlugcorefError(f"{cause}, or '#end document' is missing", path, number)
    if ended:
        ended.passed_over += strays
        for comment in comments:
            ended.note(comment)
        yield ended


def _is_row(text: str) -> bool:
    """Whether a line that starts with # is a word, such as a hashtag in the first column."""
    fields = text.split()
    if len(fields) < 2 or (text.startswith("# ") and len(fields) > 2) or BEGIN.match(text):
        return False
    return fields[-1] in BLANK_CELLS or bool(NUMBERED_CELL.fullmatch(fields[-1]))


def failing(block: ConllBlock, path: str) -> Fail:
    return lambda cause, node: PlugcorefError(cause, path, block.row_lines[node])


def identity(header: str) -> tuple[str, dict[str, str]] | None:
    """A document's id and metadata, if the header names it."""
    name, part = split_header(header)
    if name and part:
        return f"{name}_{part}", {"name": name, "part": str(part)}
    return (name, {}) if name else None


def split_header(header: str) -> tuple[str, int]:
    """The name and part number in `(name); part 000`, where all but the name may be missing."""
    match = _NAME_AND_PART.fullmatch(" ".join(header.split()))
    assert match
    name = match[1]
    if name.startswith("(") and name.endswith(")"):
        name = name[1:-1].strip()
    return name, int(match[2] or 0)
