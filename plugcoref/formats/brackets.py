"""Mentions as opening and closing brackets on nodes, as both column formats write them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from operator import itemgetter
from typing import NamedTuple

from ..corpus import Entity, Mention
from ..corpus.annotation import text_order
from ..corpus.spans import MAX_DEPTH
from ..util.errors import PlugcorefError, quote

MAX_ROW_CHARACTERS = 1 << 20

Fail = Callable[[str, int], PlugcorefError]
"""Makes the error for a cause at a node."""


class Stretch(NamedTuple):
    """One pair of brackets: its nodes, and the text after the opening and before the closing."""

    first: int
    last: int
    opening: str
    closing: str


class Matcher:
    """Pairs each closing bracket with the latest open one of the same label."""

    def __init__(self, fail: Fail) -> None:
        self._fail = fail
        self._open: defaultdict[str, list[int]] = defaultdict(list)
        self._depth = 0
        self._found: list[Stretch] = []

    def open(self, label: str, node: int, opening: str) -> None:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise self._fail(f"more mentions are open than the nesting limit of {MAX_DEPTH}", node)
        self._open[label].append(len(self._found))
        self._found.append(Stretch(node, -1, opening, label))

    def close(self, label: str, node: int) -> None:
        if not self._open[label]:
            raise self._fail(f"a mention of {quote(label)} is closed but was never opened", node)
        self._depth -= 1
        at = self._open[label].pop()
        first, _, opening, _ = self._found[at]
        self._found[at] = Stretch(first, node, opening, label)

    def single(self, label: str, node: int, opening: str) -> None:
        self._found.append(Stretch(node, node, opening, label))

    def finish(self) -> list[Stretch]:
        """The stretches in the order in which they were opened."""
        if self._depth:
            first, _, _, label = next(found for found in self._found if found.last < 0)
            raise self._fail(f"a mention of {quote(label)} is opened but never closed", first)
        return self._found


def render(stretches: Iterable[Stretch], separator: str) -> dict[int, str]:
    """The brackets on each node, nested properly wherever the stretches are."""
    openings, singles, closings = (defaultdict[int, list[str]](list) for _ in range(3))
    longest_first = sorted(stretches, key=itemgetter(1), reverse=True)
    for first, last, opening, closing in sorted(longest_first, key=itemgetter(0)):
        if first == last:
            singles[first].append(f"({opening})")
        else:
            openings[first].append(f"({opening}")
            closings[last].insert(0, f"{closing})")
    cells = {}
    for node in sorted({*openings, *singles, *closings}):
        alone, ending = singles.get(node, []), closings.get(node, [])
        brackets = ending + openings[node] + alone if node in openings else alone + ending
        cells[node] = separator.join(brackets)
    return cells


def unambiguous(
    mentions: Iterable[Mention],
    read_back: Callable[[list[Mention]], Sequence[Entity]],
    losses: Counter[str],
) -> list[Mention]:
    """The mentions of one entity that brackets can tell apart; the others are counted."""
    kept: list[Mention] = []
    overlapping: list[Mention] = []
    reach = -1
    for mention in sorted(mentions, key=text_order):
        if mention.first > reach:
            overlapping, reach = [mention], mention.last
            kept.append(mention)
            continue
        rivals = overlapping
        if all(len(m.parts) == 1 for m in (mention, *overlapping)):
            # Nesting is never ambiguous, and the widest crossing one stands for the others.
            overlapping = [m for m in overlapping if m.last >= mention.first]
            crossed = [m for m in overlapping if m.last < mention.last]
            rivals = sorted(crossed, key=lambda m: m.last)[-1:]
        if rivals and not _survive([*rivals, mention], read_back):
            losses["mentions that cross another of the same entity (left out)"] += 1
            continue
        overlapping.append(mention)
        reach = max(reach, mention.last)
        kept.append(mention)
    return kept


def _survive(
    mentions: list[Mention], read_back: Callable[[list[Mention]], Sequence[Entity]]
) -> bool:
    try:
        return Counter(read_back(mentions)[0].mentions) == Counter(mentions)
    except PlugcorefError:
        return False


def nowhere(cause: str, _node: int) -> PlugcorefError:
    """The `Fail` for brackets that come from no file."""
    return PlugcorefError(cause)


def check_row_length(text: str, path: str, line: int) -> None:
    if len(text) > MAX_ROW_CHARACTERS:
        cause = f"the line is longer than the limit of {MAX_ROW_CHARACTERS:,} characters"
        raise PlugcorefError(cause, path, line)
