"""JSON Lines from the standard input, and to the standard output, a line at a time."""

from __future__ import annotations

import json
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from typing import TYPE_CHECKING, Any

from ..corpus import Annotated
from ..formats.json_reader import read_line
from ..formats.json_writer import JsonWriter
from ..util.errors import FatalError, PlugcorefError, counted, warn
from ..util.files import MAX_LINE_CHARACTERS

if TYPE_CHECKING:
    from ..api.model import Model

"""In place of a file's name."""

_NAME = "stdin"


def arriving(model: Model, keywords: Mapping[str, Any]) -> Iterator[Annotated | PlugcorefError]:
    """The result of each line as soon as it has come, or an error in its place."""
    for number in count(1):
        try:
            if (line := _next_line(number)) is None:
                return
            if line.strip():
                document, given = read_line(line, _NAME, number, number)
                mentions = given.mentions if keywords["mentions_are_gold"] else None
                yield model.predict(document, mentions=mentions, **keywords)
        except FatalError:
            raise
        except PlugcorefError as error:
            yield PlugcorefError(error.cause, _NAME, number)


def _next_line(number: int) -> str | None:
    """Each line is decoded by itself, so that a bad one does not take the next with it."""
    line = rest = sys.stdin.buffer.readline(MAX_LINE_CHARACTERS)
    while len(rest) == MAX_LINE_CHARACTERS and not rest.endswith(b"\n"):
        rest = sys.stdin.buffer.readline(MAX_LINE_CHARACTERS)
    if rest is not line:
        raise PlugcorefError(f"the line is longer than the limit of {MAX_LINE_CHARACTERS:,} bytes")
    try:
        return line.decode("utf-8-sig") if line else None
    except UnicodeDecodeError:
        raise PlugcorefError("the text is not valid UTF-8") from None


def write_line(result: Annotated | PlugcorefError, losses: Counter[str]) -> None:
    """An error has its line too, so that the answers stay in step with the questions."""
    if isinstance(result, PlugcorefError):
        line = json.dumps({"error": result.cause, "file": result.path, "line": result.line}) + "\n"
    else:
        line = JsonWriter(losses).render(result)
    # An unpaired surrogate becomes the JSON escape that it came from.
    sys.stdout.buffer.write(line.encode(errors="backslashreplace"))
    sys.stdout.buffer.flush()


def write_lines(results: Iterable[Annotated | PlugcorefError]) -> None:
    losses = Counter[str]()
    for result in results:
        try:
            write_line(result, losses)
        except PlugcorefError as error:
            write_line(error, losses)
    if losses := +losses:
        warn(f"the standard output: jsonl cannot hold {counted(losses)}")
